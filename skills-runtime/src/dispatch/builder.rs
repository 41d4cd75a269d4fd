//! Putting a dispatcher together.

use std::any::{TypeId, type_name};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use skills_core::__private::States;
use skills_core::spec::{Limit, Rate};
use skills_core::{Caller, Error};

use super::approve::{self, Approver};
use super::hooks::Hooks;
use super::life_cycle::{self, Activity, SetUp};
use super::limits::{Cache, Defaults, Digests, Gates, Loops, Surges};
use super::live::{Catalog, Lists, Plan};
use super::results::Summariser;
use super::sinks::Sink;
use super::tasks::{self, Tasks};
use super::{AgentPolicy, Approval, Checkpoint, Dispatcher, Oversized, Shared, Stage, Surge, Update};
use crate::store::{MemoryStore, Store};
use crate::{AuditSink, Finding, Registry, Report, Similarity};

/// The settings of a [`Dispatcher`], from [`Dispatcher::builder`].
#[must_use]
pub struct DispatcherBuilder {
    plan: Plan,
    states: States,
    set_ups: Vec<SetUp>,
    defaults: Defaults,
    repair: bool,
    has_metrics: bool,
    approver: Approver,
    hooks: Hooks,
    sinks: Vec<Sink>,
    summariser: Option<Summariser>,
    similarity: Option<Box<dyn Similarity>>,
    store: Arc<dyn Store>,
    tasks: Tasks,
    gates: Gates,
    surges: Option<Surges>,
    on_start: Vec<OnStart>,
    findings: Vec<Finding>,
}

type OnStart = Box<dyn FnOnce(&Dispatcher) + Send>;

impl DispatcherBuilder {
    pub(super) fn new(registry: Registry) -> Self {
        Self {
            plan: Plan::new(registry),
            states: States::default(),
            set_ups: Vec::new(),
            defaults: Defaults::default(),
            repair: true,
            has_metrics: false,
            approver: Approver::default(),
            hooks: Hooks::default(),
            sinks: Vec::new(),
            summariser: None,
            similarity: None,
            store: Arc::new(MemoryStore::default()),
            tasks: Tasks::default(),
            gates: Gates::default(),
            surges: None,
            on_start: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// The skills that it has so far.
    pub fn registry(&self) -> Registry {
        self.plan.flattened().map_or_else(|_| self.plan.registry.clone(), |plan| plan.registry)
    }

    /// Provides what skills take as `State<T>`, and methods of `T` as `&self`.
    pub fn state<T: Send + Sync + 'static>(self, value: T) -> Self {
        self.shared_state(Arc::new(value))
    }

    /// Like [`DispatcherBuilder::state`], for a value that the host keeps a handle to.
    pub fn shared_state<T: Send + Sync + 'static>(mut self, value: Arc<T>) -> Self {
        self.expect_new_state::<T>();
        self.states.insert(value);
        self
    }

    /// Provides a state that [`DispatcherBuilder::start`] sets up and [`Dispatcher::shutdown`]
    /// cleans up, the last first.
    pub fn managed_state<T: Send + Sync + 'static, Fut: Future<Output = ()> + Send + 'static>(
        mut self,
        set_up: impl Future<Output = Result<T, Error>> + Send + 'static,
        clean_up: impl FnOnce(Arc<T>) -> Fut + Send + 'static,
    ) -> Self {
        self.expect_new_state::<T>();
        self.set_ups.push(SetUp::new(set_up, clean_up));
        self
    }

    /// Hands over the dispatcher once it exists. It is for when other code builds it, as `skills-cli`
    /// does, and the program wants to [update](Dispatcher::update) it later.
    pub fn on_start(mut self, take: impl FnOnce(&Dispatcher) + Send + 'static) -> Self {
        self.on_start.push(Box::new(take));
        self
    }

    /// How long to wait for a skill that sets no `timeout` of its own: 60 seconds unless this is
    /// called, and for a `background` skill at least an hour. `None` lifts the limit.
    pub fn timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.defaults.timeout = timeout.into();
        self
    }

    /// How often one agent may call a skill for one user, where the skill sets no `rate`.
    pub fn rate(mut self, calls: u32, per: Duration) -> Self {
        let per_ms = per.as_millis().try_into().unwrap_or(u64::MAX);
        let calls = self.above_zero("rate", if per_ms == 0 { 0 } else { calls });
        self.defaults.rate = calls.map(|calls| Rate { calls, per_ms });
        self
    }

    /// How many calls to one skill run at once, where the skill sets no `concurrency`.
    pub fn concurrency(mut self, calls: u32) -> Self {
        self.defaults.concurrency = self.above_zero("concurrency", calls);
        self
    }

    /// How many calls run at once, to all skills together.
    pub fn total_concurrency(mut self, calls: u32) -> Self {
        if let Some(cap) = self.above_zero("total_concurrency", calls) {
            self.gates.cap_all(cap);
        }
        self
    }

    /// For how long a result is used again, where a read-only skill sets no `cache` and is not `repeatable`.
    pub fn cache(mut self, lifetime: Duration) -> Self {
        self.defaults.cache = Some(lifetime);
        self
    }

    /// How many characters of a result the model gets at first, where the skill sets no
    /// `max_output`: 2,000 unless this is called. `None` lifts the limit.
    pub fn max_output(mut self, chars: impl Into<Option<u32>>) -> Self {
        let chars = chars.into().and_then(|chars| self.above_zero("max_output", chars));
        self.defaults.max_output = Some(chars.map_or(Limit::None, |chars| Limit::Of(chars.get() as usize)));
        self
    }

    /// Writes what the model gets in place of a result that is over its budget. `read_more` then
    /// gives the whole. If this fails, the result is cut as usual.
    pub fn summariser<Fut>(mut self, summarise: impl Fn(Oversized) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = Result<String, Error>> + Send + 'static,
    {
        self.summariser = Some(Box::new(move |result| Box::pin(summarise(result))));
        self
    }

    /// Lets [`Dispatcher::select`] rank by meaning as well as by words. If it fails, words alone decide.
    pub fn similarity(mut self, similarity: impl Similarity) -> Self {
        self.similarity = Some(Box::new(similarity));
        self
    }

    /// Whether there are `read_more`, `query_task_result` and `find_skills`, as by default. Without them, the rest
    /// of a long result is not kept, and a `background` skill is waited for.
    pub fn built_ins(mut self, built_ins: bool) -> Self {
        self.plan.has_built_ins = built_ins;
        self
    }

    /// Whether arguments with one possible meaning are repaired, as they are by default. Either
    /// way, `null` for an optional key means absent and `20.0` is an integer.
    pub fn repair(mut self, repair: bool) -> Self {
        self.repair = repair;
        self
    }

    /// Sets which skills and versions one agent gets. An agent without a policy gets every skill
    /// that admits it.
    pub fn agent(mut self, name: impl Into<String>, policy: AgentPolicy) -> Self {
        let name = name.into();
        if self.plan.policies.insert(name.clone(), policy).is_some() {
            let finding = Finding::error("policy", format!("the agent `{name}` is given two policies"));
            self.findings.push(finding.help("put all of its rules in one `AgentPolicy`"));
        }
        self
    }

    /// Decides on each call to a `confirm` skill, once its arguments are known to be valid. Without
    /// an approver, such calls are refused.
    pub fn approver<Fut>(mut self, approve: impl Fn(Approval) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = bool> + Send + 'static,
    {
        self.approver.decide = Some(approve::boxed(approve));
        self
    }

    /// How long to wait for the approver before the call is refused: 5 minutes unless this is
    /// called. `None` lifts the limit. The skill's own timeout starts afterwards.
    pub fn approval_timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.approver.timeout = timeout.into();
        self
    }

    /// Runs the host's code after a stage of every call. A panic or a timeout counts as an internal error.
    pub fn hook<Fut>(mut self, stage: Stage, hook: impl Fn(Checkpoint) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.hooks.add(stage, hook);
        self
    }

    /// Calls `alert`, once in a window, when a skill's calls in that window reach `at_least` and
    /// are over three times its usual number. It runs in the calling task, and refuses nothing.
    pub fn on_surge(
        mut self,
        window: Duration,
        at_least: u32,
        alert: impl Fn(Surge) + Send + Sync + 'static,
    ) -> Self {
        self.above_zero("the window of on_surge", u32::from(!window.is_zero()));
        self.surges = Some(Surges::new(window, at_least, alert));
        self
    }

    /// Adds a place that gets a record of every call.
    pub fn audit(mut self, sink: impl AuditSink) -> Self {
        self.sinks.push(Sink::new(sink));
        self
    }

    /// Whether calls are counted and timed through the `metrics` crate's recorder.
    #[cfg(feature = "metrics")]
    pub fn metrics(mut self, has_metrics: bool) -> Self {
        self.has_metrics = has_metrics;
        self
    }

    /// Where the rest of long results, tasks and rate limits are kept: by default in a [`MemoryStore`].
    pub fn store(mut self, store: impl Store) -> Self {
        self.store = Arc::new(store);
        self
    }

    /// Says who a caller is now, for a task of theirs that is to be resumed after a crash: with the
    /// scopes that they still have and their context, or `None` if they are gone.
    ///
    /// A context is never stored. So without this, a task is resumed with the scopes that it had,
    /// and only if its caller had no context.
    pub fn resume_as(mut self, current: impl Fn(&Caller) -> Option<Caller> + Send + Sync + 'static) -> Self {
        self.tasks.resume_as = Some(Box::new(current));
        self
    }

    /// Makes an [`Update`] before the first call. Its faults are those of [`DispatcherBuilder::build`].
    pub fn update(mut self, update: Update) -> Self {
        if let Err(report) = update.apply(&mut self.plan) {
            self.findings.extend_from_slice(report.findings());
        }
        self
    }

    /// # Errors
    /// When a skill takes a state that was not provided, a policy names a skill or version that is
    /// not there, or a state needs [`DispatcherBuilder::start`].
    pub fn build(mut self) -> Result<Dispatcher, Report> {
        if let Some(SetUp { name, .. }) = self.set_ups.first() {
            let finding = Finding::error("state", format!("the state `{name}` has to be set up"));
            self.findings.push(finding.help("call `.start().await` in place of `.build()`"));
        }
        let catalog = self.catalog()?;
        Ok(self.assemble(catalog, Activity::default()))
    }

    /// Builds the dispatcher, and sets up its managed state in order.
    ///
    /// # Errors
    /// Those of [`DispatcherBuilder::build`], before anything is set up. Or when a set-up fails,
    /// and then those before it are cleaned up.
    pub async fn start(mut self) -> Result<Dispatcher, Report> {
        let (catalog, set_ups) = (self.catalog()?, std::mem::take(&mut self.set_ups));
        let activity = Activity::default();
        let clean_ups = life_cycle::set_up(set_ups, &mut self.states, self.defaults.patience()).await?;
        *activity.clean_ups.lock() = clean_ups;
        Ok(self.assemble(catalog, activity))
    }

    fn has_state(&self, id: TypeId) -> bool {
        self.states.contains(id) || self.set_ups.iter().any(|set_up| set_up.id == id)
    }

    fn expect_new_state<T: 'static>(&mut self) {
        if self.has_state(TypeId::of::<T>()) {
            let finding =
                Finding::error("state", format!("the state `{}` is provided twice", type_name::<T>()));
            self.findings
                .push(finding.help("state is found by its type, so wrap one of them in a type of its own"));
        }
    }

    fn above_zero(&mut self, setting: &str, count: u32) -> Option<NonZero<u32>> {
        self.findings
            .extend((count == 0).then(|| Finding::error("limit", format!("{setting} must be above zero"))));
        NonZero::new(count)
    }

    fn catalog(&mut self) -> Result<Catalog, Report> {
        let (plan, mut findings) = (self.plan.clone(), std::mem::take(&mut self.findings));
        let catalog = Catalog::new(plan, |id| self.has_state(id), &mut findings);
        Report::new(findings).or(catalog)
    }

    fn assemble(self, catalog: Catalog, activity: Activity) -> Dispatcher {
        let lease = self.store.lease();
        let shared = Shared {
            catalog: super::Apart(RwLock::new(Arc::new(catalog))),
            changed: Mutex::default(),
            lists: Lists::default(),
            similarity: self.similarity,
            has_metrics: self.has_metrics,
            has_built_ins: self.plan.has_built_ins,
            guards_all: self.defaults.guard_all() || self.gates.caps_all() || lease.is_some(),
            is_durable: lease.is_some(),
            is_watched: !self.sinks.is_empty() || !self.hooks.is_empty(),
            digests: Digests::default(),
            cache: Cache::default(),
            loops: Loops::default(),
            tasks: self.tasks,
            states: self.states,
            repair: self.repair,
            defaults: self.defaults,
            approver: self.approver,
            hooks: self.hooks,
            sinks: self.sinks,
            summariser: self.summariser,
            store: self.store,
            gates: self.gates,
            surges: self.surges,
            activity,
        };
        let dispatcher = Dispatcher { shared: Arc::new(shared), pinned: None };
        if let Some(lease) = lease {
            tasks::tend(&dispatcher.shared, lease);
        }
        self.on_start.into_iter().for_each(|take| take(&dispatcher));
        dispatcher
    }
}
