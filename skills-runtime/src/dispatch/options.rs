//! What a host may add to one call.

use std::sync::Arc;

use skills_core::{Cancellation, ProgressUpdate};

use super::approve::{self, Approval, Decide};

pub(super) type Listener = Arc<dyn Fn(ProgressUpdate) + Send + Sync>;

/// Settings for [`Dispatcher::call_with`](crate::Dispatcher::call_with).
///
/// ```
/// use skills_runtime::{CallOptions, Cancellation};
///
/// let stop_button = Cancellation::new();
/// let options = CallOptions::new().cancellation(stop_button.clone()).progress(|update| eprintln!("{update:?}"));
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct CallOptions {
    pub(super) id: Option<String>,
    pub(super) cancellation: Option<Cancellation>,
    pub(super) progress: Option<Listener>,
    pub(super) approver: Option<Decide>,
    pub(super) max_output: Option<usize>,
    pub(super) is_one_shot: bool,
    pub(super) is_uncut: bool,
    pub(super) defers_approval: bool,
}

impl CallOptions {
    /// Nothing added.
    pub const fn new() -> Self {
        Self {
            id: None,
            cancellation: None,
            progress: None,
            approver: None,
            max_output: None,
            is_one_shot: false,
            is_uncut: false,
            defers_approval: false,
        }
    }

    /// The id that the model gave the call, for its record and span.
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Ends the wait when this signal is given, and passes it on to the skill.
    pub fn cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation: Some(cancellation), ..self }
    }

    /// Hears what the skill reports, on the skill's own thread. A task reports to its status instead.
    pub fn progress(self, listener: impl Fn(ProgressUpdate) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listener)), ..self }
    }

    /// Decides on a `confirm` skill, unless the dispatcher has
    /// [an approver of its own](crate::DispatcherBuilder::approver).
    pub fn approver<Fut>(self, approve: impl Fn(Approval) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = bool> + Send + 'static,
    {
        Self { approver: Some(approve::boxed(approve)), ..self }
    }

    /// For a front end that cannot wait for an answer: unless the dispatcher has an approver, a valid call
    /// to a `confirm` skill ends with an [`Outcome::awaited_approval`](crate::Outcome::awaited_approval).
    /// Once there is an answer, make the call again with [`CallOptions::approver`].
    pub fn defer_approval(self) -> Self {
        Self { defers_approval: true, ..self }
    }

    /// The result budget in place of 2,000 characters, where neither the skill nor the dispatcher sets one.
    pub fn default_max_output(self, chars: usize) -> Self {
        Self { max_output: Some(chars), ..self }
    }

    /// For a caller that keeps a budget of its own: the result is never cut.
    pub fn uncut(self) -> Self {
        Self { is_uncut: true, ..self }
    }

    /// For a caller that cannot come back: the result is never cut, and a `background` skill is waited for.
    pub fn one_shot(self) -> Self {
        Self { is_one_shot: true, ..self.uncut() }
    }
}

impl std::fmt::Debug for CallOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CallOptions").field("id", &self.id).finish_non_exhaustive()
    }
}
