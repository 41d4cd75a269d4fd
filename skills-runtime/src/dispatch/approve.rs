//! Asking the host before a `confirm` skill runs.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use skills_core::__private::Output;
use skills_core::__private::tape::Node;
use skills_core::{Caller, Error};

use super::run;
use super::stop::Stop;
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

type Decision = Pin<Box<dyn Future<Output = bool> + Send>>;

pub(super) struct Approver {
    pub decide: Option<Arc<dyn Fn(Approval) -> Decision + Send + Sync>>,
    pub timeout: Option<Duration>,
}

impl Default for Approver {
    fn default() -> Self {
        Self { decide: None, timeout: Some(DEFAULT_TIMEOUT) }
    }
}

impl Approver {
    pub async fn ask(&self, skill: &Skill, caller: &Caller, arguments: Box<Value>) -> Result<(), Stop> {
        let refused = |why: &str, retryable| Stop::Refused {
            reason: format!("`{}` needs approval, and {why}", skill.name),
            retryable: Some(retryable),
        };
        let Some(decide) = self.decide.clone() else { return Err(refused("nobody here can give it", false)) };
        let approval = Approval {
            caller: caller.clone(),
            skill: skill.name.clone(),
            version: skill.version.clone(),
            arguments: *arguments,
        };
        let decision = async move {
            if decide(approval).await { Ok(Output::Nothing) } else { Err(Error::rejected("declined")) }
        };
        match run::consult(Box::pin(decision), self.timeout).await {
            Ok(_) => Ok(()),
            Err(Stop::TimedOut(_)) => Err(refused("none came in time", true)),
            Err(Stop::Crashed(cause)) => Err(Stop::Broken(format!("the approver {cause}").into())),
            Err(_) => Err(refused("it was declined", false)),
        }
    }
}

/// Valid arguments as the approver sees them.
pub(super) fn shown(skill: &Skill, prepared: &Prepared, arguments: Node<'_>) -> Result<Value, Stop> {
    let mut shown = arguments.to_value();
    for param in skill.descriptor().into_iter().flat_map(|descriptor| descriptor.params) {
        if let Some(default) = param.default.filter(|_| param.is_left_out(arguments)) {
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
