//! Where a dispatcher keeps what outlives a call: the rest of long results, tasks and rate limits.

mod memory;
mod rates;
mod shelf;

use std::pin::Pin;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use skills_core::spec::Rate;
use skills_core::{ErrorClass, ProgressUpdate};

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

    /// Keeps a task, in place of any with its id: once before it starts, and once when it has ended.
    fn save_task<'a>(&'a self, task: &'a Task) -> Stored<'a, ()>;

    /// Notes how far a task has come, unless it has ended.
    fn save_progress<'a>(&'a self, id: &'a str, progress: ProgressUpdate) -> Stored<'a, ()>;

    /// The task with this id.
    fn task<'a>(&'a self, id: &'a str) -> Stored<'a, Option<Task>>;

    /// Counts one call against the rate that `key` has. If none is left, it counts nothing and
    /// says how long to wait.
    fn spend<'a>(&'a self, key: &'a str, rate: Rate) -> Stored<'a, Option<Duration>>;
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
}
