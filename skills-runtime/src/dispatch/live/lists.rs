//! Tool lists, written once for all the callers that may use the same skills.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use skills_core::Caller;

use crate::manifest::BuiltIn;
use crate::registry::{Skill, prepare_all};
use crate::{Dialect, Dispatcher, Report, ToolList};

/// Sets of scopes can be as many as callers are, so the store starts over at this size.
const MAX_LISTS: usize = 64;

/// Whether skills were left out, the ids of the rest, and which of their scopes are held.
type Key = (Dialect, bool, Vec<u64>, Vec<bool>);

#[derive(Default)]
pub(crate) struct Lists(Mutex<HashMap<Key, ToolList>>);

impl Lists {
    pub fn get(
        &self,
        dispatcher: &Dispatcher,
        caller: &Caller,
        mut skills: Vec<Arc<Skill>>,
        is_partial: bool,
        dialect: Dialect,
    ) -> Result<ToolList, Report> {
        prepare_all(&skills);
        let held =
            skills.iter().flat_map(|skill| skill.revealing_scopes()).map(|scope| caller.has_scope(scope));
        let key = (dialect, is_partial, skills.iter().map(|skill| skill.id).collect(), held.collect());
        if let Some(list) = self.0.lock().get(&key) {
            return Ok(list.clone());
        }
        let has_budget = dispatcher.shared.defaults.has_budget();
        for kind in BuiltIn::ALL {
            let mut prepared = skills.iter().filter_map(|skill| skill.prepared().ok());
            if dispatcher.shared.has_built_ins
                && ((is_partial && kind == BuiltIn::FindSkills)
                    || prepared.any(|prepared| kind.follows(&prepared.spec, has_budget)))
            {
                skills.extend(dispatcher.find(caller, kind.name()));
            }
        }
        let list = ToolList::of(&dispatcher.tailored(&skills, caller)?, dialect, Vec::new());
        let list = list.report().clone().or(list)?;
        let mut lists = self.0.lock();
        if lists.len() == MAX_LISTS {
            lists.clear();
        }
        lists.insert(key, list.clone());
        Ok(list)
    }
}
