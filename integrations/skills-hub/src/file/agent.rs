//! `[agents.NAME]`.

use data_encoding::HEXLOWER_PERMISSIVE;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use skills_runtime::{AgentPolicy, Caller, Update};
use toml::Spanned;

use super::{Fault, Source, Text};
use crate::agents::{Roster, TokenDigest, digest};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Agent {
    token_env: Option<Text>,
    token_sha256: Option<Text>,
    user: Option<String>,
    scopes: Vec<String>,
    context: IndexMap<String, Value>,
    allow: Option<Spanned<Vec<Text>>>,
    deny: Vec<Text>,
    read_only: bool,
    pins: IndexMap<Text, String>,
    canaries: IndexMap<Text, Canary>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Canary {
    version: String,
    share: f64,
}

impl Agent {
    /// A step for each line, so that a fault has that line.
    pub fn policy_added_to(&self, update: Update, agent: &str, source: &mut Source<'_>) -> Update {
        let (all, mut steps) = (AgentPolicy::new, Vec::new());
        if let Some(allowed) = &self.allow {
            let names = allowed.get_ref().iter().inspect(|name| _ = source.mention(name));
            let policy = all().allow(names.map(Text::get_ref));
            steps.push((source.location(allowed), policy));
        }
        steps.extend(self.deny.iter().map(|name| (source.mention(name), all().deny([name.get_ref()]))));
        steps.extend(
            self.pins.iter().map(|(name, pin)| (source.mention(name), all().pin(name.get_ref(), pin))),
        );
        for (name, Canary { version, share }) in &self.canaries {
            let pinned =
                self.pins.get(name).into_iter().fold(all(), |policy, pin| policy.pin(name.get_ref(), pin));
            steps.push((source.mention(name), pinned.canary(name.get_ref(), version, *share)));
        }
        let update = if self.read_only { update.narrow(agent, all().read_only()) } else { update };
        steps.into_iter().fold(update, |update, (location, policy)| {
            update.at(location, Update::new().narrow(agent, policy))
        })
    }

    /// With both kinds of token, either is taken, so that one can be changed without a gap.
    pub fn enrol(self, name: &Text, roster: &mut Roster, source: &mut Source<'_>) -> Result<(), Fault> {
        let mut tokens = Vec::new();
        if let Some(variable) = &self.token_env {
            tokens.push((
                variable,
                digest(&source.secret(variable.get_ref()).map_err(|cause| Fault::at(variable, cause))?),
            ));
        }
        if let Some(hex) = &self.token_sha256 {
            let bytes = HEXLOWER_PERMISSIVE.decode(hex.get_ref().trim().as_bytes()).ok();
            let digest = bytes.and_then(|bytes| TokenDigest::try_from(bytes).ok());
            tokens.push((
                hex,
                digest.ok_or_else(|| Fault::at(hex, "this must be the token's SHA-256, as 64 hex digits"))?,
            ));
        }
        for (place, token) in tokens {
            if let Some(other) =
                roster.tokens.insert(token, name.get_ref().clone()).filter(|other| other != name.get_ref())
            {
                return Err(Fault::at(place, format!("the agent `{other}` has the same token")));
            }
        }
        let caller =
            self.user.into_iter().fold(Caller::new(name.get_ref()).scopes(self.scopes), Caller::user);
        let caller = self.context.into_iter().fold(caller, |caller, (key, value)| caller.context(key, value));
        roster.callers.insert(name.get_ref().clone(), caller);
        Ok(())
    }
}
