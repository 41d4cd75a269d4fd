//! Stage one: from a name to the skill that it means for this caller.
//!
//! Definitions come from the catalog that a view was made from, and permissions from the live one.

use std::sync::Arc;

use skills_core::Caller;

use super::stop::Stop;
use super::{Dispatcher, Reason, admit};
use crate::arguments::spelling;
use crate::registry::Skill;

const MAX_SUGGESTIONS: usize = 3;

impl Dispatcher {
    #[inline]
    pub(super) fn resolve(&self, caller: &Caller, name: &str) -> Result<Arc<Skill>, Stop> {
        self.find(caller, name).ok_or_else(|| self.unknown(caller, name))
    }

    /// `None` also for a skill that is denied to the agent, which must not learn that it exists.
    #[inline]
    pub(super) fn find(&self, caller: &Caller, name: &str) -> Option<Arc<Skill>> {
        let live = self.shared.catalog.read();
        match &self.pinned {
            None => live.find(caller, name).cloned(),
            Some(pinned) => live.standing(caller, pinned.find(caller, name)?).cloned(),
        }
    }

    /// The skills that a caller may use, by name, without the built-in ones.
    pub(super) fn offered(&self, caller: &Caller) -> Vec<Arc<Skill>> {
        let live = self.shared.live();
        let shown = self.pinned.as_ref().unwrap_or(&live);
        (shown.registry.names().filter_map(|name| shown.find(caller, name)))
            .filter_map(
                |skill| if Arc::ptr_eq(shown, &live) { Some(skill) } else { live.standing(caller, skill) },
            )
            .filter(|skill| admit::has_scopes(skill, caller))
            .cloned()
            .collect()
    }

    /// For a call that has waited since it was admitted.
    pub(super) fn still_permits(&self, caller: &Caller, skill: &Arc<Skill>) -> Result<(), Stop> {
        if self.shared.catalog.read().standing(caller, skill).is_some_and(|now| Arc::ptr_eq(now, skill)) {
            return Ok(());
        }
        let words = format!("`{}` was withdrawn or restricted while this call waited", skill.name);
        Err(Stop::refused(Reason::Denied, words, None))
    }

    #[cold]
    fn unknown(&self, caller: &Caller, name: &str) -> Stop {
        let offered = self.offered(caller);
        let near = spelling::near(name, offered.iter().map(|skill| skill.name.as_str()));
        Stop::UnknownSkill {
            near: near.into_iter().take(MAX_SUGGESTIONS).map(Into::into).collect(),
            is_denied: !self.shared.live().registry.versions_of(name).is_empty(),
        }
    }
}
