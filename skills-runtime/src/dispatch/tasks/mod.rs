//! `background` skills: the call answers with an id, and the work goes on.

mod query;
mod recovery;
mod runner;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde_json::json;
use skills_core::__private::{Job, Output};
use skills_core::{Caller, Cancellation};
use tokio::sync::oneshot;

use super::call::Request;
use super::outcome::{Shown, Success};
use super::read::Notes;
use super::retries::Retries;
use super::signals::Latest;
use super::stop::Stop;
use super::{Reason, executor, results};
use crate::__shared::random_id;
use crate::registry::Skill;
use crate::store::{Origin, Task, TaskStatus};
pub(super) use query::awaited;
pub(super) use recovery::tend;
use runner::Runner;

const MAX_RUNNING: usize = 1000;
/// The least time between two writes of a task's progress, and between two looks at another process's task.
const STORE_INTERVAL: Duration = Duration::from_millis(250);

type ResumeAs = Box<dyn Fn(&Caller) -> Option<Caller> + Send + Sync>;

#[derive(Default)]
pub(super) struct Tasks {
    /// Those of this process.
    running: Mutex<HashMap<String, Local>>,
    endings: Retries,
    pub resume_as: Option<ResumeAs>,
}

#[derive(Clone, Default)]
struct Local {
    stop: Cancellation,
    ended: Cancellation,
    latest: Latest,
}

impl Tasks {
    fn local(&self, id: &str) -> Option<Local> {
        self.running.lock().get(id).cloned()
    }
}

pub(super) async fn start(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    job: Job,
) -> Result<Success, Stop> {
    let id = random_id::<8>();
    let task = Task {
        id: id.clone(),
        claim: results::claim(request.caller, skill),
        started: SystemTime::now(),
        ended: None,
        progress: None,
        status: TaskStatus::Running,
        origin: Origin::new(request.caller, request.options.id.clone(), notes.to_resume.take()),
    };
    let runner = Runner::new(request.dispatcher, request.caller, Some(Arc::clone(skill)), task, notes)
        .ok_or_else(|| Stop::refused(Reason::Busy, "too many tasks are running", Some(true)))?;
    // From here on, the task goes ahead even if this call is dropped.
    (notes.has_started, notes.task) = (true, Some(id.clone()));
    let (acknowledge, acknowledged) = oneshot::channel();
    executor::current().spawn(runner.run(job, |saved| drop(acknowledge.send(saved))));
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
