//! Several calls from one reply.

use futures_util::{StreamExt, stream};
use skills_core::Caller;

use super::stop::Stop;
use super::{Outcome, Shared};
use crate::ToolCall;

/// How many of one batch's read-only calls run at once.
const MAX_TOGETHER: usize = 32;

pub(super) async fn run(shared: &Shared, caller: &Caller, calls: &[ToolCall]) -> Vec<Outcome> {
    let has_effects = |call: &ToolCall| {
        shared.catalog.find(caller, &call.name).is_some_and(|skill| !skill.effects.read_only)
    };
    let groups: Vec<_> = calls.chunk_by(|a, b| !has_effects(a) && !has_effects(b)).collect();
    let (mut outcomes, mut unsettled) = (Vec::with_capacity(calls.len()), None);
    for group in groups {
        let first = &group[0];
        if !has_effects(first) {
            let pending: Vec<_> =
                group.iter().map(|call| shared.call(caller, &call.name, call.into())).collect();
            outcomes.extend(stream::iter(pending).buffered(MAX_TOGETHER).collect::<Vec<_>>().await);
        } else if let Some(earlier) = unsettled {
            let reason = format!(
                "`{}` was skipped, since `{earlier}` timed out before it and may have taken effect; check that first",
                first.name
            );
            outcomes.push(shared.skip(caller, &first.name, Stop::Refused { reason, retryable: None }));
        } else {
            let outcome = shared.call(caller, &first.name, first.into()).await;
            unsettled = outcome.is_unsettled().then_some(&first.name);
            outcomes.push(outcome);
        }
    }
    outcomes
}
