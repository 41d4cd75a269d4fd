//! Who may read a result that was kept.

use std::sync::Arc;

use skills_core::Caller;

use crate::dispatch::{Shared, admit};
use crate::registry::Skill;
use crate::store::Claim;

pub(crate) fn claim(caller: &Caller, skill: &Skill) -> Claim {
    let scopes = skill.access.scopes.iter().map(String::as_str).chain(skill.revealing_scopes());
    Claim {
        agent: caller.agent().into(),
        user: caller.user_id().map(Into::into),
        skill: skill.name.clone(),
        version: skill.version.clone(),
        scopes: scopes.filter(|scope| caller.has_scope(scope)).map(Into::into).collect(),
        hidden: skill.hidden_paths(caller).map(Into::into).collect(),
    }
}

/// The skill whose rules now hold, if they would give this caller the same result again.
pub(in crate::dispatch) fn honoured(shared: &Shared, caller: &Caller, claim: &Claim) -> Option<Arc<Skill>> {
    let skill = Arc::clone(shared.catalog.read().successor(caller, &claim.skill, &claim.version)?);
    let is_theirs = claim.agent == caller.agent()
        && claim.user.as_deref() == caller.user_id()
        && claim.scopes.iter().all(|scope| caller.has_scope(scope))
        && admit::has_scopes(&skill, caller)
        && skill.hidden_paths(caller).all(|path| claim.hidden.iter().any(|hidden| hidden == path));
    is_theirs.then_some(skill)
}
