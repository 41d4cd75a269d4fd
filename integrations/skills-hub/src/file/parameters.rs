//! `[skills.parameters.NAME]`: a JSON Schema, with a few keys of our own.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use skills_runtime::__private::keywords::each_child;
use skills_runtime::Schema;
use skills_runtime::spec::ParameterRules;

use super::{Fault, Text};

/// JSON Schema ignores any other, so a misspelt limit would hold nothing back.
const KEYWORDS: &str = "type description title default examples enum const format pattern minLength maxLength minimum \
    maximum exclusiveMinimum exclusiveMaximum multipleOf items prefixItems minItems maxItems uniqueItems contains \
    minContains maxContains properties required additionalProperties patternProperties propertyNames minProperties \
    maxProperties dependentRequired dependentSchemas anyOf oneOf allOf not if then else deprecated";

pub(crate) type Declared = IndexMap<Text, Map<String, Value>>;

#[derive(Default)]
pub(crate) struct Parameters(IndexMap<String, Parameter>);

pub(crate) struct Parameter {
    schema: Value,
    rules: ParameterRules,
    is_optional: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct OwnKeys {
    optional: bool,
    secret: bool,
    inject: Option<String>,
    scope: Option<String>,
    #[serde(flatten)]
    schema: Map<String, Value>,
}

impl Parameter {
    fn new(declared: Map<String, Value>) -> Result<Self, String> {
        let OwnKeys { optional, secret, inject, scope, schema } =
            serde_json::from_value(declared.into()).map_err(|error| error.to_string())?;
        let schema = Value::from(schema);
        if schema["required"].is_boolean() {
            return Err("a parameter is required unless it has `optional = true` or a `default`".into());
        }
        known_keywords(&schema)?;
        let mut rules = ParameterRules::default();
        (rules.secret, rules.optional, rules.inject, rules.scope) =
            (secret, optional && inject.is_some(), inject, scope);
        Ok(Self { is_optional: optional || schema.get("default").is_some(), schema, rules })
    }

    pub fn may_be_absent(&self) -> bool {
        self.is_optional && self.schema.get("default").is_none_or(|default| *default == json!([]))
    }

    /// Whether the file itself lists every value that it can have.
    pub fn is_listed(&self) -> bool {
        ["enum", "const"].iter().any(|keyword| self.schema.get(keyword).is_some())
    }

    pub fn is_secret(&self) -> bool {
        self.rules.secret
    }

    pub fn is_boolean(&self) -> bool {
        self.schema["type"] == "boolean"
    }
}

fn known_keywords(schema: &Value) -> Result<(), String> {
    let keys = schema.as_object().into_iter().flat_map(Map::keys);
    if let Some(key) = keys.into_iter().find(|key| !KEYWORDS.split(' ').any(|known| known == *key)) {
        let plain = key.replace('_', "").to_lowercase();
        let near = KEYWORDS.split(' ').find(|known| known.to_lowercase().starts_with(&plain));
        let help = near.map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
        return Err(format!(
            "`{key}` is no keyword of JSON Schema, nor `optional`, `secret`, `inject` or `scope`{help}"
        ));
    }
    let mut verdict = Ok(());
    each_child(schema, |_, child| verdict = verdict.clone().and_then(|()| known_keywords(child)));
    verdict
}

impl Parameters {
    pub fn new(declared: Declared) -> Result<Self, Fault> {
        let read = |(name, declared): (Text, _)| match Parameter::new(declared) {
            Ok(parameter) => Ok((name.into_inner(), parameter)),
            Err(cause) => Err(Fault::at(&name, format!("in the parameter `{name}`: {cause}"))),
        };
        declared.into_iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn schema(&self) -> Schema {
        let shown = || self.0.iter().filter(|(_, parameter)| parameter.rules.inject.is_none());
        let required: Vec<_> =
            shown().filter(|(_, parameter)| !parameter.is_optional).map(|(name, _)| name).collect();
        // By way of text, which keeps their order.
        let properties: Vec<_> =
            shown().map(|(name, parameter)| format!("{}:{}", json!(name), parameter.schema)).collect();
        let text = format!(
            r#"{{"type":"object","properties":{{{}}},"required":{}}}"#,
            properties.join(","),
            json!(required)
        );
        serde_json::from_str(&text).unwrap_or_else(|_| Value::Null.into())
    }

    pub fn rules(&self) -> BTreeMap<String, ParameterRules> {
        let ruled = self.0.iter().filter(|(_, parameter)| parameter.rules != ParameterRules::default());
        ruled.map(|(name, parameter)| (name.clone(), parameter.rules.clone())).collect()
    }

    pub fn defaults(&self) -> Map<String, Value> {
        self.0
            .iter()
            .filter_map(|(name, parameter)| Some((name.clone(), parameter.schema.get("default")?.clone())))
            .collect()
    }
}
