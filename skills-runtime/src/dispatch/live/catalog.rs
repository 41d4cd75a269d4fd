//! One state of a dispatcher's skills and policies. It never changes: an update makes another.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::{HashMap, HashMapExt};
use semver::Version;
use skills_core::__private::ParamType;
use skills_core::Caller;

use super::policy::VersionRule;
use super::versions::{Choice, newest_stable};
use super::{AgentPolicy, Update};
use crate::dispatch::admit;
use crate::manifest::BuiltIn;
use crate::registry::Skill;
use crate::{Finding, Registry, Report, Revision, Selector};

static BUILT_INS: LazyLock<[Arc<Skill>; BuiltIn::ALL.len()]> =
    LazyLock::new(|| BuiltIn::ALL.map(|kind| Arc::new(Skill::built_in(kind))));

/// What the host asked for.
#[derive(Clone)]
pub(crate) struct Plan {
    pub registry: Registry,
    pub policies: BTreeMap<String, AgentPolicy>,
    pub disabled: BTreeSet<String>,
    pub revisions: BTreeMap<String, Revision>,
    /// Those of mounted skills.
    pub prefixes: BTreeSet<String>,
    /// The skills that another service has now. It may change them, so no rule about one is an error.
    pub mounted: BTreeSet<String>,
    pub layers: BTreeMap<String, Update>,
    pub has_built_ins: bool,
}

pub(crate) struct Catalog {
    pub base: Plan,
    /// With its layers laid on.
    pub plan: Plan,
    /// With the revisions.
    pub registry: Registry,
    /// Without those that are disabled, and with the built-in ones.
    by_name: HashMap<String, Arc<Skill>>,
    agents: HashMap<String, Agent>,
    pub(super) selector: OnceLock<Arc<Selector>>,
}

pub(super) struct Agent {
    policy: AgentPolicy,
    /// By name, for the skills that are pinned or have a canary.
    choices: HashMap<String, Choice>,
}

impl Plan {
    pub fn new(registry: Registry) -> Self {
        let (policies, disabled, revisions, prefixes, mounted, layers) = Default::default();
        Self { registry, policies, disabled, revisions, prefixes, mounted, layers, has_built_ins: true }
    }

    /// With its layers laid on, in the order of their names.
    pub fn flattened(&self) -> Result<Self, Report> {
        let mut plan = self.clone();
        while !plan.layers.is_empty() {
            std::mem::take(&mut plan.layers).into_values().try_for_each(|layer| layer.apply(&mut plan))?;
        }
        for (name, revision) in plan.revisions.iter_mut().filter(|(name, _)| plan.mounted.contains(*name)) {
            let specs = plan.registry.versions_of(name).iter().filter_map(|skill| skill.prepared().ok());
            specs.for_each(|prepared| revision.fit_to(&prepared.spec));
        }
        Ok(plan)
    }

    pub fn is_mounted(&self, name: &str) -> bool {
        self.prefixes.iter().any(|prefix| name.starts_with(prefix))
    }
}

impl Catalog {
    pub fn new(
        base: Plan,
        has_state: impl Fn(std::any::TypeId) -> bool,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let plan = base.flattened().unwrap_or_else(|report| {
            findings.extend_from_slice(report.findings());
            Plan::new(Registry::new())
        });
        let registry = plan.registry.revised(&plan.revisions, findings);
        for skill in registry.skills() {
            for param in skill.descriptor().map_or(&[][..], |descriptor| descriptor.params) {
                if let ParamType::State { id, name } = *param.ty
                    && !has_state(id())
                {
                    let message = format!("it takes the state `{}`, which nobody provided", name());
                    let help = "call `.state(value)` on the builder, or `.shared_state(arc)` for an `Arc`";
                    findings.push(skill.error("state", message).help(help));
                }
            }
        }
        let built_ins = if plan.has_built_ins { &BUILT_INS[..] } else { &[] };
        for twin in built_ins.iter().filter_map(|built_in| registry.versions_of(&built_in.name).first()) {
            let finding = twin.error("name", "a built-in skill has this name".into());
            findings.push(finding.help("rename it, or call `.built_ins(false)` on the builder"));
        }
        let mut by_name = HashMap::with_capacity(registry.skills().len() + built_ins.len());
        by_name.extend(
            (registry.versions().map(newest_stable))
                .filter(|skill| !plan.disabled.contains(&skill.name))
                .chain(built_ins)
                .map(|skill| (skill.name.clone(), Arc::clone(skill))),
        );
        let agents = (plan.policies.iter())
            .map(|(name, policy)| {
                (name.clone(), Agent::new(name, policy.clone(), &plan, &registry, findings))
            })
            .collect();
        Self { base, plan, registry, by_name, agents, selector: OnceLock::new() }
    }

    /// The version that this caller gets, if its agent may use that.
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

    /// The definition whose rules now hold for a version that was resolved earlier, if the agent may use it.
    /// A caller that has lost the name, through a newer version, has lost the older ones too.
    pub fn successor(&self, caller: &Caller, name: &str, version: &Version) -> Option<&Arc<Skill>> {
        let current = self.find(caller, name)?;
        match self.registry.versions_of(name).iter().find(|skill| skill.version == *version) {
            Some(same) if admit::has_scopes(current, caller) => self.permits(caller, same).then_some(same),
            _ => Some(current),
        }
    }

    /// What an earlier definition now means: itself, its successor if that restricts this caller
    /// more, or nothing.
    pub fn standing<'a>(&'a self, caller: &Caller, earlier: &'a Arc<Skill>) -> Option<&'a Arc<Skill>> {
        let now = self.successor(caller, &earlier.name, &earlier.version)?;
        if now.restricts_more(earlier, caller) {
            Some(now)
        } else {
            self.permits(caller, earlier).then_some(earlier)
        }
    }

    fn permits(&self, caller: &Caller, skill: &Skill) -> bool {
        skill.access.admits(caller.agent())
            && self.agents.get(caller.agent()).is_none_or(|agent| agent.policy.permits(skill))
    }
}

impl Agent {
    /// A name that matches nothing is an error, so that a renamed skill cannot escape a denial.
    pub fn new(
        agent: &str,
        policy: AgentPolicy,
        plan: &Plan,
        registry: &Registry,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let (mut choices, mut unmet) = (HashMap::default(), Vec::new());
        for name in policy.names() {
            let versions = registry.versions_of(name);
            if versions.is_empty() {
                let opening = format!("the policy of `{agent}` names the unknown skill");
                findings.extend((!plan.is_mounted(name)).then(|| registry.unknown(name, &opening)));
            } else if let Some(rule) = policy.versions.get(name) {
                match Choice::new(versions, rule) {
                    Ok(choice) => drop(choices.insert(name.clone(), choice)),
                    Err(fault) if plan.mounted.contains(name) => {
                        tracing::warn!("for the agent `{agent}`, the mounted skill `{name}` {fault}");
                        match Choice::new(versions, &VersionRule { canary: None, ..rule.clone() }) {
                            Ok(choice) => drop(choices.insert(name.clone(), choice)),
                            Err(_) => unmet.push(name.clone()),
                        }
                    }
                    Err(fault) => {
                        let held: Vec<_> = versions.iter().map(|skill| skill.version.to_string()).collect();
                        let finding =
                            Finding::error("policy", format!("for the agent `{agent}`, `{name}` {fault}"));
                        findings.push(finding.help(format!("its versions are {}", held.join(", "))));
                    }
                }
            }
        }
        Self { policy: policy.deny(unmet), choices }
    }
}
