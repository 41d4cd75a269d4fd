//! `background` skills: the call answers with an id, and the work goes on.

use std::collections::HashMap;
use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::{Either, select};
use parking_lot::Mutex;
use serde_json::json;
use skills_core::__private::{Job, Output};
use skills_core::{Caller, Cancellation, ErrorClass};
use tokio::sync::oneshot;

use super::call::{self, Call, Request};
use super::life_cycle::Busy;
use super::outcome::{Shown, Success};
use super::read::Notes;
use super::results::{self, MAX_KEPT_BYTES, wording};
use super::signals::Latest;
use super::stop::Stop;
use super::wait::{Wait, timer, until_written};
use super::{CallOptions, Dispatcher, Outcome, Reason, Shared, executor, random_id};
use crate::registry::{Skill, size_of_output};
use crate::store::{Task, TaskStatus};
use crate::{Answer, Error};

const MAX_RUNNING: usize = 1000;
/// The least time between two writes of a task's progress, and between two looks at another process's task.
const STORE_INTERVAL: Duration = Duration::from_millis(250);

/// The tasks that run in this process.
#[derive(Default)]
pub(super) struct Tasks(Mutex<HashMap<String, Local>>);

#[derive(Clone, Default)]
struct Local {
    stop: Cancellation,
    ended: Cancellation,
    latest: Latest,
}

struct Runner {
    dispatcher: Dispatcher,
    caller: Caller,
    skill: Arc<Skill>,
    options: CallOptions,
    task: Task,
    local: Local,
    _busy: Busy,
}

pub(super) async fn start(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    job: Job,
) -> Result<Success, Stop> {
    let (shared, id) = (request.shared(), random_id());
    let local = Local { latest: notes.latest.take().unwrap_or_default(), ..Local::default() };
    {
        let mut running = shared.tasks.0.lock();
        if running.len() >= MAX_RUNNING {
            return Err(Stop::refused(Reason::Busy, "too many tasks are running", Some(true)));
        }
        running.insert(id.clone(), local.clone());
    }
    let runner = Runner {
        dispatcher: request.dispatcher.clone(),
        caller: request.caller.clone(),
        skill: Arc::clone(skill),
        options: CallOptions {
            id: request.options.id.clone(),
            ..CallOptions::new().cancellation(local.stop.clone())
        },
        task: Task {
            id: id.clone(),
            claim: results::claim(request.caller, skill),
            started: SystemTime::now(),
            ended: None,
            progress: None,
            status: TaskStatus::Running,
        },
        local,
        _busy: Busy::new(shared),
    };
    let handed_over = Notes {
        secrets: notes.secrets.clone(),
        arguments: notes.arguments.clone(),
        cancellation: notes.cancellation.take(),
        ..Notes::default()
    };
    // From here on, the task goes ahead even if this call is dropped.
    (notes.has_started, notes.task) = (true, Some(id.clone()));
    let (acknowledge, acknowledged) = oneshot::channel();
    executor::current().spawn(runner.run(handed_over, job, acknowledge));
    if let Err(stop) = acknowledged.await.unwrap_or_else(|lost| Err(Stop::Broken(lost.into()))) {
        (notes.has_started, notes.task) = (false, None);
        return Err(stop);
    }
    let text = format!(
        "The task has started, and has no result yet. To get it, call `query_task_result` with {}.",
        json!({ "task_id": id })
    );
    // Its result as far as the loop guard can tell, so that starting one task over and over is a loop.
    let output = Output::Nothing;
    Ok(Success { output, shown: Some(Box::new(Shown { text, task: Some(id), ..Shown::default() })) })
}

impl Runner {
    async fn run(self, notes: Notes, job: Job, acknowledge: oneshot::Sender<Result<(), Stop>>) {
        let Self { dispatcher, caller, skill, options, task, local, .. } = &self;
        let shared = &dispatcher.shared;
        let saved = shared.stored(|store| store.save_task(task)).await;
        let is_saved = saved.is_ok();
        drop(acknowledge.send(saved));
        if !is_saved {
            return;
        }
        let request = Request { dispatcher, caller, name: &skill.name, options };
        let mut call = Call::new(request, "".into());
        (call.skill, call.notes) = (Some(Arc::clone(skill)), notes);
        call.watch.iter_mut().for_each(|watch| watch.task = Some(task.id.clone()));
        let working = async {
            let output = call::work(request, skill, &mut call.notes, job).await?;
            call::inspected(request, skill, &call.notes, output).await
        };
        let ending = match select(pin!(working), pin!(save_progress(shared, &task.id, &local.latest))).await {
            Either::Left((ending, _)) => ending,
            Either::Right((never, _)) => match never {},
        };
        let outcome = call.conclude(ending.map(Success::whole));
        let progress = local.latest.borrow().clone();
        let ended =
            Task { ended: Some(SystemTime::now()), progress, status: status(&outcome), ..task.clone() };
        call.record_and_wait(&outcome).await;
        until_written("the end of a task", || shared.store.save_task(&ended)).await;
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.dispatcher.shared.tasks.0.lock().remove(&self.task.id);
        self.local.ended.cancel();
    }
}

async fn save_progress(shared: &Shared, id: &str, latest: &Latest) -> std::convert::Infallible {
    let mut updates = latest.subscribe();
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

fn status(outcome: &Outcome) -> TaskStatus {
    match &outcome.ending {
        Ok(success) if size_of_output(&success.output) > MAX_KEPT_BYTES => TaskStatus::Failed(
            ErrorClass::Business,
            "The task was done, but its result is too large to keep.".into(),
        ),
        Ok(success) => TaskStatus::Succeeded(Answer(success.output.clone())),
        Err(failed) if failed.reason == Reason::Cancelled => TaskStatus::Cancelled(failed.text.clone()),
        Err(failed) => TaskStatus::Failed(failed.class, failed.text.clone()),
    }
}

impl Shared {
    /// A task with the skill that now governs it, if this caller may read it.
    async fn task(&self, caller: &Caller, id: &str) -> Result<Option<(Task, Arc<Skill>)>, Stop> {
        let Some(mut task) = self.stored(|store| store.task(id)).await? else { return Ok(None) };
        if let Some(local) = self.tasks.0.lock().get(id) {
            task.progress.clone_from(&local.latest.borrow());
        }
        Ok(results::honoured(self, caller, &task.claim).map(|skill| (task, skill)))
    }
}

/// The task once it has ended, or as it stands when the wait has.
pub(super) async fn awaited(
    request: Request<'_>,
    id: &str,
    limit: Duration,
) -> Result<Option<(Task, Arc<Skill>)>, Stop> {
    let shared = request.shared();
    let is_running = |found: &Option<(Task, _)>| found.as_ref().is_some_and(|(task, _)| task.ended.is_none());
    let ended = async {
        while shared.task(request.caller, id).await.is_ok_and(|found| is_running(&found)) {
            let local = shared.tasks.0.lock().get(id).map(|local| local.ended.clone());
            match local {
                Some(ended) => ended.cancelled().await,
                None => timer(STORE_INTERVAL).await,
            }
        }
    };
    if !limit.is_zero() {
        drop(request.wait(Some(limit)).bounded(ended).await);
    }
    shared.task(request.caller, id).await
}

impl Dispatcher {
    /// A task, if it is this caller's and the caller may still use its skill.
    ///
    /// # Errors
    /// When the store fails.
    pub async fn task(&self, caller: &Caller, id: &str) -> Result<Option<Task>, Error> {
        match self.shared.task(caller, id).await {
            Ok(found) => Ok(found.map(|(task, _)| task)),
            Err(Stop::Broken(cause)) => Err(Error::internal(cause)),
            Err(_) => Ok(None),
        }
    }

    /// What the call behind a task would have answered, cut to its budget. `None` while it runs.
    pub async fn task_outcome(&self, caller: &Caller, task: &Task, options: &CallOptions) -> Option<Outcome> {
        let skill = results::honoured(&self.shared, caller, &task.claim)?;
        let request = Request { dispatcher: self, caller, name: &skill.name, options };
        let failure = |class, reason, text: &str| Err(Box::new(wording::failed(class, reason, text.into())));
        let ending = match &task.status {
            TaskStatus::Running => return None,
            TaskStatus::Succeeded(answer) => Ok(results::budgeted(request, &skill, answer.0.clone()).await),
            TaskStatus::Failed(class @ ErrorClass::Arguments, text) => {
                failure(*class, Reason::InvalidArguments, text)
            }
            TaskStatus::Failed(class @ ErrorClass::Business, text) => failure(*class, Reason::Rejected, text),
            TaskStatus::Failed(class, text) => failure(*class, Reason::Failed, text),
            TaskStatus::Cancelled(text) => failure(ErrorClass::Business, Reason::Cancelled, text),
        };
        let outcome =
            Outcome { skill: Some(Arc::clone(&skill)), repairs: Vec::new(), ending, is_cached: false };
        let notes = Notes { has_started: true, ..Notes::default() };
        Some(self.shared.hooks.shaped(request, &notes, outcome).await)
    }

    /// Signals a task of this caller that runs in this process, and ends the wait for it. It gives
    /// the task as it then stands.
    ///
    /// # Errors
    /// When the store fails.
    pub async fn cancel_task(&self, caller: &Caller, id: &str) -> Result<Option<Task>, Error> {
        let local = self.shared.tasks.0.lock().get(id).cloned();
        if let Some(local) = local
            && self.task(caller, id).await?.is_some()
        {
            local.stop.cancel();
            drop(Wait::up_to(self.shared.defaults.patience()).bounded(local.ended.cancelled()).await);
        }
        self.task(caller, id).await
    }
}
