//! Asking the host before a `confirm` skill runs.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use skills_core::__private::tape::Node;
use skills_core::Caller;

use super::call::Request;
use super::read::Notes;
use super::stop::{Reason, Stop};
use super::wait::{Interrupted, catching};
use crate::arguments::HIDDEN;
use crate::registry::{Prepared, Skill};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// A call that waits for [the approver](crate::DispatcherBuilder::approver).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Approval {
    /// Who made it.
    pub caller: Caller,
    /// The skill's name.
    pub skill: String,
    /// The version that will run.
    pub version: semver::Version,
    /// The object that the skill will get: repaired, and with injected values and the parameters'
    /// defaults. The value of a `secret` parameter is masked.
    pub arguments: Value,
}

pub(super) type Decide = Arc<dyn Fn(Approval) -> Pin<Box<dyn Future<Output = bool> + Send>> + Send + Sync>;

pub(super) fn boxed<Fut>(approve: impl Fn(Approval) -> Fut + Send + Sync + 'static) -> Decide
where
    Fut: Future<Output = bool> + Send + 'static,
{
    Arc::new(move |approval| Box::pin(approve(approval)))
}

pub(super) struct Approver {
    pub decide: Option<Decide>,
    pub timeout: Option<Duration>,
}

impl Default for Approver {
    fn default() -> Self {
        Self { decide: None, timeout: Some(DEFAULT_TIMEOUT) }
    }
}

impl Approver {
    /// The host's approver wins over a front end's.
    fn decider<'a>(&'a self, request: Request<'a>) -> Option<&'a Decide> {
        self.decide.as_ref().or(request.options.approver.as_ref())
    }

    /// Stops a call whose approval the front end will fetch in a round of its own.
    pub fn defer(&self, request: Request<'_>, skill: &Skill, notes: &Notes) -> Result<(), Stop> {
        if skill.access.confirm && request.options.defers_approval && self.decider(request).is_none() {
            return Err(Stop::AwaitingApproval(Box::new(approval(request, skill, notes))));
        }
        Ok(())
    }

    pub async fn ask(&self, request: Request<'_>, skill: &Skill, notes: &Notes) -> Result<(), Stop> {
        let refused = |why: &str, retryable| {
            let words = format!("`{}` needs approval, and {why}", skill.name);
            Err(Stop::refused(Reason::NotApproved, words, Some(retryable)))
        };
        let Some(decide) = self.decider(request) else {
            return refused("nobody here can give it", false);
        };
        let approval = approval(request, skill, notes);
        match request.wait(self.timeout).bounded(catching(async { decide(approval).await })).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => refused("it was declined", false),
            Ok(Err(panic)) => Err(Stop::Broken(format!("the approver {panic}").into())),
            Err(Interrupted::TimedOut(_)) => refused("none came in time", true),
            Err(Interrupted::Cancelled) => Err(Stop::Cancelled { has_started: false }),
        }
    }
}

fn approval(request: Request<'_>, skill: &Skill, notes: &Notes) -> Approval {
    Approval {
        caller: request.caller.clone(),
        skill: skill.name.clone(),
        version: skill.version.clone(),
        arguments: notes.arguments.as_deref().cloned().unwrap_or_default(),
    }
}

/// Valid arguments as the host sees them.
pub(super) fn shown(skill: &Skill, prepared: &Prepared, arguments: Node<'_>) -> Result<Value, Stop> {
    let mut shown = skill.body.filled_in(arguments);
    for param in skill.descriptor().into_iter().flat_map(|descriptor| descriptor.params) {
        if let Some(default) = param.keys().default.filter(|_| param.is_left_out(arguments)) {
            shown[param.name] = default().map_err(|error| Stop::Broken(error.into()))?;
        }
    }
    for name in &prepared.secrets {
        if let Some(value) = shown.get_mut(name) {
            *value = HIDDEN.into();
        }
    }
    Ok(shown)
}
