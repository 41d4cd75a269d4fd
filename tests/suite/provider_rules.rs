//! Each provider's published rules, written out apart from the product's own tables.

use serde_json::Value;
use skills_runtime::{Dialect, Provider};

pub fn dialects() -> Vec<(Provider, bool, Dialect)> {
    let plain = Provider::ALL.map(|provider| (provider, false, provider.into()));
    let strict = Provider::ALL.map(|provider| (provider, true, provider.strict()));
    plain
        .into_iter()
        .chain(strict.into_iter().filter(|(provider, _, dialect)| *dialect != (*provider).into()))
        .collect()
}

/// A tool's fields and its schema.
pub fn unwrapped(provider: Provider, tool: &Value) -> (&Value, &Value) {
    let (fields, schema) = match provider {
        Provider::OpenAi => ("/function", "/parameters"),
        Provider::OpenAiResponses => ("", "/parameters"),
        Provider::Anthropic => ("", "/input_schema"),
        Provider::Gemini => ("", "/parametersJsonSchema"),
        Provider::Bedrock => ("/toolSpec", "/inputSchema/json"),
        _ => ("", "/inputSchema"),
    };
    let fields = tool.pointer(fields).unwrap();
    (fields, fields.pointer(schema).unwrap())
}

/// The schema and all those in it that describe a value.
pub fn all_schemas(schema: &Value) -> Vec<&Value> {
    let named = ["properties", "$defs"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_object())
        .flat_map(|named| named.values());
    let listed = ["anyOf", "oneOf", "prefixItems"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten();
    let single = schema
        .get("items")
        .into_iter()
        .chain(schema.get("additionalProperties").filter(|extra| *extra != false));
    std::iter::once(schema).chain(named.chain(listed).chain(single).flat_map(all_schemas)).collect()
}

fn keys(value: &Value) -> Vec<&str> {
    value.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

pub fn assert_accepted(provider: Provider, tools: &Value) {
    let (mut strict_tools, mut optional, mut unions) = (0, 0, 0);
    for tool in tools.as_array().unwrap() {
        let (fields, root) = unwrapped(provider, tool);
        let name = fields["name"].as_str().unwrap();
        assert!(
            name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
            "{name}"
        );
        assert!(
            fields["description"] != "" && root["type"] == "object" && root["properties"].is_object(),
            "{tool}"
        );
        assert!(
            ["oneOf", "anyOf", "allOf", "enum", "not", "$schema", "$ref"]
                .iter()
                .all(|keyword| root.get(keyword).is_none()),
            "{tool}"
        );
        assert!(jsonschema::draft202012::meta::is_valid(root), "{tool}");
        assert!(provider != Provider::OpenAiResponses || fields["strict"].is_boolean(), "{tool}");
        let is_anthropic = [Provider::Anthropic, Provider::Bedrock].contains(&provider);
        assert!(!is_anthropic || keys(&root["properties"]).iter().all(|key| key.is_ascii()), "{tool}");
        for example in fields["input_examples"].as_array().into_iter().flatten() {
            assert!(jsonschema::is_valid(root, example), "{tool}");
        }
        for schema in all_schemas(root) {
            let broken = portable(root, schema).or_else(|| match provider {
                Provider::Gemini => only(schema, GEMINI),
                _ if fields["strict"] != true => None,
                _ => strict(schema, is_anthropic),
            });
            assert_eq!(broken, None, "{provider:?} {name}: {schema}");
            if fields["strict"] == true && is_anthropic {
                optional +=
                    keys(&schema["properties"]).len() - schema["required"].as_array().map_or(0, Vec::len);
                unions += usize::from(schema["anyOf"].is_array());
            }
        }
        strict_tools += usize::from(fields["strict"] == true && is_anthropic);
    }
    assert!(strict_tools <= 20 && optional <= 24 && unions <= 16, "{strict_tools} {optional} {unions}");
}

fn portable(root: &Value, schema: &Value) -> Option<String> {
    let is_huge = |keyword| schema[keyword].as_f64().is_some_and(|bound: f64| bound.abs() > 9e18);
    let faults = [
        (!schema.is_object(), "a boolean schema"),
        (schema["type"] == "array" && schema.get("items").is_none(), "an array without items"),
        (
            schema["format"]
                .as_str()
                .is_some_and(|format| format.contains("int") && schema["type"] == "integer"),
            "a number format",
        ),
        (
            schema["$ref"].as_str().is_some_and(|target| root.pointer(&target[1..]).is_none()),
            "a dangling reference",
        ),
        (schema.get("oneOf").is_some(), "oneOf"),
        (is_huge("minimum") || is_huge("maximum"), "a bound near 2^63"),
    ];
    faults.into_iter().find(|(is_broken, _)| *is_broken).map(|(_, fault)| fault.into())
}

const GEMINI: &str = "type description enum format minimum maximum items prefixItems minItems maxItems anyOf properties required additionalProperties $ref $defs";
const OPENAI: &str = "type description enum format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf items minItems maxItems anyOf properties required additionalProperties $ref $defs";
const ANTHROPIC: &str = "type description default enum format pattern items minItems anyOf properties required additionalProperties";
const FORMATS: &str = "date-time time date duration email hostname ipv4 ipv6 uuid";

fn only(schema: &Value, allowed: &str) -> Option<String> {
    let is_crowded = schema.get("$ref").is_some() && keys(schema).len() > 1;
    keys(schema)
        .into_iter()
        .find(|keyword| is_crowded || !allowed.split(' ').any(|known| known == *keyword))
        .map(Into::into)
}

fn strict(schema: &Value, is_anthropic: bool) -> Option<String> {
    let required = schema["required"].as_array().map_or(0, Vec::len);
    let is_known =
        |format: &str| FORMATS.split(' ').any(|known| known == format) || (is_anthropic && format == "uri");
    let faults = [
        (
            ["type", "anyOf", "$ref"].iter().filter(|keyword| schema.get(keyword).is_some()).count() != 1,
            "not exactly one kind",
        ),
        (schema["type"] == "object" && schema["additionalProperties"] != false, "an open object"),
        (!is_anthropic && keys(&schema["properties"]).len() != required, "an optional property"),
        (is_anthropic && schema["minItems"].as_u64() > Some(1), "minItems"),
        (schema["format"].as_str().is_some_and(|format| !is_known(format)), "an unknown format"),
    ];
    let fault = faults.into_iter().find(|(is_broken, _)| *is_broken).map(|(_, fault)| fault.into());
    fault.or_else(|| only(schema, if is_anthropic { ANTHROPIC } else { OPENAI }))
}
