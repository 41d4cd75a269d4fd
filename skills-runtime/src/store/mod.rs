//! Where a dispatcher keeps what outlives a call: the rest of long results, tasks, rate limits and notes.

mod memory;
mod rates;
mod shelf;

use std::future::ready;
use std::pin::Pin;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use skills_core::spec::Rate;
use skills_core::{Caller, ErrorClass, ProgressUpdate};

use crate::Answer;
pub use memory::MemoryStore;
pub(crate) use shelf::Shelf;

/// What a [`Store`]'s methods return: `Box::pin(async move { .. })`.
pub type Stored<'a, T> =
    Pin<Box<dyn Future<Output = Result<T, Box<dyn std::error::Error + Send + Sync>>> + Send + 'a>>;

/// Storage for [`DispatcherBuilder::store`](crate::DispatcherBuilder::store). The default is a [`MemoryStore`].
///
/// A store decides how long it keeps pages and finished tasks. The dispatcher decides who may read them.
pub trait Store: Send + Sync + 'static {
    /// Keeps the pages of one result under a new id.
    fn save_pages<'a>(&'a self, id: &'a str, claim: Claim, pages: Vec<String>) -> Stored<'a, ()>;

    /// One of them, counted from 0.
    fn page<'a>(&'a self, id: &'a str, index: usize) -> Stored<'a, Option<KeptPage>>;

    /// Keeps a task, in place of any with its id: before it starts or is resumed, and when it has
    /// ended. The first ending stands, unless that is [`TaskStatus::Interrupted`].
    fn save_task<'a>(&'a self, task: &'a Task) -> Stored<'a, ()>;

    /// Notes how far a task has come, unless it has ended.
    fn save_progress<'a>(&'a self, id: &'a str, progress: ProgressUpdate) -> Stored<'a, ()>;

    /// The task with this id.
    fn task<'a>(&'a self, id: &'a str) -> Stored<'a, Option<Task>>;

    /// Counts one call against the rate that `key` has. If none is left, it counts nothing and
    /// says how long to wait.
    fn spend<'a>(&'a self, key: &'a str, rate: Rate) -> Stored<'a, Option<Duration>>;

    /// Keeps a short text for a front end, such as an MCP session or a question that awaits its answer.
    fn save_note<'a>(&'a self, key: &'a str, text: &'a str, lifetime: Duration) -> Stored<'a, ()>;

    /// That text, until it expires.
    fn note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>>;

    /// Removes that text. Of all who ask, only one gets it.
    fn take_note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>>;

    /// For a store that outlives the process: how long a running task stays its process's after it
    /// was last saved, renewed or adopted. With `None`, the methods below are never called.
    fn lease(&self) -> Option<Duration> {
        None
    }

    /// Extends the leases of these tasks, and gives those that were [asked to stop](Store::ask_to_stop).
    /// It must fail if the store is out of reach, even with no tasks.
    fn renew<'a>(&'a self, _ids: &'a [String]) -> Stored<'a, Vec<String>> {
        done(Vec::new())
    }

    /// Takes over up to `limit` running tasks whose leases have ended. Only one process gets each.
    fn adopt(&self, _limit: usize) -> Stored<'_, Vec<Task>> {
        done(Vec::new())
    }

    /// Marks a running task, for whichever process has it to cancel.
    fn ask_to_stop<'a>(&'a self, _id: &'a str) -> Stored<'a, ()> {
        done(())
    }
}

fn done<'a, T: Send + 'a>(value: T) -> Stored<'a, T> {
    Box::pin(ready(Ok(value)))
}

/// Whose a kept result is, and under which permissions it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// The agent that made the call.
    pub agent: String,
    /// Its user.
    pub user: Option<String>,
    /// The skill's name.
    pub skill: String,
    /// The version that ran.
    pub version: semver::Version,
    /// Those of the caller's scopes that mattered to the skill. A reader needs them too.
    pub scopes: Vec<String>,
    /// The paths that were redacted.
    pub hidden: Vec<String>,
}

/// One page of a long result.
#[derive(Clone, Debug)]
pub struct KeptPage {
    /// As it was saved.
    pub claim: Claim,
    /// The page.
    pub text: String,
    /// Whether no page follows.
    pub is_last: bool,
}

/// A call to a `background` skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// Random, and known only to the caller.
    pub id: String,
    /// Who may read it.
    pub claim: Claim,
    /// When the call was made.
    pub started: SystemTime,
    /// When it ended.
    pub ended: Option<SystemTime>,
    /// What the skill last said.
    pub progress: Option<ProgressUpdate>,
    /// How it stands.
    pub status: TaskStatus,
    #[serde(default)]
    pub(crate) origin: Origin,
}

/// What another process needs to record a task's end, or to run it again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    pub call: Option<String>,
    conversation: Option<String>,
    request: Option<String>,
    scopes: Vec<String>,
    /// The context itself may hold secrets, and is not kept.
    pub had_context: bool,
    /// As JSON, while the task runs and may be resumed.
    pub arguments: Option<String>,
    pub resumptions: u32,
}

impl Origin {
    pub fn new(caller: &Caller, call: Option<String>, arguments: Option<String>) -> Self {
        Self {
            call,
            conversation: caller.conversation_id().map(Into::into),
            request: caller.request_id().map(Into::into),
            scopes: caller.granted_scopes().map(Into::into).collect(),
            had_context: caller.context_values().next().is_some(),
            arguments,
            resumptions: 0,
        }
    }
}

impl Task {
    /// Who started it, without the context.
    pub(crate) fn caller(&self) -> Caller {
        let caller = Caller::new(&self.claim.agent).scopes(&self.origin.scopes);
        let caller = self.claim.user.iter().fold(caller, Caller::user);
        let caller = self.origin.conversation.iter().fold(caller, Caller::conversation);
        self.origin.request.iter().fold(caller, Caller::request)
    }
}

/// How a [`Task`] stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskStatus {
    /// It has not ended.
    Running,
    /// With its result, redacted for its caller.
    Succeeded(Answer),
    /// With whose fault that is, and what the model is told.
    Failed(ErrorClass, String),
    /// With what the model is told.
    Cancelled(String),
    /// Its process died, and it could not be resumed. With what the model is told.
    Interrupted(String),
}
