//! Putting a dispatcher together.

use std::any::type_name;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use skills_core::__private::{ParamType, States};

use super::approve::Approver;
use super::lists::Lists;
use super::resolve::Catalog;
use super::{AgentPolicy, Approval, Dispatcher, Shared};
use crate::{Finding, Registry, Report};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// The settings of a [`Dispatcher`], from [`Dispatcher::builder`].
#[must_use]
pub struct DispatcherBuilder {
    registry: Registry,
    states: States,
    timeout: Option<Duration>,
    repair: bool,
    policies: BTreeMap<String, AgentPolicy>,
    approver: Approver,
    findings: Vec<Finding>,
}

impl DispatcherBuilder {
    pub(super) fn new(registry: Registry) -> Self {
        Self {
            registry,
            states: States::default(),
            timeout: Some(DEFAULT_TIMEOUT),
            repair: true,
            policies: BTreeMap::new(),
            approver: Approver::default(),
            findings: Vec::new(),
        }
    }

    /// Provides what skills take as `State<T>`, and methods of `T` as `&self`.
    pub fn state<T: Send + Sync + 'static>(self, value: T) -> Self {
        self.shared_state(Arc::new(value))
    }

    /// Like [`DispatcherBuilder::state`], for a value that the host keeps a handle to.
    pub fn shared_state<T: Send + Sync + 'static>(mut self, value: Arc<T>) -> Self {
        if !self.states.insert(value) {
            let finding =
                Finding::error("state", format!("the state `{}` is provided twice", type_name::<T>()));
            self.findings
                .push(finding.help("state is found by its type, so wrap one of them in a type of its own"));
        }
        self
    }

    /// How long to wait for a skill that sets no `timeout` of its own: 60 seconds unless this is
    /// called. `None` lifts the limit.
    pub fn timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.timeout = timeout.into();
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
        if self.policies.insert(name.clone(), policy).is_some() {
            let finding = Finding::error("policy", format!("the agent `{name}` is given two policies"));
            self.findings.push(finding.help("put all of its rules in one `AgentPolicy`"));
        }
        self
    }

    /// Decides on each call to a `confirm` skill, once its arguments are known to be valid. Without
    /// an approver, such calls are refused.
    pub fn approver<F, Fut>(mut self, approve: F) -> Self
    where
        F: Fn(Approval) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = bool> + Send + 'static,
    {
        self.approver.decide = Some(Arc::new(move |approval| Box::pin(approve(approval))));
        self
    }

    /// How long to wait for the approver before the call is refused: 5 minutes unless this is
    /// called. `None` lifts the limit. The skill's own timeout starts afterwards.
    pub fn approval_timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.approver.timeout = timeout.into();
        self
    }

    /// # Errors
    /// When a skill takes a state that was not provided, or a policy names a skill or version that
    /// is not there.
    pub fn build(mut self) -> Result<Dispatcher, Report> {
        for skill in self.registry.skills() {
            for param in skill.descriptor().map_or(&[][..], |descriptor| descriptor.params) {
                if let ParamType::State { id, name } = param.ty
                    && !self.states.contains(id())
                {
                    let finding = skill
                        .error("state", format!("it takes the state `{}`, which nobody provided", name()));
                    self.findings.push(
                        finding.help(
                            "call `.state(value)` on the builder, or `.shared_state(arc)` for an `Arc`",
                        ),
                    );
                }
            }
        }
        let Self { registry, states, timeout, repair, policies, approver, mut findings } = self;
        let shared = Shared {
            catalog: Catalog::new(registry, policies, &mut findings),
            states,
            timeout,
            repair,
            approver,
            lists: Lists::default(),
        };
        Report::new(findings).or(Dispatcher(Arc::new(shared)))
    }
}
