//! What one caller has, and has not, as data for a front end.

use std::ops::Deref;
use std::sync::Arc;

use skills_core::Caller;
use skills_core::spec::SkillSpec;

use crate::dispatch::admit;
use crate::manifest::Offer;
use crate::registry::{Skill, offers};
use crate::{Dispatcher, Manifest, Report};

/// A skill whose spec is known to be sound.
struct Sound(Arc<Skill>);

impl Deref for Sound {
    type Target = SkillSpec;

    fn deref(&self) -> &SkillSpec {
        &self.0.prepared().expect("it was prepared before").spec
    }
}

impl Dispatcher {
    /// The skills that this caller may use, as it is shown them, without the built-in ones.
    ///
    /// # Errors
    /// When a skill's schema is invalid.
    pub fn manifest(&self, caller: &Caller) -> Result<Manifest, Report> {
        let skills = self.offered(caller);
        let specs = self.tailored(&skills, caller)?.into_iter().map(|offer| offer.spec).collect();
        Ok(Manifest::new(specs).built_ins(self.shared.has_built_ins))
    }

    /// The whole declaration of what a name means for this caller's agent, without its relations.
    /// It is for the host: it may hold parameters that the caller must not see.
    pub fn spec(&self, caller: &Caller, name: &str) -> Option<impl Deref<Target = SkillSpec> + Send + use<>> {
        self.find(caller, name).filter(|skill| skill.prepared().is_ok()).map(Sound)
    }

    /// The skills that this caller may not use, each with why, in words for the host.
    pub fn hidden(&self, caller: &Caller) -> Vec<(String, String)> {
        let (definitions, live) = (self.definitions(), self.shared.live());
        let why = |name: &str| match self.find(caller, name) {
            Some(skill) if admit::has_scopes(&skill, caller) => None,
            Some(skill) => Some(format!("it needs {}", admit::lacking(&skill, caller))),
            None if live.plan.disabled.contains(name) => Some("it is disabled".into()),
            None => Some(format!("it is not for the agent `{}`", caller.agent())),
        };
        let is_unrestricted = Arc::ptr_eq(&definitions, &live)
            && live.plan.policies.is_empty()
            && live.plan.disabled.is_empty();
        let doubtful = (definitions.registry.versions())
            .filter(|versions| !(is_unrestricted && versions.iter().all(|skill| skill.access.is_open())));
        doubtful
            .map(|versions| versions[0].name.as_str())
            .filter_map(|name| Some((name.into(), why(name)?)))
            .collect()
    }

    pub(super) fn tailored<'a>(
        &self,
        skills: &'a [Arc<Skill>],
        caller: &Caller,
    ) -> Result<Vec<Offer<'a>>, Report> {
        let mut offers = offers(skills, &self.definitions().registry)?;
        for (skill, offer) in skills.iter().zip(&mut offers) {
            skill.tailor(offer, caller)?;
            offer.spec.handling.background &= self.shared.has_built_ins;
        }
        Ok(offers)
    }
}
