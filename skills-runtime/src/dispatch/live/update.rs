//! Changing a dispatcher while it serves.

use std::sync::Arc;

use tokio::sync::watch;

use super::{AgentPolicy, Catalog, Plan};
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
#[derive(Debug, Default)]
#[must_use]
pub struct Update(Vec<Step>);

#[derive(Debug)]
enum Step {
    Add(Registry),
    Replace(Registry),
    Remove(String),
    Switch(String, bool),
    Revise(String, Box<Revision>),
    Agent(String, AgentPolicy),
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
                held(&name)?;
                if is_on {
                    plan.disabled.remove(&name)
                } else {
                    plan.disabled.insert(name)
                };
            }
            Self::Revise(name, revision) => {
                held(&name)?;
                plan.revisions.insert(name, *revision);
            }
            Self::Agent(name, policy) => drop(plan.policies.insert(name, policy)),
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
        let (mut plan, mut findings) = (shared.live().plan.clone(), Vec::new());
        update.0.into_iter().try_for_each(|step| step.apply(&mut plan))?;
        let catalog = Catalog::new(plan, |id| shared.states.contains(id), &mut findings);
        let catalog = Arc::new(Report::new(findings).or(catalog)?);
        // Dropped once calls can go on, since it may hold a user's closures.
        let _earlier = std::mem::replace(&mut *shared.catalog.write(), catalog);
        changed.send_replace(());
        Ok(())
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
