//! The last stage: telling the host.

use skills_core::Caller;

use super::{Outcome, shape};

#[inline]
pub(super) fn record(caller: &Caller, outcome: &Outcome) {
    if let Some(cause) = outcome.cause() {
        tracing::error!(
            skill = outcome.skill(),
            agent = caller.agent(),
            request = caller.request_id(),
            reference = outcome.reference(),
            cause = shape::chain(cause),
            "a skill failed"
        );
    }
}
