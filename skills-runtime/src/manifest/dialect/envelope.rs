//! One tool, in each provider's own fields.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;
use skills_core::__private::sorted;
use skills_core::Schema;
use skills_core::spec::{Effects, SkillSpec};

use super::Provider;

pub(crate) struct Tool<'a> {
    pub(super) provider: Provider,
    pub(super) spec: &'a SkillSpec,
    pub(super) description: String,
    pub(super) parameters: Schema,
    pub(super) is_strict: bool,
    pub(super) input_examples: Vec<Value>,
    pub(super) output: Option<Schema>,
}

/// An object with one key.
struct Under<T>(&'static str, T);

impl<T: Serialize> Serialize for Under<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(self.0, &self.1)])
    }
}

impl Serialize for Tool<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.provider {
            Provider::OpenAi => {
                let mut map = serializer.serialize_map(None)?;
                map.serialize_entry("type", "function")?;
                map.serialize_entry("function", &Fields(self))?;
                map.end()
            }
            Provider::Bedrock => Under("toolSpec", Fields(self)).serialize(serializer),
            _ => Fields(self).serialize(serializer),
        }
    }
}

struct Fields<'a>(&'a Tool<'a>);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Tool { provider, spec, description, parameters, is_strict, input_examples, output } = self.0;
        let mut map = serializer.serialize_map(None)?;
        if *provider == Provider::OpenAiResponses {
            map.serialize_entry("type", "function")?;
        }
        map.serialize_entry("name", &spec.name)?;
        if let Some(title) = spec.title.as_ref().filter(|_| *provider == Provider::Mcp) {
            map.serialize_entry("title", title)?;
        }
        // Bedrock refuses an empty one.
        if !description.is_empty() {
            map.serialize_entry("description", description)?;
        }
        match provider {
            Provider::OpenAi | Provider::OpenAiResponses => map.serialize_entry("parameters", parameters),
            Provider::Anthropic => map.serialize_entry("input_schema", parameters),
            Provider::Gemini => map.serialize_entry("parametersJsonSchema", parameters),
            Provider::Bedrock => map.serialize_entry("inputSchema", &Under("json", parameters)),
            Provider::Mcp => map.serialize_entry("inputSchema", parameters),
        }?;
        // Left out, the Responses API would try strict mode by itself.
        if *is_strict || *provider == Provider::OpenAiResponses {
            map.serialize_entry("strict", is_strict)?;
        }
        if !input_examples.is_empty() {
            map.serialize_entry("input_examples", &input_examples.iter().map(sorted).collect::<Vec<_>>())?;
        }
        if let Some(output) = output {
            map.serialize_entry("outputSchema", output)?;
        }
        if *provider == Provider::Mcp {
            map.serialize_entry("annotations", &Hints::from(spec.effects))?;
        }
        map.end()
    }
}

#[derive(serde::Serialize)]
struct Hints {
    #[serde(rename = "readOnlyHint")]
    read_only: bool,
    /// Left out where the author made no claim, so that a client assumes the worst.
    #[serde(rename = "destructiveHint", skip_serializing_if = "Option::is_none")]
    destructive: Option<bool>,
    #[serde(rename = "idempotentHint")]
    idempotent: bool,
    #[serde(rename = "openWorldHint")]
    open_world: bool,
}

impl From<Effects> for Hints {
    fn from(effects: Effects) -> Self {
        Self {
            read_only: effects.read_only,
            destructive: (effects.read_only || effects.destructive).then_some(effects.destructive),
            idempotent: effects.safe_to_repeat(),
            open_world: effects.open_world,
        }
    }
}
