//! What a user interface hears of a turn, and how it stops one.

use std::sync::Arc;
use std::time::Duration;

use skills_runtime::{Approval, CallOptions, Cancellation, Outcome, ProgressUpdate, ToolCall};

use crate::Error;

/// Something that has happened in a turn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The message has these subtasks.
    Planned(&'a [String]),
    /// The model is being asked, and is offered these skills.
    Asking(&'a [String]),
    /// The model will be asked again after this long.
    Retrying(&'a Error, Duration),
    /// The model said this, as its answer or beside its calls.
    Said(&'a str),
    /// It asked for this call. The arguments are as it sent them, and may hold secrets.
    Calling(&'a ToolCall),
    /// That call's skill says how far it has come.
    Progress(&'a ToolCall, &'a ProgressUpdate),
    /// It has ended, as have the others of its reply.
    Called(&'a ToolCall, &'a Outcome),
}

/// Settings for [`Agent::run_with`](crate::Agent::run_with).
#[derive(Clone, Default)]
#[must_use]
pub struct RunOptions {
    listener: Option<Arc<Listener>>,
    pub(crate) cancellation: Cancellation,
    calls: CallOptions,
}

type Listener = dyn Fn(Event<'_>) + Send + Sync;

impl RunOptions {
    /// Nothing added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Hears each event as it happens.
    pub fn events(self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Ends the turn when this signal is given, and passes it on to the skills that are running.
    pub fn cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    /// Decides on `confirm` skills, unless the dispatcher has an approver of its own.
    pub fn approver<Fut>(self, approve: impl Fn(Approval) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = bool> + Send + 'static,
    {
        Self { calls: self.calls.approver(approve), ..self }
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        self.listener.iter().for_each(|listener| listener(event));
    }

    pub(crate) fn for_call(&self, call: &ToolCall) -> CallOptions {
        let options = self.calls.clone().cancellation(self.cancellation.clone());
        let Some((listener, call)) = self.listener.clone().map(|listener| (listener, call.clone())) else {
            return options;
        };
        options.progress(move |update| listener(Event::Progress(&call, &update)))
    }
}

impl std::fmt::Debug for RunOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RunOptions").finish_non_exhaustive()
    }
}
