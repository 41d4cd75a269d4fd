//! Each provider's way of listing tools.

mod envelope;
mod recursion;
mod rules;
mod strict;
mod unions;
mod walk;

use serde_json::Value;
use skills_core::Schema;
use skills_core::spec::{Example, SkillSpec};

use super::Offer;
use super::description::Neighbours;
use crate::Finding;
use crate::arguments::shape::Shapes;
use crate::schema;
use envelope::Tool;
pub(crate) use rules::NameRule;
use rules::{ProviderRules, Recursion, SchemaRules, Usage};
use walk::Walker;

/// An API that takes tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions, and the many servers that speak it.
    OpenAi,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`. The list is the value of `functionDeclarations`.
    Gemini,
    /// Amazon Bedrock's Converse. The list is the value of `toolConfig.tools`.
    Bedrock,
    /// The Model Context Protocol's `tools/list`.
    Mcp,
}

impl Provider {
    /// Every provider.
    pub const ALL: [Self; 6] =
        [Self::OpenAi, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Bedrock, Self::Mcp];

    /// The provider's strict mode, in which it holds the model to each schema. A skill that cannot
    /// be strict is sent plain, and the list's report says why. Gemini and MCP have no such mode
    /// for a tool, and their lists do not change.
    pub fn strict(self) -> Dialect {
        Dialect { provider: self, strict: self.rules().strict.is_some() }
    }
}

/// A provider, plain or strict. A [`Provider`] converts to its plain dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    provider: Provider,
    strict: bool,
}

impl From<Provider> for Dialect {
    fn from(provider: Provider) -> Self {
        Self { provider, strict: false }
    }
}

/// One list in the making. Some limits are on all of its tools together.
pub(crate) struct Request {
    dialect: Dialect,
    rules: ProviderRules,
    strict_usage: Usage,
}

impl Request {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, rules: dialect.provider.rules(), strict_usage: Usage::default() }
    }

    /// Why the provider would refuse the skill, and with it the whole request.
    pub fn refusal(&self, offer: &Offer<'_>) -> Option<Finding> {
        let (title, spec) = (self.rules.title, &offer.spec);
        if !self.rules.name.allows(&spec.name) {
            return Some(
                Finding::error("name", format!("{title} refuses this name"))
                    .on(spec)
                    .help(format!("use {}", self.rules.name)),
            );
        }
        let rule = self.rules.parameter_name?;
        let (name, _) =
            offer.contract.schema().properties().into_iter().find(|(name, _)| !rule.allows(name))?;
        Some(
            Finding::error("name", format!("{title} refuses the parameter name {name:?}"))
                .on(spec)
                .help(format!("use {rule}")),
        )
    }

    pub fn overflow(&self, tools: usize) -> Option<Finding> {
        let limit = self.rules.max_tools.filter(|limit| tools > *limit)?;
        let message =
            format!("{} takes at most {limit} tools in a request, and there are {tools}", self.rules.title);
        Some(
            Finding::warning("too-many-tools", message)
                .help("send each request only the skills that it may need"),
        )
    }

    pub fn tool<'a>(
        &mut self,
        offer: &'a Offer<'_>,
        neighbours: &Neighbours<'_>,
        findings: &mut Vec<Finding>,
    ) -> Tool<'a> {
        let Offer { spec, contract } = offer;
        let (parameters, is_strict) = self.parameters(spec, contract.schema(), findings);
        // An example that does not fit would teach the model a mistake, and Anthropic refuses it.
        let settled = |example: &Example| {
            Some(Example {
                utterance: example.utterance.clone(),
                arguments: contract.settled(Shapes::ROOT, &example.arguments).ok()?,
            })
        };
        let examples: Vec<_> = spec.examples.iter().filter_map(settled).collect();
        let description = neighbours.describe(spec, &examples, !self.rules.has_input_examples);
        findings.extend(self.long_description(spec, &description));
        Tool {
            provider: self.dialect.provider,
            spec,
            description,
            parameters,
            is_strict,
            input_examples: examples
                .into_iter()
                .filter(|_| self.rules.has_input_examples)
                .map(|example| example.arguments)
                .collect(),
            output: self.output(spec),
        }
    }

    pub fn long_description(&self, spec: &SkillSpec, description: &str) -> Option<Finding> {
        let length = description.chars().count();
        let limit = self.rules.max_description_chars.filter(|limit| length > *limit)?;
        let message = format!(
            "its description has {length} characters, and {} has refused more than {limit}",
            self.rules.title
        );
        Some(
            Finding::warning("long-description", message).on(spec).help("shorten it, or give fewer examples"),
        )
    }

    /// The schema to send, and whether it is strict.
    pub fn parameters(
        &mut self,
        spec: &SkillSpec,
        normal: &Schema,
        findings: &mut Vec<Finding>,
    ) -> (Schema, bool) {
        let (title, mut schema) = (self.rules.title, normal.as_value());
        if let Some(rules) = self.rules.strict.filter(|_| self.dialect.strict) {
            match self.strict(schema, rules) {
                Ok(strict) => return (normal.with_value(strict), true),
                Err(reason) => findings.push(
                    Finding::warning("not-strict", format!("{title} is sent it plain, not strict: {reason}"))
                        .on(spec),
                ),
            }
        }
        let unrolled;
        if self.rules.plain.recursion == Recursion::ThroughOptionalKeys && recursion::is_unavoidable(schema) {
            let levels;
            (unrolled, levels) = recursion::unrolled(schema);
            schema = &unrolled;
            let message = format!(
                "{title} is shown only {levels} levels of its recursive type; deeper values are still checked"
            );
            findings.push(
                Finding::warning("recursion", message).on(spec).help("make the recursive field optional"),
            );
        }
        (normal.with_value(walker(self.rules.plain, schema).root(schema)), false)
    }

    fn strict(&mut self, schema: &Value, rules: &SchemaRules) -> Result<Value, String> {
        if rules.recursion == Recursion::Refused && schema.get("$defs").is_some() {
            return Err("it has a recursive or very large type".into());
        }
        let mut walker = walker(rules, schema);
        let sent = walker.root(schema);
        if let Some(obstacle) = walker.obstacle {
            return Err(obstacle);
        }
        if let Some(key) = strict::meaningful_null(schema, &schema["$defs"]) {
            return Err(format!("`{key}` may tell null from absent"));
        }
        let (usage, limits) = (Usage::of(&sent), rules.strict.as_ref().ok_or("there is no strict mode")?);
        if let Some(limit) = usage.excess(limits.per_tool) {
            return Err(format!("it passes the limit of {limit}"));
        }
        let total = self.strict_usage.plus(usage);
        if let Some(limit) = total.excess(limits.per_request) {
            return Err(format!("the strict tools of one request may have only {limit}"));
        }
        self.strict_usage = total;
        Ok(sent)
    }

    /// Only an object's schema is listed, since MCP took no other before its 2026-07-28 revision.
    fn output(&self, spec: &SkillSpec) -> Option<Schema> {
        let declared = spec.output.as_ref().filter(|_| self.dialect.provider == Provider::Mcp)?;
        let normal =
            schema::for_result(declared.as_value()).ok().filter(|normal| normal["type"] == "object")?;
        Some(declared.with_value(walker(self.rules.plain, &normal).root(&normal)))
    }
}

fn walker<'a>(rules: &'a SchemaRules, root: &'a Value) -> Walker<'a> {
    Walker { rules, definitions: &root["$defs"], obstacle: None }
}
