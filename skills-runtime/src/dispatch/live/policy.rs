//! What the host lets one agent use.

use std::collections::{BTreeMap, BTreeSet};

use crate::registry::{Body, Skill};

/// Which skills and versions one agent gets, for [`DispatcherBuilder::agent`](crate::DispatcherBuilder::agent).
///
/// A policy only narrows: a skill's own `scopes`, `agents` and `deny_agents` hold too. To the agent,
/// a skill that is ruled out does not exist.
///
/// ```
/// use skills_runtime::AgentPolicy;
///
/// let analyst = AgentPolicy::new().read_only().deny(["customer_get"]).pin("order_search", "^1.2");
/// let support = AgentPolicy::new().canary("order_search", "2.0.0-rc.1", 0.1);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AgentPolicy {
    allowed: Option<BTreeSet<String>>,
    denied: BTreeSet<String>,
    read_only: bool,
    pub(super) versions: BTreeMap<String, VersionRule>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct VersionRule {
    pub pin: Option<String>,
    /// A version and its share.
    pub canary: Option<(String, f64)>,
}

impl AgentPolicy {
    /// Rules nothing out.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only these skills, and those of earlier calls to this. An empty list allows none.
    pub fn allow(mut self, skills: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.allowed.get_or_insert_default().extend(skills.into_iter().map(Into::into));
        self
    }

    /// Never these skills, even if they are allowed.
    pub fn deny(mut self, skills: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.denied.extend(skills.into_iter().map(Into::into));
        self
    }

    /// Only skills that are `read_only`.
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    /// The newest version of a skill that meets a requirement, written as in Cargo: `^1.2` or `=1.2.3`.
    pub fn pin(mut self, skill: impl Into<String>, requirement: impl Into<String>) -> Self {
        self.versions.entry(skill.into()).or_default().pin = Some(requirement.into());
        self
    }

    /// Gives one version of a skill to a share of conversations, from 0 to 1.
    ///
    /// A conversation keeps its version, and raising the share only adds conversations. The rest,
    /// and callers with no conversation id, get the version that they would get without this one.
    pub fn canary(mut self, skill: impl Into<String>, version: impl Into<String>, share: f64) -> Self {
        self.versions.entry(skill.into()).or_default().canary = Some((version.into(), share));
        self
    }

    pub(super) fn narrow(&mut self, other: Self) {
        self.allowed = match (self.allowed.take(), other.allowed) {
            (Some(own), Some(others)) => Some(&own & &others),
            (own, others) => own.or(others),
        };
        self.denied.extend(other.denied);
        self.read_only |= other.read_only;
        for (skill, VersionRule { pin, canary }) in other.versions {
            let own = self.versions.entry(skill).or_default();
            *own = VersionRule { pin: pin.or(own.pin.take()), canary: canary.or(own.canary.take()) };
        }
    }

    pub(super) fn permits(&self, skill: &Skill) -> bool {
        matches!(skill.body, Body::BuiltIn(_))
            || self.allowed.as_ref().is_none_or(|allowed| allowed.contains(&skill.name))
                && !self.denied.contains(&skill.name)
                && (skill.effects.read_only || !self.read_only)
    }

    /// Every skill that it names.
    pub(super) fn names(&self) -> BTreeSet<&String> {
        self.allowed.iter().flatten().chain(&self.denied).chain(self.versions.keys()).collect()
    }
}
