//! Reading and cancelling a task, whichever process runs it.

use std::sync::Arc;
use std::time::Duration;

use skills_core::{Caller, ErrorClass};

use super::STORE_INTERVAL;
use crate::Error;
use crate::dispatch::call::Request;
use crate::dispatch::read::Notes;
use crate::dispatch::results::{self, wording};
use crate::dispatch::stop::Stop;
use crate::dispatch::wait::{Wait, timer};
use crate::dispatch::{CallOptions, Dispatcher, Outcome, Reason, Shared};
use crate::registry::Skill;
use crate::store::{Task, TaskStatus};

/// A task with the skill that now governs it, if the caller may read it.
type Found = Result<Option<(Task, Arc<Skill>)>, Stop>;

impl Shared {
    async fn task(&self, caller: &Caller, id: &str) -> Found {
        let Some(mut task) = self.stored(|store| store.task(id)).await? else { return Ok(None) };
        if let Some(local) = self.tasks.local(id) {
            task.progress = local.latest.borrow().clone().or(task.progress);
        }
        Ok(results::honoured(self, caller, &task.claim).map(|skill| (task, skill)))
    }

    async fn until_ended(&self, caller: &Caller, id: &str) {
        while let Ok(Some((Task { ended: None, .. }, _))) = self.task(caller, id).await {
            match self.tasks.local(id) {
                Some(local) => local.ended.cancelled().await,
                None => timer(STORE_INTERVAL).await,
            }
        }
    }
}

/// The task once it has ended, or as it stands when the wait has.
pub(in crate::dispatch) async fn awaited(request: Request<'_>, id: &str, limit: Duration) -> Found {
    let shared = request.shared();
    if !limit.is_zero() {
        drop(request.wait(Some(limit)).bounded(shared.until_ended(request.caller, id)).await);
    }
    shared.task(request.caller, id).await
}

fn store_failed(stop: Stop) -> Error {
    if let Stop::Unavailable(cause) = stop {
        Error::internal(cause)
    } else {
        Error::internal("the store failed")
    }
}

impl Dispatcher {
    /// A task, if it is this caller's and the caller may still use its skill.
    ///
    /// # Errors
    /// When the store fails.
    pub async fn task(&self, caller: &Caller, id: &str) -> Result<Option<Task>, Error> {
        Ok(self.shared.task(caller, id).await.map_err(store_failed)?.map(|(task, _)| task))
    }

    /// What the call behind a task would have answered, cut to its budget. `None` while it runs.
    pub async fn task_outcome(&self, caller: &Caller, task: &Task, options: &CallOptions) -> Option<Outcome> {
        let skill = results::honoured(&self.shared, caller, &task.claim)?;
        let request = Request { dispatcher: self, caller, name: &skill.name, options };
        let ending = match task.status.clone() {
            TaskStatus::Running => return None,
            TaskStatus::Succeeded(answer) => Ok(results::budgeted(request, &skill, answer.0).await),
            TaskStatus::Failed(class, text) => Err(wording::worded(class, text)),
            TaskStatus::Cancelled(text) => {
                Err(wording::failed(ErrorClass::Business, Reason::Cancelled, text))
            }
            TaskStatus::Interrupted(text) => {
                Err(wording::failed(ErrorClass::Internal, Reason::Interrupted, text))
            }
        };
        let (skill, ending) = (Some(Arc::clone(&skill)), ending.map_err(Box::new));
        let outcome = Outcome { skill, repairs: Vec::new(), ending, is_cached: false };
        let notes = Notes { has_started: true, ..Notes::default() };
        Some(self.shared.hooks.shaped(request, &notes, outcome).await)
    }

    /// Signals a task of this caller, in whichever process it runs, and ends the wait for it. It
    /// gives the task as it then stands.
    ///
    /// # Errors
    /// When the store fails.
    pub async fn cancel_task(&self, caller: &Caller, id: &str) -> Result<Option<Task>, Error> {
        let shared = &self.shared;
        if self.task(caller, id).await?.is_some() {
            match shared.tasks.local(id) {
                Some(local) => local.stop.cancel(),
                None => shared.stored(|store| store.ask_to_stop(id)).await.map_err(store_failed)?,
            }
            drop(Wait::up_to(shared.defaults.patience()).bounded(shared.until_ended(caller, id)).await);
        }
        self.task(caller, id).await
    }
}
