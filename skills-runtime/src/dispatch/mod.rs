//! One call, in stages: resolve, read arguments, run, shape, record.

mod builder;
mod context;
mod executor;
mod outcome;
mod read;
mod record;
mod resolve;
mod run;
mod secrets;
mod shape;
mod stop;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;
use skills_core::__private::States;
use skills_core::Caller;
use skills_core::spec::Timeout;

use crate::{Arguments, Dialect, Registry, Reply, Report, ToolList};
pub use builder::DispatcherBuilder;
pub use outcome::Outcome;
use resolve::Catalog;

/// Runs the calls that a model makes. Clones are cheap and share everything.
///
/// A call never fails in Rust's sense and never panics: whatever happens, the [`Outcome`] has text
/// for the model.
#[derive(Clone)]
pub struct Dispatcher(Arc<Shared>);

type Lists = Mutex<HashMap<Dialect, ToolList>>;

struct Shared {
    catalog: Catalog,
    states: States,
    timeout: Option<Duration>,
    repair: bool,
    lists: Lists,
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

    /// Runs the calls in a model's reply, and gives the messages to append to the conversation: the
    /// model's own turn, then the results. If the reply was cut off, no call runs, and each is told so.
    pub async fn answer(&self, caller: &Caller, reply: &Reply) -> Vec<Value> {
        let mut outcomes = Vec::new();
        for call in reply.calls() {
            outcomes.push(match reply.cut_off() {
                None => self.call(caller, &call.name, call).await,
                Some(_) => Outcome {
                    skill: None,
                    repairs: Vec::new(),
                    ending: Err(Box::new(shape::failure(
                        stop::Stop::ReplyCutOff,
                        &call.name,
                        None,
                        &secrets::Secrets::default(),
                    ))),
                },
            });
        }
        reply.messages(&outcomes)
    }

    /// The tools to send to a model, in a provider's format. For now, every caller gets them all.
    ///
    /// # Errors
    /// When a skill's schema is invalid, or the provider would refuse the list.
    pub fn tools(&self, _caller: &Caller, dialect: impl Into<Dialect>) -> Result<ToolList, Report> {
        let (dialect, catalog) = (dialect.into(), &self.0.catalog);
        let lists = || self.0.lists.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(list) = lists().get(&dialect) {
            return Ok(list.clone());
        }
        let list = ToolList::of(&catalog.registry.offers(catalog.offered())?, dialect, Vec::new());
        let list = list.report().clone().or(list)?;
        lists().insert(dialect, list.clone());
        Ok(list)
    }
}

impl Shared {
    async fn call(&self, caller: &Caller, name: &str, arguments: Arguments<'_>) -> Outcome {
        let mut notes = read::Notes::default();
        let (skill, ending) = match self.catalog.resolve(name) {
            Err(stop) => (None, Err(stop)),
            Ok(skill) => {
                let timeout = match skill.timeout {
                    Some(Timeout::Millis(millis)) => Some(Duration::from_millis(millis)),
                    Some(Timeout::None) => None,
                    None => self.timeout,
                };
                let ending = match read::read(self, skill, caller, &arguments, &mut notes) {
                    Ok(job) => run::run(job, skill, timeout).await,
                    Err(stop) => Err(stop),
                };
                (Some(Arc::clone(skill)), ending)
            }
        };
        let ending = ending
            .map(shape::success)
            .map_err(|stop| Box::new(shape::failure(stop, name, skill.as_deref(), &notes.secrets)));
        let outcome = Outcome { skill, repairs: notes.repairs, ending };
        record::record(caller, &outcome);
        outcome
    }
}

impl std::fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dispatcher").field("skills", &self.0.catalog.registry).finish_non_exhaustive()
    }
}
