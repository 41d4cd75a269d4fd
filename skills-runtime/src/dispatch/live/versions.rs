//! Which version of a skill a caller gets.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use semver::{Version, VersionReq};
use skills_core::Caller;

use super::policy::VersionRule;
use crate::manifest::default_version;
use crate::registry::Skill;

pub(super) struct Choice {
    usual: Arc<Skill>,
    canary: Option<(Arc<Skill>, f64)>,
}

impl Choice {
    /// The error ends a sentence about the skill.
    pub fn new(versions: &[Arc<Skill>], rule: &VersionRule) -> Result<Self, String> {
        let mut candidates = versions.to_vec();
        let mut canary = None;
        if let Some((version, share)) = &rule.canary {
            if !(0.0..=1.0).contains(share) {
                return Err(format!("has a canary share of {share}, which is not from 0 to 1"));
            }
            let wanted = Version::parse(version).ok();
            let at = (candidates.iter().position(|skill| Some(&skill.version) == wanted.as_ref()))
                .ok_or_else(|| format!("has no version `{version}` to be its canary"))?;
            canary = Some((candidates.remove(at), *share));
        }
        if let Some(pin) = &rule.pin {
            let requirement = VersionReq::parse(pin)
                .map_err(|error| format!("is pinned to `{pin}`, which is invalid: {error}"))?;
            candidates.retain(|skill| requirement.matches(&skill.version));
        }
        if candidates.is_empty() {
            let meeting = rule.pin.as_ref().map(|pin| format!(" that meets `{pin}`")).unwrap_or_default();
            return Err(format!(
                "has no version{meeting}{}",
                if canary.is_some() { " but its canary" } else { "" }
            ));
        }
        Ok(Self { usual: Arc::clone(newest_stable(&candidates)), canary })
    }

    pub fn for_caller(&self, caller: &Caller) -> &Arc<Skill> {
        match (&self.canary, caller.conversation_id()) {
            (Some((canary, share)), Some(conversation)) if place(&canary.name, conversation) < *share => {
                canary
            }
            _ => &self.usual,
        }
    }
}

pub(super) fn newest_stable(versions: &[Arc<Skill>]) -> &Arc<Skill> {
    default_version(versions, |skill| skill.version.pre.is_empty())
}

/// From 0 up to 1. The hasher has fixed keys, so every process of one build agrees.
fn place(skill: &str, conversation: &str) -> f64 {
    const PLACES: u32 = 1_000_000;
    let mut hasher = DefaultHasher::new();
    (skill, conversation).hash(&mut hasher);
    f64::from(u32::try_from(hasher.finish() % u64::from(PLACES)).unwrap_or_default()) / f64::from(PLACES)
}
