//! Stage one: from a name to a skill.

use std::sync::Arc;

use super::stop::Stop;
use crate::Registry;
use crate::arguments::spelling;
use crate::manifest::default_version;
use crate::registry::Skill;

const MAX_SUGGESTIONS: usize = 3;

pub(super) struct Catalog {
    pub registry: Registry,
    by_name: foldhash::HashMap<String, Arc<Skill>>,
}

impl Catalog {
    pub fn new(registry: Registry) -> Self {
        let by_name = registry
            .versions()
            .map(newest_stable)
            .map(|skill| (skill.name.clone(), Arc::clone(skill)))
            .collect();
        Self { registry, by_name }
    }

    /// The version of each skill that a call gets, by name.
    pub fn offered(&self) -> impl Iterator<Item = &Arc<Skill>> {
        self.registry.versions().map(newest_stable)
    }

    #[inline]
    pub fn resolve(&self, name: &str) -> Result<&Arc<Skill>, Stop> {
        self.by_name.get(name).ok_or_else(|| {
            let near = spelling::near(name, self.registry.names());
            Stop::UnknownSkill(near.into_iter().take(MAX_SUGGESTIONS).map(Into::into).collect())
        })
    }
}

fn newest_stable(versions: &[Arc<Skill>]) -> &Arc<Skill> {
    default_version(versions, |skill| skill.version.pre.is_empty())
}
