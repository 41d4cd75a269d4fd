//! Stage one: from a name to the skill that it means for this agent.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use skills_core::Caller;

use super::stop::Stop;
use super::versions::{Choice, newest_stable};
use super::{AgentPolicy, admit};
use crate::arguments::spelling;
use crate::registry::Skill;
use crate::{Finding, Registry};

const MAX_SUGGESTIONS: usize = 3;

pub(super) struct Catalog {
    pub registry: Registry,
    by_name: HashMap<String, Arc<Skill>>,
    agents: HashMap<String, Agent>,
}

struct Agent {
    policy: AgentPolicy,
    /// By name, for the skills that are pinned or have a canary.
    choices: HashMap<String, Choice>,
}

impl Catalog {
    pub fn new(
        registry: Registry,
        policies: BTreeMap<String, AgentPolicy>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let by_name = registry
            .versions()
            .map(newest_stable)
            .map(|skill| (skill.name.clone(), Arc::clone(skill)))
            .collect();
        let agents = (policies.into_iter())
            .map(|(name, policy)| (name.clone(), Agent::new(&name, policy, &registry, findings)))
            .collect();
        Self { registry, by_name, agents }
    }

    /// The skills that a caller may use, by name.
    pub fn offered(&self, caller: &Caller) -> impl Iterator<Item = &Arc<Skill>> {
        (self.registry.names().filter_map(|name| self.find(caller, name)))
            .filter(|skill| admit::has_scopes(skill, caller))
    }

    /// `None` also for a skill that is denied to the agent, which must not learn that it exists.
    #[inline]
    pub fn find(&self, caller: &Caller, name: &str) -> Option<&Arc<Skill>> {
        let mut skill = self.by_name.get(name)?;
        if let Some(agent) = self.agents.get(caller.agent()) {
            skill = agent.choices.get(name).map_or(skill, |choice| choice.for_caller(caller));
            if !agent.policy.permits(skill) {
                return None;
            }
        }
        skill.access.admits(caller.agent()).then_some(skill)
    }

    #[inline]
    pub fn resolve(&self, caller: &Caller, name: &str) -> Result<&Arc<Skill>, Stop> {
        self.find(caller, name).ok_or_else(|| self.unknown(caller, name))
    }

    #[cold]
    fn unknown(&self, caller: &Caller, name: &str) -> Stop {
        let near = spelling::near(name, self.offered(caller).map(|skill| skill.name.as_str()));
        Stop::UnknownSkill(near.into_iter().take(MAX_SUGGESTIONS).map(Into::into).collect())
    }
}

impl Agent {
    /// A name that matches nothing is an error, so that a renamed skill cannot escape a denial.
    fn new(agent: &str, policy: AgentPolicy, registry: &Registry, findings: &mut Vec<Finding>) -> Self {
        let mut choices = HashMap::default();
        for name in policy.names() {
            let versions = registry.versions_of(name);
            if versions.is_empty() {
                findings.push(
                    registry.unknown(name, &format!("the policy of `{agent}` names the unknown skill")),
                );
            } else if let Some(rule) = policy.versions.get(name) {
                match Choice::new(versions, rule) {
                    Ok(choice) => drop(choices.insert(name.clone(), choice)),
                    Err(fault) => {
                        let held: Vec<_> = versions.iter().map(|skill| skill.version.to_string()).collect();
                        let finding =
                            Finding::error("policy", format!("for the agent `{agent}`, `{name}` {fault}"));
                        findings.push(finding.help(format!("its versions are {}", held.join(", "))));
                    }
                }
            }
        }
        Self { policy, choices }
    }
}
