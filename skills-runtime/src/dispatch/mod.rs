//! One call, in stages: resolve, admit, read arguments, run, shape, record.

mod admit;
mod approve;
mod batch;
mod builder;
mod call;
mod context;
mod executor;
mod hooks;
mod life_cycle;
mod limits;
mod live;
mod options;
mod outcome;
mod quiet;
mod read;
mod record;
mod resolve;
mod results;
mod retries;
mod run;
mod secrets;
mod signals;
mod sinks;
mod stop;
mod tasks;
mod telemetry;
mod wait;

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use skills_core::__private::{Output, States};
use skills_core::Caller;
use tokio::sync::watch;

use crate::store::{Store, Stored};
use crate::{Arguments, Dialect, Registry, Reply, Report, ToolCall, ToolList};
pub use approve::Approval;
pub use builder::DispatcherBuilder;
use call::Request;
pub(crate) use executor::block_on;
pub use hooks::{Checkpoint, Stage};
pub use limits::Surge;
use live::Catalog;
pub use live::{AgentPolicy, Changes, Update};
pub use options::CallOptions;
pub use outcome::Outcome;
pub use results::Oversized;
pub(crate) use results::text_of;
pub(crate) use secrets::Secrets;
pub use stop::Reason;
use stop::Stop;

static NO_OPTIONS: CallOptions = CallOptions::new();

/// Runs the calls that a model makes. Clones are cheap and share everything.
///
/// A call never fails in Rust's sense and never panics: whatever happens, the [`Outcome`] has text
/// for the model.
#[derive(Clone)]
pub struct Dispatcher {
    shared: Arc<Shared>,
    /// The definitions of a view.
    pinned: Option<Arc<Catalog>>,
}

/// What every call writes, on a cache line of its own, so that other threads need not fetch its neighbours again.
#[derive(Default)]
#[repr(align(64))]
struct Apart<T>(T);

impl<T> std::ops::Deref for Apart<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[allow(clippy::struct_excessive_bools, reason = "each is read on every call, and none depends on another")]
struct Shared {
    catalog: Apart<RwLock<Arc<Catalog>>>,
    /// Locked for the whole of an update.
    changed: Mutex<watch::Sender<()>>,
    lists: live::Lists,
    states: States,
    repair: bool,
    has_built_ins: bool,
    defaults: limits::Defaults,
    /// Whether even a skill that declares no policy has one to pass.
    guards_all: bool,
    /// Whether there are sinks or hooks.
    is_watched: bool,
    has_metrics: bool,
    approver: approve::Approver,
    hooks: hooks::Hooks,
    sinks: Vec<sinks::Sink>,
    summariser: Option<results::Summariser>,
    similarity: Option<Box<dyn crate::Similarity>>,
    store: Arc<dyn Store>,
    /// Whether the store outlives the process.
    is_durable: bool,
    digests: limits::Digests,
    cache: limits::Cache,
    gates: limits::Gates,
    loops: limits::Loops,
    surges: Option<limits::Surges>,
    tasks: tasks::Tasks,
    activity: life_cycle::Activity,
}

impl Dispatcher {
    /// Starts a dispatcher for these skills.
    pub fn builder(registry: Registry) -> DispatcherBuilder {
        DispatcherBuilder::new(registry)
    }

    /// Calls a skill with arguments as text or as parsed JSON.
    ///
    /// If the wait ends early, because of a timeout or because this future is dropped, the skill is
    /// signalled and runs on to its end. Only a read-only async one that takes no
    /// [`Cancellation`](crate::Cancellation) is dropped. Either way, the call is recorded.
    #[inline]
    pub fn call<'a>(
        &'a self,
        caller: &'a Caller,
        name: &'a str,
        arguments: impl Into<Arguments<'a>>,
    ) -> impl Future<Output = Outcome> + Send + 'a {
        self.call_with(caller, name, arguments, &NO_OPTIONS)
    }

    /// [`Dispatcher::call`] with cancellation, progress or other options.
    #[inline]
    pub fn call_with<'a>(
        &'a self,
        caller: &'a Caller,
        name: &'a str,
        arguments: impl Into<Arguments<'a>>,
        options: &'a CallOptions,
    ) -> impl Future<Output = Outcome> + Send + 'a {
        call::call(Request { dispatcher: self, caller, name, options }, arguments.into())
    }

    /// [`Dispatcher::call`] for a program with no async runtime. It blocks this thread.
    pub fn call_blocking<'a>(
        &'a self,
        caller: &'a Caller,
        name: &'a str,
        arguments: impl Into<Arguments<'a>>,
    ) -> Outcome {
        block_on(self.call(caller, name, arguments))
    }

    /// Runs several calls, and gives their outcomes in the same order.
    ///
    /// Read-only calls that stand next to each other run together. A call with effects runs alone,
    /// after those before it. If one that is not idempotent times out, the later ones with effects
    /// are skipped.
    pub async fn call_all(&self, caller: &Caller, calls: &[ToolCall]) -> Vec<Outcome> {
        batch::Batch::new(self, caller, calls, |_| CallOptions::new()).run().await
    }

    /// Runs the calls in a model's reply as [`Dispatcher::call_all`] does, and gives the messages to
    /// append to the conversation: the model's own turn, then the results.
    ///
    /// If the reply was cut off, no call runs, and each is told so.
    pub async fn answer(&self, caller: &Caller, reply: &Reply) -> Vec<Value> {
        reply.messages(&self.outcomes(caller, reply, |_| CallOptions::new()).await)
    }

    /// The outcomes behind [`Dispatcher::answer`], with options for each call.
    pub async fn outcomes(
        &self,
        caller: &Caller,
        reply: &Reply,
        options: impl Fn(&ToolCall) -> CallOptions,
    ) -> Vec<Outcome> {
        let batch = batch::Batch::new(self, caller, reply.calls(), options);
        if reply.cut_off().is_some() { batch.refuse_as_cut_off().await } else { batch.run().await }
    }

    /// The tools that this caller may use, in a provider's format, with the built-in ones that it can need.
    ///
    /// # Errors
    /// When a skill's schema is invalid, or the provider would refuse the list.
    pub fn tools(&self, caller: &Caller, dialect: impl Into<Dialect>) -> Result<ToolList, Report> {
        self.shared.lists.get(self, caller, self.offered(caller), false, dialect.into())
    }

    /// Where pages, tasks and rates are kept. A front end keeps its [notes](Store::save_note) there too.
    pub fn store(&self) -> &dyn Store {
        &*self.shared.store
    }

    fn definitions(&self) -> Arc<Catalog> {
        self.pinned.clone().unwrap_or_else(|| self.shared.live())
    }
}

impl Shared {
    fn live(&self) -> Arc<Catalog> {
        Arc::clone(&self.catalog.read())
    }

    /// Asks the store, which may fail, panic or hang.
    async fn stored<'a, T>(&'a self, ask: impl FnOnce(&'a dyn Store) -> Stored<'a, T>) -> Result<T, Stop> {
        let answer =
            wait::Wait::up_to(self.defaults.patience()).consult(async { ask(&*self.store).await }).await;
        answer.unwrap_or_else(|fault| Err(format!("the store {fault}").into())).map_err(Stop::Unavailable)
    }

    /// A result may quote a secret parameter, which must not outlive the process.
    fn fit_to_keep(&self, output: Output, secrets: &Secrets) -> Output {
        if self.is_durable { secrets.scrub_output(output) } else { output }
    }
}

impl std::fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dispatcher").field("skills", &self.definitions().registry).finish_non_exhaustive()
    }
}
