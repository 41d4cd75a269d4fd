//! One call, in stages: resolve, admit, read arguments, run, shape, record.

mod admit;
mod approve;
mod batch;
mod builder;
mod context;
mod executor;
mod lists;
mod outcome;
mod policy;
mod read;
mod record;
mod resolve;
mod run;
mod secrets;
mod shape;
mod stop;
mod versions;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use skills_core::__private::{Output, States};
use skills_core::Caller;
use skills_core::spec::Timeout;

use crate::registry::Skill;
use crate::{Arguments, Dialect, Registry, Reply, Report, ToolCall, ToolList};
pub use approve::Approval;
pub use builder::DispatcherBuilder;
pub use outcome::Outcome;
pub use policy::AgentPolicy;
use resolve::Catalog;
use stop::Stop;

/// Runs the calls that a model makes. Clones are cheap and share everything.
///
/// A call never fails in Rust's sense and never panics: whatever happens, the [`Outcome`] has text
/// for the model.
#[derive(Clone)]
pub struct Dispatcher(Arc<Shared>);

struct Shared {
    catalog: Catalog,
    states: States,
    timeout: Option<Duration>,
    repair: bool,
    approver: approve::Approver,
    lists: lists::Lists,
}

impl Dispatcher {
    /// Starts a dispatcher for these skills.
    pub fn builder(registry: Registry) -> DispatcherBuilder {
        DispatcherBuilder::new(registry)
    }

    /// Calls a skill with arguments as text or as parsed JSON.
    ///
    /// If the wait ends early, because of a timeout or because this future is dropped, an async
    /// skill with effects still runs to its end. A read-only one is dropped.
    pub fn call<'a>(
        &'a self,
        caller: &'a Caller,
        name: &'a str,
        arguments: impl Into<Arguments<'a>>,
    ) -> impl Future<Output = Outcome> + Send + 'a {
        self.0.call(caller, name, arguments.into())
    }

    /// [`Dispatcher::call`] for a program with no async runtime. It blocks this thread.
    pub fn call_blocking<'a>(
        &'a self,
        caller: &'a Caller,
        name: &'a str,
        arguments: impl Into<Arguments<'a>>,
    ) -> Outcome {
        executor::block_on(self.call(caller, name, arguments))
    }

    /// Runs several calls, and gives their outcomes in the same order.
    ///
    /// Read-only calls that stand next to each other run together. A call with effects runs alone,
    /// after those before it. If one that is not idempotent times out, the later ones with effects
    /// are skipped.
    pub async fn call_all(&self, caller: &Caller, calls: &[ToolCall]) -> Vec<Outcome> {
        batch::run(&self.0, caller, calls).await
    }

    /// Runs the calls in a model's reply as [`Dispatcher::call_all`] does, and gives the messages to
    /// append to the conversation: the model's own turn, then the results.
    ///
    /// If the reply was cut off, no call runs, and each is told so.
    pub async fn answer(&self, caller: &Caller, reply: &Reply) -> Vec<Value> {
        let outcomes = match reply.cut_off() {
            None => self.call_all(caller, reply.calls()).await,
            Some(_) => (reply.calls().iter())
                .map(|call| self.0.skip(caller, &call.name, Stop::ReplyCutOff))
                .collect(),
        };
        reply.messages(&outcomes)
    }

    /// The tools that this caller may use, in a provider's format.
    ///
    /// # Errors
    /// When a skill's schema is invalid, or the provider would refuse the list.
    pub fn tools(&self, caller: &Caller, dialect: impl Into<Dialect>) -> Result<ToolList, Report> {
        self.0.lists.get(&self.0.catalog, caller, dialect.into())
    }
}

impl Shared {
    async fn call(&self, caller: &Caller, name: &str, arguments: Arguments<'_>) -> Outcome {
        let mut notes = read::Notes::default();
        let skill = match self.catalog.resolve(caller, name) {
            Ok(skill) => skill,
            Err(stop) => return finish(caller, name, None, notes, Err(stop)),
        };
        let ending = 'stages: {
            let read = admit::admit(skill, caller)
                .and_then(|()| read::read(self, skill, caller, &arguments, &mut notes));
            let job = match read {
                Ok(job) => job,
                Err(stop) => break 'stages Err(stop),
            };
            if let Some(arguments) = notes.to_approve.take()
                && let Err(stop) = Box::pin(self.approver.ask(skill, caller, arguments)).await
            {
                break 'stages Err(stop);
            }
            let timeout = match skill.timeout {
                Some(Timeout::Millis(millis)) => Some(Duration::from_millis(millis)),
                Some(Timeout::None) => None,
                None => self.timeout,
            };
            match run::run(job, skill, timeout).await {
                Ok(output) if !skill.redactions.is_empty() => shape::redacted(output, skill, caller),
                ending => ending,
            }
        };
        finish(caller, name, Some(skill), notes, ending)
    }

    /// Ends a call that is not even read.
    fn skip(&self, caller: &Caller, name: &str, stop: Stop) -> Outcome {
        finish(caller, name, self.catalog.find(caller, name), read::Notes::default(), Err(stop))
    }
}

/// The stages that every call goes through, however far it got.
#[inline]
fn finish(
    caller: &Caller,
    name: &str,
    skill: Option<&Arc<Skill>>,
    notes: read::Notes,
    ending: Result<Output, Stop>,
) -> Outcome {
    let ending = ending
        .map(shape::success)
        .map_err(|stop| Box::new(shape::failure(stop, name, skill.map(AsRef::as_ref), &notes.secrets)));
    let outcome = Outcome { skill: skill.cloned(), repairs: notes.repairs, ending };
    record::record(caller, &outcome);
    outcome
}

impl std::fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dispatcher").field("skills", &self.0.catalog.registry).finish_non_exhaustive()
    }
}
