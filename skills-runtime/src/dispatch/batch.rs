//! Several calls from one reply.

use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, stream};
use skills_core::Caller;

use super::call::{self, Request};
use super::stop::Stop;
use super::{CallOptions, Dispatcher, Outcome, Reason};
use crate::ToolCall;

/// How many of one batch's read-only calls run at once.
const MAX_TOGETHER: usize = 32;

pub(super) struct Batch<'a> {
    /// A view, so that a skill cannot gain effects between being sorted and being run.
    dispatcher: Dispatcher,
    caller: &'a Caller,
    calls: Vec<(&'a ToolCall, CallOptions)>,
    /// How many have begun, and so will record themselves.
    begun: AtomicUsize,
}

impl<'a> Batch<'a> {
    pub fn new(
        dispatcher: &Dispatcher,
        caller: &'a Caller,
        calls: &'a [ToolCall],
        options: impl Fn(&ToolCall) -> CallOptions,
    ) -> Self {
        let with_id = |call: &'a ToolCall| {
            let options = options(call);
            (call, CallOptions { id: options.id.or_else(|| call.id.clone()), ..options })
        };
        let dispatcher = if dispatcher.pinned.is_some() { dispatcher.clone() } else { dispatcher.view() };
        Self { dispatcher, caller, calls: calls.iter().map(with_id).collect(), begun: AtomicUsize::new(0) }
    }

    pub async fn run(self) -> Vec<Outcome> {
        let has_effects = |(call, _): &(&ToolCall, CallOptions)| {
            self.dispatcher.find(self.caller, &call.name).is_some_and(|skill| !skill.effects.read_only)
        };
        let groups: Vec<_> = self.calls.chunk_by(|a, b| !has_effects(a) && !has_effects(b)).collect();
        let (mut outcomes, mut unsettled) = (Vec::with_capacity(self.calls.len()), None);
        for group in groups {
            let first = &group[0];
            if !has_effects(first) {
                let pending: Vec<_> = group.iter().map(|one| self.one(one, None)).collect();
                outcomes.extend(stream::iter(pending).buffered(MAX_TOGETHER).collect::<Vec<_>>().await);
            } else if let Some(earlier) = unsettled {
                let words = format!(
                    "`{}` was skipped, since `{earlier}` did not finish before it and may have taken effect; check that first",
                    first.0.name
                );
                let stop = Stop::refused(Reason::Skipped, words, None);
                outcomes.push(self.one(first, Some(stop)).await);
            } else {
                let outcome = self.one(first, None).await;
                unsettled = outcome.is_unsettled().then_some(&first.0.name);
                outcomes.push(outcome);
            }
        }
        outcomes
    }

    pub async fn refuse_as_cut_off(self) -> Vec<Outcome> {
        let mut outcomes = Vec::with_capacity(self.calls.len());
        for one in &self.calls {
            outcomes.push(self.one(one, Some(Stop::ReplyCutOff)).await);
        }
        outcomes
    }

    async fn one(&self, one: &(&ToolCall, CallOptions), stop: Option<Stop>) -> Outcome {
        self.begun.fetch_add(1, Ordering::Relaxed);
        match stop {
            None => call::call(self.request(one), one.0.into()).await,
            Some(stop) => Box::pin(call::skip(self.request(one), one.0.into(), stop)).await,
        }
    }

    fn request<'r>(&'r self, (call, options): &'r (&ToolCall, CallOptions)) -> Request<'r> {
        Request { dispatcher: &self.dispatcher, caller: self.caller, name: &call.name, options }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        for one in &self.calls[self.begun.load(Ordering::Relaxed)..] {
            drop(call::unread(self.request(one), one.0.into()));
        }
    }
}
