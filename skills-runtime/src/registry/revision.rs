//! Other words and limits for a skill whose code stays the same.

use std::collections::BTreeMap;

use skills_core::spec::{Limits, SkillSpec};

use crate::Finding;

/// What [`Update::revise`](crate::Update::revise) changes. Whatever is left out stays as it was declared.
///
/// ```
/// use skills_runtime::Revision;
///
/// let revision = Revision { description: Some("Look up one order.".into()), ..Revision::default() };
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// Its name for people.
    pub title: Option<String>,
    /// What it does.
    pub description: Option<String>,
    /// When to use it.
    pub when: Option<Vec<String>>,
    /// When not to use it.
    pub not_when: Option<Vec<String>>,
    /// Further words that should pick it.
    pub keywords: Option<Vec<String>>,
    /// The descriptions of parameters, by name.
    pub parameters: BTreeMap<String, String>,
    /// Limits in place of its own.
    pub limits: Limits,
}

impl Revision {
    /// Drops what another service's skill no longer has room for.
    pub(crate) fn fit_to(&mut self, spec: &SkillSpec) {
        let before = self.clone();
        self.parameters.retain(|name, _| spec.parameters.as_value()["properties"][name].is_object());
        self.limits.cache_ms =
            self.limits.cache_ms.filter(|_| spec.effects.read_only && !spec.handling.background);
        if *self != before {
            tracing::warn!(
                "a revision of the mounted skill `{}` describes a parameter that it lacks, or gives it a cache that it cannot have",
                spec.name
            );
        }
    }

    pub(super) fn applied_to(&self, declared: &SkillSpec) -> Result<SkillSpec, Box<Finding>> {
        let error = |message: String| Box::new(Finding::error("revision", message).on(declared));
        if self.description.as_ref().is_some_and(|description| description.trim().is_empty()) {
            return Err(error("its new description is empty".into()));
        }
        let mut parameters = declared.parameters.as_value().clone();
        for (name, description) in &self.parameters {
            let property = parameters.get_mut("properties").and_then(|properties| properties.get_mut(name));
            let property = (property.and_then(serde_json::Value::as_object_mut))
                .ok_or_else(|| error(format!("it has no parameter `{name}` to describe")))?;
            property.insert("description".into(), description.as_str().into());
        }
        let (Self { title, description, when, not_when, keywords, limits, .. }, mut spec) =
            (self.clone(), declared.clone());
        spec.parameters = declared.parameters.with_value(parameters);
        spec.title = title.or(spec.title);
        spec.description = description.unwrap_or(spec.description);
        spec.when = when.unwrap_or(spec.when);
        spec.not_when = not_when.unwrap_or(spec.not_when);
        spec.keywords = keywords.unwrap_or(spec.keywords);
        spec.limits = limits.or(spec.limits);
        Ok(spec)
    }
}
