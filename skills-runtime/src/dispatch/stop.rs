//! Every way in which a call can end without a result.

use std::time::Duration;

use skills_core::__private::Cause;
use skills_core::Error;

use crate::Fault;

pub(super) enum Stop {
    /// With the names that may have been meant.
    UnknownSkill(Vec<String>),
    /// The call is part of a reply that the model did not finish.
    ReplyCutOff,
    /// A policy kept the skill from running, for this reason.
    Refused {
        reason: String,
        retryable: Option<bool>,
    },
    Arguments(Vec<Fault>),
    /// The skill ran and returned this.
    Returned(Error),
    /// The skill did not start.
    Broken(Cause),
    /// The skill started, and how far it got is not known.
    Crashed(Cause),
    TimedOut(Duration),
}
