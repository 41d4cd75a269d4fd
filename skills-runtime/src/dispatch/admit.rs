//! Whether a caller has the scopes that a skill needs.

use skills_core::Caller;

use super::stop::{Reason, Stop};
use crate::registry::Skill;

#[inline]
pub(super) fn has_scopes(skill: &Skill, caller: &Caller) -> bool {
    skill.access.scopes.iter().all(|scope| caller.has_scope(scope))
}

/// This comes before the arguments are read, since their faults would describe the skill.
#[inline]
pub(super) fn admit(skill: &Skill, caller: &Caller) -> Result<(), Stop> {
    if has_scopes(skill, caller) { Ok(()) } else { Err(refusal(skill, caller)) }
}

#[cold]
fn refusal(skill: &Skill, caller: &Caller) -> Stop {
    let words = format!("`{}` needs {}, which you do not have", skill.name, lacking(skill, caller));
    Stop::refused(Reason::MissingScope, words, Some(false))
}

/// Such as "the scope `a`".
pub(super) fn lacking(skill: &Skill, caller: &Caller) -> String {
    let missing: Vec<_> =
        skill.access.scopes.iter().map(String::as_str).filter(|scope| !caller.has_scope(scope)).collect();
    format!("the {} `{}`", if missing.len() == 1 { "scope" } else { "scopes" }, missing.join("` and `"))
}
