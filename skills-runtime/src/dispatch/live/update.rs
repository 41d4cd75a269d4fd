//! Changing a dispatcher while it serves.

use std::sync::Arc;

use skills_core::spec::Location;
use tokio::sync::watch;

use super::catalog::Agent;
use super::{AgentPolicy, Catalog, Plan};
use crate::manifest::BuiltIn;
use crate::{Dispatcher, Finding, Registry, Report, Revision};

/// Changes for [`Dispatcher::update`], which makes all of them, in order, or none.
///
/// ```
/// use skills_runtime::spec::SkillSpec;
/// use skills_runtime::{Caller, Dispatcher, DynamicSkill, Registry, Update, serde_json::json};
///
/// let dispatcher = Dispatcher::builder(Registry::new()).build()?;
/// let spec = SkillSpec::new("sale", "Say what is on sale today.", json!({ "type": "object" }));
/// let sale = Registry::new().with(DynamicSkill::new(spec, |_, _| async { Ok("teapots") }))?;
///
/// dispatcher.update(Update::new().add_skills(sale))?;
/// assert_eq!(dispatcher.call_blocking(&Caller::new("shop"), "sale", "{}").text(), "teapots");
/// dispatcher.update(Update::new().disable("sale"))?;
/// assert!(dispatcher.call_blocking(&Caller::new("shop"), "sale", "{}").is_error());
/// # Ok::<(), skills_runtime::Report>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Update(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    Add(Registry),
    Replace(Registry),
    Remove(String),
    Switch(String, bool),
    Revise(String, Box<Revision>),
    Agent(String, AgentPolicy),
    Narrow(String, AgentPolicy),
    Mount(String, Registry),
    Layer(String, Update),
    At(Location, Update),
}

impl Update {
    /// No changes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds skills, or further versions of skills.
    pub fn add_skills(self, skills: Registry) -> Self {
        self.then(Step::Add(skills))
    }

    /// Puts these skills in the place of every version that has one of their names. One that was
    /// disabled or revised stays so.
    pub fn replace(self, skills: Registry) -> Self {
        self.then(Step::Replace(skills))
    }

    /// Takes every version of a skill away.
    pub fn remove(self, skill: impl Into<String>) -> Self {
        self.then(Step::Remove(skill.into()))
    }

    /// Hides a skill from everyone, until it is enabled again.
    pub fn disable(self, skill: impl Into<String>) -> Self {
        self.then(Step::Switch(skill.into(), false))
    }

    /// Undoes [`Update::disable`].
    pub fn enable(self, skill: impl Into<String>) -> Self {
        self.then(Step::Switch(skill.into(), true))
    }

    /// Gives every version of a skill other words or limits, in place of any earlier revision.
    pub fn revise(self, skill: impl Into<String>, revision: Revision) -> Self {
        self.then(Step::Revise(skill.into(), revision.into()))
    }

    /// Sets an agent's policy, in place of the one that it had.
    pub fn agent(self, name: impl Into<String>, policy: AgentPolicy) -> Self {
        self.then(Step::Agent(name.into(), policy))
    }

    /// Adds to an agent's policy: a skill must pass both, and these pins and canaries win.
    pub fn narrow(self, name: impl Into<String>, policy: AgentPolicy) -> Self {
        self.then(Step::Narrow(name.into(), policy))
    }

    /// Adds another service's skills, whose names start with `prefix`. One whose name is taken is left
    /// out. Since such skills come and go, policies and revisions may name one that is not there.
    pub fn mount(self, prefix: impl Into<String>, skills: Registry) -> Self {
        self.then(Step::Mount(prefix.into(), skills))
    }

    /// Lays `changes` over everything else, in place of the last layer of this name. It is for a
    /// source that is read whole, such as a file: what the new layer leaves out is undone.
    pub fn layer(self, name: impl Into<String>, changes: Self) -> Self {
        self.then(Step::Layer(name.into(), changes))
    }

    /// These changes, and then those.
    pub fn and(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    /// Makes `changes`, and reports their faults at this line of the file that asks for them.
    pub fn at(self, location: Location, changes: Self) -> Self {
        self.then(Step::At(location, changes))
    }

    pub(in crate::dispatch) fn apply(self, plan: &mut Plan) -> Result<(), Report> {
        self.0.into_iter().try_for_each(|step| step.apply(plan))
    }

    fn then(mut self, step: Step) -> Self {
        self.0.push(step);
        self
    }
}

impl Step {
    fn apply(self, plan: &mut Plan) -> Result<(), Report> {
        let held = |name: &str| match plan.registry.versions_of(name) {
            [] => Err(Report::from(plan.registry.unknown(name, "there is no skill"))),
            _ => Ok(()),
        };
        let known = |name: &str| {
            held(name).or_else(|report| {
                let layered = plan.flattened()?;
                let is_known = layered.is_mounted(name) || !layered.registry.versions_of(name).is_empty();
                if is_known { Ok(()) } else { Err(report) }
            })
        };
        match self {
            Self::Add(skills) => plan.registry = plan.registry.clone().merge(sound(skills)?)?,
            Self::Replace(skills) => {
                skills.names().try_for_each(held)?;
                plan.registry.retain(|name| skills.versions_of(name).is_empty());
                Self::Add(skills).apply(plan)?;
            }
            Self::Remove(name) => {
                held(&name)?;
                plan.registry.retain(|other| other != name);
                plan.disabled.remove(&name);
                plan.revisions.remove(&name);
            }
            Self::Switch(name, is_on) => {
                known(&name)?;
                if is_on {
                    plan.disabled.remove(&name)
                } else {
                    plan.disabled.insert(name)
                };
            }
            Self::Revise(name, revision) => {
                known(&name)?;
                let mut own =
                    plan.registry.versions_of(&name).iter().filter(|_| !plan.mounted.contains(&name));
                own.try_for_each(|skill| skill.revised(&revision).map(drop))?;
                plan.revisions.insert(name, *revision);
            }
            Self::Agent(name, policy) => drop(plan.policies.insert(name, policy)),
            Self::Narrow(name, policy) => {
                let mut findings = Vec::new();
                plan.policies.entry(name.clone()).or_default().narrow(policy.clone());
                Agent::new(&name, policy, plan, &plan.registry, &mut findings);
                Report::new(findings).or(())?;
            }
            Self::At(location, changes) => changes.apply(plan).map_err(|report| {
                let moved = |finding: &Finding| Finding {
                    location: Some(location.clone()),
                    other_location: [&finding.location, &finding.other_location]
                        .into_iter()
                        .flatten()
                        .find(|other| **other != location)
                        .cloned(),
                    ..finding.clone()
                };
                Report::new(report.findings().iter().map(moved).collect())
            })?,
            Self::Mount(prefix, mut skills) => {
                skills.retain(|name| {
                    let is_free =
                        plan.registry.versions_of(name).is_empty() && BuiltIn::named(name).is_none();
                    if !is_free {
                        tracing::warn!(skill = name, "a mounted skill is left out, since its name is taken");
                    }
                    is_free
                });
                plan.prefixes.insert(prefix);
                plan.mounted.extend(skills.names().map(Into::into));
                Self::Add(skills).apply(plan)?;
            }
            Self::Layer(name, changes) => drop(plan.layers.insert(name, changes)),
        }
        Ok(())
    }
}

/// One invalid schema would fail every tool list that it is in.
fn sound(skills: Registry) -> Result<Registry, Report> {
    let broken = skills.skills().iter().filter_map(|skill| skill.prepared().err());
    Report::new(broken.map(Finding::clone).collect()).or(skills)
}

/// Tells of a dispatcher's updates, from [`Dispatcher::subscribe`].
#[derive(Clone, Debug)]
pub struct Changes(watch::Receiver<()>);

impl Changes {
    /// Waits until there has been an update since the last wait, or since subscribing. Several
    /// count as one. It gives `false` once the dispatcher is gone.
    pub async fn changed(&mut self) -> bool {
        self.0.changed().await.is_ok()
    }
}

impl Dispatcher {
    /// Changes skills and policies with no restart. Calls in flight and [views](Dispatcher::view)
    /// keep their definitions, but lose a withdrawn permission at once.
    ///
    /// # Errors
    /// When a name is unknown, or the result would not [build](crate::DispatcherBuilder::build).
    /// Then nothing changes.
    pub fn update(&self, update: Update) -> Result<(), Report> {
        let shared = &self.shared;
        let changed = shared.changed.lock();
        let (mut plan, mut findings) = (shared.live().base.clone(), Vec::new());
        update.apply(&mut plan)?;
        let catalog = Catalog::new(plan, |id| shared.states.contains(id), &mut findings);
        let catalog = Arc::new(Report::new(findings).or(catalog)?);
        // Dropped once calls can go on, since it may hold a user's closures.
        let _earlier = std::mem::replace(&mut *shared.catalog.write(), catalog);
        changed.send_replace(());
        Ok(())
    }

    /// Every skill that it now has, as revised, whoever may use it.
    pub fn registry(&self) -> Registry {
        self.definitions().registry.clone()
    }

    /// The agents that have a policy.
    pub fn agents(&self) -> Vec<String> {
        self.shared.live().plan.policies.keys().cloned().collect()
    }

    /// Listens for updates.
    pub fn subscribe(&self) -> Changes {
        Changes(self.shared.changed.lock().subscribe())
    }

    /// This dispatcher with its present definitions and versions fixed, so that what a model was
    /// shown is what runs. Take one for each turn of a conversation.
    ///
    /// A skill that is later disabled, removed or denied is gone from the view too. One whose
    /// successor restricts the caller more gives way to that successor.
    #[must_use]
    pub fn view(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), pinned: Some(self.shared.live()) }
    }
}
