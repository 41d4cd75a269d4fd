//! Each provider's way of listing tools.

mod envelope;
mod recursion;
mod rules;
mod strict;
mod unions;
mod walk;

use serde_json::Value;
use skills_core::__private::lints;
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

    /// Its name on the command line, such as `openai-responses`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Mcp => "mcp",
        }
    }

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
    crowded_out: usize,
}

impl Request {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, rules: dialect.provider.rules(), strict_usage: Usage::default(), crowded_out: 0 }
    }

    /// Why the provider would refuse the skill, and with it the whole request.
    pub fn refusal(&self, spec: &SkillSpec, normal: &Schema) -> Option<Finding> {
        let title = self.rules.title;
        let refused = |what, rule| {
            Finding::error("name", format!("{title} refuses {what}")).on(spec).help(format!("use {rule}"))
        };
        if !self.rules.name.allows(&spec.name) {
            return Some(refused("this name".into(), self.rules.name));
        }
        let rule = self.rules.parameter_name?;
        let (name, _) = normal.properties().into_iter().find(|(name, _)| !rule.allows(name))?;
        Some(refused(format!("the parameter name {name:?}"), rule))
    }

    pub fn overflow(&self, tools: usize) -> Option<Finding> {
        let limit = self.rules.max_tools.filter(|limit| tools > *limit)?;
        let message =
            format!("{} takes at most {limit} tools in a request, and there are {tools}", self.rules.title);
        Some(
            Finding::note(lints::general::too_many_tools, message)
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
        let (parameters, is_strict) = if spec.verbatim && self.dialect.provider == Provider::Mcp {
            let mut given = spec.parameters.as_value().clone();
            given["type"] = "object".into();
            (spec.parameters.with_value(given), false)
        } else {
            self.parameters(spec, contract.schema(), findings)
        };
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
            Finding::warning(lints::long_description, message)
                .on(spec)
                .help("shorten it, or give fewer examples"),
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
            match strict_form(schema, rules).and_then(|(sent, usage)| self.admit(usage, rules).map(|()| sent))
            {
                Ok(strict) => return (normal.with_value(strict), true),
                Err(reason) => findings.push(
                    Finding::note(
                        lints::not_strict,
                        format!("{title} is sent it plain, not strict: {reason}"),
                    )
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
                Finding::note(lints::recursion, message).on(spec).help("make the recursive field optional"),
            );
        }
        (normal.with_value(walker(self.rules.plain, schema).root(schema)), false)
    }

    /// Counts a strict tool against the request's limits.
    fn admit(&mut self, usage: Usage, rules: &SchemaRules) -> Result<(), String> {
        let total = self.strict_usage.plus(usage);
        if let Some(limit) = rules.strict.as_ref().and_then(|limits| total.excess(limits.per_request)) {
            self.crowded_out += 1;
            return Err(format!("the strict tools of one request may have only {limit}"));
        }
        self.strict_usage = total;
        Ok(())
    }

    /// Why the skill cannot be strict in any request. One that only does not fit in this one is
    /// counted for [`Request::crowding`].
    pub fn obstacle(&mut self, normal: &Schema) -> Option<String> {
        let rules = self.rules.strict?;
        strict_form(normal.as_value(), rules).map(|(_, usage)| drop(self.admit(usage, rules))).err()
    }

    pub fn crowding(&self) -> Option<Finding> {
        let (title, count) = (self.rules.title, Some(self.crowded_out).filter(|count| *count > 0)?);
        let message = format!(
            "{title} limits the strict tools of a request, so with all skills in one, {count} more are sent plain"
        );
        Some(Finding::note(lints::not_strict, message))
    }

    /// Only an object's schema is listed, since MCP took no other before its 2026-07-28 revision.
    /// A `background` skill answers with a task, and not with its result.
    fn output(&self, spec: &SkillSpec) -> Option<Schema> {
        let declared = spec
            .output
            .as_ref()
            .filter(|_| self.dialect.provider == Provider::Mcp && !spec.handling.background)?;
        let mut normal =
            schema::for_result(declared.as_value()).ok().filter(|normal| normal["type"] == "object")?;
        for hidden in &spec.redactions {
            crate::redaction::widen(&mut normal, hidden);
        }
        Some(declared.with_value(walker(self.rules.plain, &normal).root(&normal)))
    }
}

fn walker<'a>(rules: &'a SchemaRules, root: &'a Value) -> Walker<'a> {
    Walker { rules, definitions: &root["$defs"], obstacle: None }
}

/// The strict form, judged on its own.
fn strict_form(schema: &Value, rules: &SchemaRules) -> Result<(Value, Usage), String> {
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
    let usage = Usage::of(&sent);
    match rules.strict.as_ref().and_then(|limits| usage.excess(limits.per_tool)) {
        Some(limit) => Err(format!("it passes the limit of {limit}")),
        None => Ok((sent, usage)),
    }
}
