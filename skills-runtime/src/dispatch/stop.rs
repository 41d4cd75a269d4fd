//! Every way in which a call can end without a result.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use skills_core::__private::Cause;
use skills_core::Error;

use crate::{Approval, Fault};

pub(crate) enum Stop {
    UnknownSkill {
        /// The names that may have been meant.
        near: Vec<String>,
        is_denied: bool,
    },
    /// The call is part of a reply that the model did not finish.
    ReplyCutOff,
    /// A policy kept the skill from running.
    Refused {
        reason: Reason,
        words: String,
        retryable: Option<bool>,
    },
    AwaitingApproval(Box<Approval>),
    Arguments(Vec<Fault>),
    /// The skill ran and returned this.
    Returned(Error),
    /// The skill ran, and a hook keeps its result back for this reason.
    Withheld(String),
    /// The skill did not start.
    Broken(Cause),
    /// Nor did it start here, since the store or an audit sink failed.
    Unavailable(Cause),
    /// The skill started, and how far it got is not known.
    Crashed(Cause),
    TimedOut(Duration),
    /// The process that ran a task has died.
    Interrupted,
    Cancelled {
        has_started: bool,
    },
}

impl Stop {
    pub fn refused(reason: Reason, words: impl Into<String>, retryable: Option<bool>) -> Self {
        Self::Refused { reason, words: words.into(), retryable }
    }
}

macro_rules! reasons {
    ($($(#[$docs:meta])* $variant:ident $name:literal,)*) => {
        /// Why a call failed, more finely than its [`ErrorClass`](crate::ErrorClass). It is for the host.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Reason {
            $($(#[$docs])* #[serde(rename = $name)] $variant,)*
        }

        impl Reason {
            /// Its name in records, spans and metrics, such as `rate_limited`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

reasons! {
    /// No skill has that name.
    UnknownSkill "unknown_skill",
    /// The skill is disabled, or not for this agent.
    Denied "denied",
    /// The caller lacks a scope.
    MissingScope "missing_scope",
    /// The arguments are wrong, or were cut off.
    InvalidArguments "invalid_arguments",
    /// A `confirm` skill got no approval.
    NotApproved "not_approved",
    /// A `confirm` skill's approval is being fetched, and the call is expected again.
    AwaitingApproval "awaiting_approval",
    /// The caller has used up the skill's rate.
    RateLimited "rate_limited",
    /// Too many calls or tasks are running.
    Busy "busy",
    /// The loop guard refused it.
    Loop "loop",
    /// An earlier call of its batch may still be under way.
    Skipped "skipped",
    /// A hook refused the call or withheld its result.
    Blocked "blocked",
    /// The skill refused, in its author's words.
    Rejected "rejected",
    /// An internal error or a panic.
    Failed "failed",
    /// The wait ended first.
    TimedOut "timed_out",
    /// The process that ran the task died, and the task could not be resumed.
    Interrupted "interrupted",
    /// The call was cancelled or dropped.
    Cancelled "cancelled",
    /// The dispatcher takes no more calls.
    ShuttingDown "shutting_down",
}
