//! One task in this process, from saving it to saving its end.

use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::future::{Either, select};
use skills_core::__private::Job;
use skills_core::{Caller, ErrorClass};

use super::{Local, MAX_RUNNING, STORE_INTERVAL};
use crate::Answer;
use crate::dispatch::call::{self, Call, Request};
use crate::dispatch::life_cycle::Busy;
use crate::dispatch::outcome::Success;
use crate::dispatch::read::Notes;
use crate::dispatch::results::MAX_KEPT_BYTES;
use crate::dispatch::secrets::Secrets;
use crate::dispatch::signals::Latest;
use crate::dispatch::stop::Stop;
use crate::dispatch::wait::timer;
use crate::dispatch::{CallOptions, Dispatcher, Outcome, Reason, Shared};
use crate::registry::{Skill, size_of_output};
use crate::store::{Task, TaskStatus};

pub(super) struct Runner {
    dispatcher: Dispatcher,
    caller: Caller,
    skill: Option<Arc<Skill>>,
    options: CallOptions,
    notes: Notes,
    task: Task,
    local: Local,
    _busy: Busy,
}

impl Runner {
    /// Takes over what the skill was given. `None` if there is no room, or the task is here already.
    pub fn new(
        dispatcher: &Dispatcher,
        caller: &Caller,
        skill: Option<Arc<Skill>>,
        task: Task,
        notes: &mut Notes,
    ) -> Option<Self> {
        let local = Local { latest: notes.latest.take().unwrap_or_default(), ..Local::default() };
        let mut running = dispatcher.shared.tasks.running.lock();
        if running.len() >= MAX_RUNNING || running.contains_key(&task.id) {
            return None;
        }
        running.insert(task.id.clone(), local.clone());
        Some(Self {
            dispatcher: dispatcher.clone(),
            caller: caller.clone(),
            skill,
            options: CallOptions {
                id: task.origin.call.clone(),
                ..CallOptions::new().cancellation(local.stop.clone())
            },
            notes: Notes {
                secrets: notes.secrets.clone(),
                arguments: notes.arguments.clone(),
                cancellation: notes.cancellation.take(),
                ..Notes::default()
            },
            task,
            local,
            _busy: Busy::new(&dispatcher.shared),
        })
    }

    /// The job starts only once the task is saved, which `acknowledge` is told of.
    pub async fn run(mut self, job: Job, acknowledge: impl FnOnce(Result<(), Stop>)) {
        let notes = std::mem::take(&mut self.notes);
        let Self { dispatcher, task, local, skill: Some(skill), .. } = &self else { return };
        let shared = &dispatcher.shared;
        let saved = shared.stored(|store| store.save_task(task)).await;
        let is_saved = saved.is_ok();
        acknowledge(saved);
        if !is_saved {
            // The write may land all the same, and must not be resumed for a caller who was refused.
            if task.origin.arguments.is_some() && task.origin.resumptions == 0 {
                self.save_end(TaskStatus::Failed(ErrorClass::Internal, "The task did not start.".into()))
                    .await;
            }
            return;
        }
        let mut call = self.call(notes);
        let working = async {
            // A task may have been asked to stop while no process had it.
            if task.origin.resumptions > 0 {
                let asked = shared.stored(|store| store.renew(std::slice::from_ref(&task.id))).await;
                asked.into_iter().flatten().for_each(|_| local.stop.cancel());
            }
            let output = call::work(call.request, skill, &mut call.notes, job).await?;
            call::inspected(call.request, skill, &call.notes, output).await
        };
        let ending = match select(pin!(working), pin!(save_progress(shared, &task.id, &local.latest))).await {
            Either::Left((ending, _)) => ending,
            Either::Right((never, _)) => match never {},
        };
        let is_shut_down = matches!(ending, Err(Stop::Cancelled { .. })) && !local.stop.is_cancelled();
        if is_shut_down && task.origin.arguments.is_some() {
            // Its lease runs out, and another process resumes it.
            return call.dismiss();
        }
        self.end(call, ending.map(Success::whole)).await;
    }

    pub async fn interrupt(self) {
        let call = self.call(Notes { has_started: true, ..Notes::default() });
        self.end(call, Err(Stop::Interrupted)).await;
    }

    fn call(&self, notes: Notes) -> Call<'_> {
        let Self { dispatcher, caller, options, task, .. } = self;
        let mut call = Call::new(Request { dispatcher, caller, name: &task.claim.skill, options }, "".into());
        (call.skill, call.notes) = (self.skill.clone(), notes);
        call.watch.iter_mut().for_each(|watch| watch.task = Some(task.id.clone()));
        call
    }

    async fn end(&self, mut call: Call<'_>, ending: Result<Success, Stop>) {
        let outcome = call.conclude(ending);
        call.record_and_wait(&outcome).await;
        self.save_end(status(&self.dispatcher.shared, &outcome, &call.notes.secrets)).await;
    }

    async fn save_end(&self, status: TaskStatus) {
        const WHAT: &str = "the end of a task";
        let (shared, mut ended) =
            (&self.dispatcher.shared, Task { ended: Some(SystemTime::now()), status, ..self.task.clone() });
        ended.progress = self.local.latest.borrow().clone().or(ended.progress);
        ended.origin.arguments = None;
        if !shared.tasks.endings.attempt(WHAT, async { shared.store.save_task(&ended).await }).await {
            shared.tasks.endings.insist(WHAT, || shared.store.save_task(&ended)).await;
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.dispatcher.shared.tasks.running.lock().remove(&self.task.id);
        self.local.ended.cancel();
    }
}

async fn save_progress(shared: &Shared, id: &str, latest: &Latest) -> std::convert::Infallible {
    let mut updates = latest.subscribe();
    // The skill has been polled already.
    updates.mark_changed();
    while updates.changed().await.is_ok() {
        let update = updates.borrow_and_update().clone();
        if let Some(update) = update {
            // The next write makes up for one that fails.
            drop(shared.stored(|store| store.save_progress(id, update)).await);
        }
        timer(STORE_INTERVAL).await;
    }
    pending().await
}

fn status(shared: &Shared, outcome: &Outcome, secrets: &Secrets) -> TaskStatus {
    match &outcome.ending {
        Ok(success) if size_of_output(&success.output) > MAX_KEPT_BYTES => TaskStatus::Failed(
            ErrorClass::Business,
            "The task was done, but its result is too large to keep.".into(),
        ),
        Ok(success) => TaskStatus::Succeeded(Answer(shared.fit_to_keep(success.output.clone(), secrets))),
        Err(failed) if failed.reason == Reason::Cancelled => TaskStatus::Cancelled(failed.text.clone()),
        Err(failed) if failed.reason == Reason::Interrupted => TaskStatus::Interrupted(failed.text.clone()),
        Err(failed) => TaskStatus::Failed(failed.class, failed.text.clone()),
    }
}
