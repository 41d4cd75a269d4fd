//! Rate limits, for each skill, agent and user.

use skills_core::spec::Rate;

use crate::Reason;
use crate::dispatch::call::Request;
use crate::dispatch::stop::Stop;
use crate::registry::Skill;

pub(crate) async fn spend(request: Request<'_>, skill: &Skill, rate: Rate) -> Result<(), Stop> {
    let (caller, shared) = (request.caller, request.shared());
    // As JSON, so that no two callers can spell one key.
    let key = serde_json::json!([skill.name, caller.agent(), caller.user_id()]).to_string();
    let Some(wait) = shared.stored(|store| store.spend(&key, rate)).await? else { return Ok(()) };
    let seconds = wait.as_secs() + u64::from(wait.subsec_nanos() > 0);
    let words = format!("`{}` was called too often; the next call is allowed in {seconds} s", skill.name);
    Err(Stop::refused(Reason::RateLimited, words, Some(true)))
}
