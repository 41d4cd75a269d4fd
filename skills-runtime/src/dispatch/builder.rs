//! Putting a dispatcher together.

use std::any::type_name;
use std::sync::Arc;
use std::time::Duration;

use skills_core::__private::{ParamType, States};

use super::resolve::Catalog;
use super::{Dispatcher, Shared};
use crate::{Finding, Registry, Report};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// The settings of a [`Dispatcher`], from [`Dispatcher::builder`].
#[must_use]
pub struct DispatcherBuilder {
    registry: Registry,
    states: States,
    timeout: Option<Duration>,
    repair: bool,
    findings: Vec<Finding>,
}

impl DispatcherBuilder {
    pub(super) fn new(registry: Registry) -> Self {
        Self {
            registry,
            states: States::default(),
            timeout: Some(DEFAULT_TIMEOUT),
            repair: true,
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

    /// # Errors
    /// When a skill takes a state that was not provided.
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
        let Self { registry, states, timeout, repair, findings } = self;
        let shared = Shared {
            catalog: Catalog::new(registry),
            states,
            timeout,
            repair,
            lists: super::Lists::default(),
        };
        Report::new(findings).or(Dispatcher(Arc::new(shared)))
    }
}
