//! Tool lists, written once for all the callers that may use the same skills.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use skills_core::Caller;

use super::resolve::Catalog;
use crate::{Dialect, Report, ToolList};

/// Sets of scopes can be as many as callers are, so the store starts over at this size.
const MAX_LISTS: usize = 64;

/// The skills, by their addresses, which the catalog keeps alive; and which of their scopes are held.
type Key = (Dialect, Vec<usize>, Vec<bool>);

#[derive(Default)]
pub(super) struct Lists(Mutex<HashMap<Key, ToolList>>);

impl Lists {
    pub fn get(&self, catalog: &Catalog, caller: &Caller, dialect: Dialect) -> Result<ToolList, Report> {
        let skills: Vec<_> = catalog.offered(caller).collect();
        let addresses = skills.iter().map(|skill| Arc::as_ptr(skill).addr()).collect();
        let key = (dialect, addresses, skills.iter().flat_map(|skill| skill.sight(caller)).collect());
        let lists = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(list) = lists().get(&key) {
            return Ok(list.clone());
        }
        let mut offers = catalog.registry.offers(skills.iter().copied())?;
        for (skill, offer) in skills.iter().zip(&mut offers) {
            skill.tailor(offer, caller).map_err(|finding| Report::new(vec![*finding]))?;
        }
        let list = ToolList::of(&offers, dialect, Vec::new());
        let list = list.report().clone().or(list)?;
        let mut lists = lists();
        if lists.len() == MAX_LISTS {
            lists.clear();
        }
        lists.insert(key, list.clone());
        Ok(list)
    }
}
