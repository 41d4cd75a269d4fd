//! What each provider would make of the skills.

use skills_core::__private::lints;
use skills_core::spec::SkillSpec;

use super::Finding;
use crate::Provider;
use crate::arguments::Contract;
use crate::manifest::{NameRule, Neighbours, Request};

/// The others take whatever one of these takes.
pub(super) struct Providers {
    openai: Request,
    anthropic: Request,
    gemini: Request,
}

impl Providers {
    pub fn new() -> Self {
        let [openai, anthropic, gemini] = [Provider::OpenAi, Provider::Anthropic, Provider::Gemini]
            .map(|provider| Request::new(provider.strict()));
        Self { openai, anthropic, gemini }
    }

    pub fn check(&mut self, spec: &SkillSpec, contract: &Contract, findings: &mut Vec<Finding>) {
        let normal = contract.schema();
        // A bad name of the skill's own is reported once, for all providers.
        findings
            .extend(self.anthropic.refusal(spec, normal).filter(|_| NameRule::PORTABLE.allows(&spec.name)));
        let description = Neighbours::new(std::iter::empty()).describe(spec, &spec.examples, true);
        findings.extend(self.openai.long_description(spec, &description));
        if normal.as_value().get("$defs").is_some() {
            self.gemini.parameters(spec, normal, findings);
        }
        let obstacles = match (self.openai.obstacle(normal), self.anthropic.obstacle(normal)) {
            (Some(first), Some(second)) if first == second => vec![("OpenAI or Anthropic", first)],
            (first, second) => ["OpenAI", "Anthropic"]
                .into_iter()
                .zip([first, second])
                .filter_map(|(who, why)| Some((who, why?)))
                .collect(),
        };
        let note = |(who, why)| {
            Finding::note(lints::not_strict, format!("it cannot be strict for {who}: {why}")).on(spec)
        };
        findings.extend(obstacles.into_iter().map(note));
    }

    pub fn limits(&self, tools: usize) -> impl Iterator<Item = Finding> {
        [self.openai.overflow(tools), self.gemini.overflow(tools), self.anthropic.crowding()]
            .into_iter()
            .flatten()
    }
}
