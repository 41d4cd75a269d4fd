//! Tool lists for each provider.

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Dialect, Dispatcher, Manifest, Provider, Registry, Severity, skill, skill_type};

use crate::provider_rules::{all_schemas, assert_accepted, dialects, unwrapped};
use crate::random;
use crate::support::{Echo, caller, data_path, only};

#[skill_type]
struct Address {
    #[schemars(url)]
    site: Option<String>,
}

#[skill_type]
enum Pay {
    Card { last4: String },
    Cash,
}

#[skill_type]
enum Speed {
    /// Tomorrow.
    Fast,
    /// Next week.
    Slow,
}

#[skill_type]
struct Rule {
    all: Vec<Rule>,
}

#[skill_type]
struct Chain {
    /// The one after it.
    next: Option<Box<Chain>>,
}

macro_rules! zoo {
    ($($name:ident($($parameters:tt)*) $(-> $ty:ty = $value:expr)?;)*) => {$(
        /// Be awkward.
        #[skill]
        fn $name($($parameters)*) $(-> $ty)? { $($value)? }
    )*};
}

zoo! {
    zoo_ship(/** Where it goes. */ _to: Address, /** Who pays. */ _bill: Address);
    zoo_find(_tags: Option<Vec<String>>, #[param(default = 20)] limit: u8) -> u8 = limit;
    zoo_stash(_blob: Value) -> HashMap<String, Value> = HashMap::new();
    zoo_pay(_pay: Pay, /** How soon. */ _speed: Option<Speed>);
    zoo_uptime() -> u64 = 0;
    zoo_label(_labels: HashMap<String, String>);
    zoo_rule(_rule: Rule);
    zoo_chain(_chain: Chain);
    zoo_odd(_pair: (u64, String), _unit: (), _grid: [[f32; 2]; 2], _wait: std::time::Duration, _range: std::ops::Range<i64>, _holes: Vec<Option<Speed>>);
}

pub fn zoo() -> Registry {
    let registry = skills_runtime::registry![crate].unwrap();
    let names = registry.names().filter(|name| name.starts_with("zoo_"));
    only(
        &names
            .chain(["enums", "scalars", "collections", "patch", "order", "flat_list", "parcel-find"])
            .collect::<Vec<_>>(),
    )
}

/// The tool's schema, whether it is strict, and what the list's report says.
fn sent(name: &str, dialect: impl Into<Dialect>, provider: Provider) -> (Value, bool, String) {
    let list = only(&[name]).manifest().unwrap().tools(dialect);
    let tools = list.to_value();
    let (fields, schema) = unwrapped(provider, &tools[0]);
    (schema.clone(), fields["strict"] == true, list.report().to_string())
}

fn plain(name: &str) -> Value {
    sent(name, Provider::OpenAi, Provider::OpenAi).0
}

#[test]
fn awkward_types_suit_every_provider() {
    let manifest = zoo().merge(shop::registry().unwrap()).unwrap().manifest().unwrap();
    for (provider, _, dialect) in dialects() {
        let list = manifest.tools(dialect);
        assert!(!list.report().has_errors(), "{}", list.report());
        assert_accepted(provider, &list.to_value());
    }
    // For the vendors' own checkers.
    if let Some(path) = std::env::var_os("SKILLS_ZOO_OUT") {
        manifest.save(path).unwrap();
    }
}

#[test]
fn portable_forms() {
    let ship = plain("zoo_ship");
    assert_eq!(
        [&ship["properties"]["to"]["description"], &ship["properties"]["bill"]["description"]],
        ["Where it goes.", "Who pays."]
    );
    assert!(
        ship["properties"]["bill"]["properties"]["site"].is_object() && !ship.to_string().contains("$ref")
    );
    let limit = json!({ "type": "integer", "minimum": 0, "maximum": 255, "default": 20 });
    assert_eq!(
        plain("zoo_find")["properties"],
        json!({ "tags": { "type": "array", "items": { "type": "string" } }, "limit": limit })
    );
    assert_eq!(plain("zoo_stash")["properties"]["blob"], json!({}));
    assert_eq!(
        plain("zoo_uptime"),
        json!({ "type": "object", "properties": {}, "additionalProperties": false })
    );
    let speed = json!({ "type": "string", "enum": ["Fast", "Slow"], "description": "How soon. \"Fast\": Tomorrow. \"Slow\": Next week." });
    assert_eq!(plain("zoo_pay")["properties"]["speed"], speed);
    assert_eq!(
        only(&["zoo_stash"]).manifest().unwrap().tools(Provider::Mcp).to_value()[0]["outputSchema"],
        json!({ "type": "object", "properties": {} })
    );
}

#[test]
fn strict_offers_null_for_what_is_optional_and_words_for_what_it_cannot_say() {
    let (schema, is_strict, _) = sent("zoo_find", Provider::OpenAi.strict(), Provider::OpenAi);
    let limit = json!({ "description": "(default: 20)", "anyOf": [{ "type": "integer", "minimum": 0, "maximum": 255 }, { "type": "null" }] });
    assert_eq!((is_strict, &schema["properties"]["limit"]), (true, &limit));
    let (schema, is_strict, _) = sent("zoo_find", Provider::Anthropic.strict(), Provider::Anthropic);
    assert_eq!(
        (is_strict, &schema["properties"]["limit"]),
        (true, &json!({ "type": "integer", "description": "(minimum: 0, maximum: 255)", "default": 20 }))
    );
    assert!(sent("enums", Provider::OpenAi.strict(), Provider::OpenAi).1);
}

#[test]
fn what_cannot_be_strict_is_sent_plain_with_the_reason() {
    for (name, provider, reason) in [
        ("zoo_label", Provider::OpenAi, "`labels` is a map"),
        ("zoo_stash", Provider::OpenAi, "`blob` can be any JSON value"),
        ("patch", Provider::OpenAi, "may tell null from absent"),
        ("zoo_rule", Provider::Anthropic, "recursive"),
    ] {
        let (schema, is_strict, report) = sent(name, provider.strict(), provider);
        assert!(
            !is_strict && report.contains(reason) && schema == sent(name, provider, provider).0,
            "{name}: {report}"
        );
    }
}

#[test]
fn a_recursive_parameter_is_shown_once() {
    assert_eq!(plain("zoo_chain").to_string().matches("The one after it.").count(), 1);
}

#[test]
fn gemini_gets_recursion_only_through_optional_keys() {
    let (rule, _, report) = sent("zoo_rule", Provider::Gemini, Provider::Gemini);
    assert!(!rule.to_string().contains("$ref") && report.contains("only 3 levels"), "{rule}");
    assert!(sent("zoo_chain", Provider::Gemini, Provider::Gemini).0.to_string().contains("$ref"));
}

#[test]
fn anthropic_gets_examples_in_its_own_field() {
    let tools = only(&["flat_list"]).manifest().unwrap().tools(Provider::Anthropic).to_value();
    assert_eq!(tools[0]["input_examples"], json!([{ "query": "a", "pageSize": 5, "offset": 0 }]));
    assert_eq!(tools[0]["description"], "List things.\nExample: \"The first five\"");
}

#[test]
fn a_foreign_union_at_the_root_becomes_one_object() {
    let branch = |op: &str, key: &str| json!({ "properties": { "op": { "const": op }, key: { "type": "integer" } }, "required": ["op"] });
    let list = Manifest::new(vec![SkillSpec::new(
        "a",
        "",
        json!({ "oneOf": [branch("start", "id"), branch("stop", "wait")] }),
    )])
    .tools(Provider::Anthropic);
    assert_accepted(Provider::Anthropic, &list.to_value());
    assert_eq!(
        list.to_value()[0]["input_schema"]["description"],
        r#"Send exactly one of these shapes: {id?, op: "start"} or {op: "stop", wait?}."#
    );
}

/// Whether a constraint was put into words, which a random value cannot be expected to meet.
fn has_moved_constraint(schema: &Value) -> bool {
    let is_constraint = |note: &str| !note.starts_with("(default") && !note.starts_with("(examples");
    let notes = all_schemas(schema).into_iter().filter_map(|schema| schema["description"].as_str());
    notes.into_iter().any(|text| {
        text.contains("exactly one")
            || text.contains("same shape")
            || text.rfind('(').is_some_and(|at| is_constraint(&text[at..]))
    })
}

/// Calls with values that the sent schema allows, and counts them.
fn count_accepted(random: &mut Rng, schema: &Value, mut assert_runs: impl FnMut(&Value)) -> usize {
    let validator = jsonschema::options().should_validate_formats(true).build(schema).unwrap();
    let values = (0..20).map(|_| random::value(random, schema, schema, 9));
    values
        .filter(|value| !has_moved_constraint(schema) && validator.is_valid(value))
        .inspect(|value| assert_runs(value))
        .count()
}

#[test]
fn what_a_dialect_lets_the_model_send_is_accepted() {
    let mut accepted = 0;
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let spec = SkillSpec::new("echo", "Echo.", random::parameters(&mut random));
        let (echo, manifest) = (Echo::of(spec.clone(), false).unwrap(), Manifest::new(vec![spec.clone()]));
        for (provider, _, dialect) in dialects() {
            let tools = manifest.tools(dialect).to_value();
            assert_accepted(provider, &tools);
            let schema = unwrapped(provider, &tools[0]).1;
            accepted += count_accepted(&mut random, schema, |value| {
                let outcome = echo.call(value);
                assert!(
                    !outcome.is_error(),
                    "seed {seed} {dialect:?}\n{}\n{schema}\n{value}\n{outcome:?}",
                    spec.parameters.as_value()
                );
            });
        }
    }
    assert!(accepted > 10_000, "{accepted}");
}

#[test]
fn compiled_skills_accept_what_strict_mode_sends() {
    let dispatcher = Dispatcher::builder(only(&["enums", "zoo_chain", "zoo_pay", "zoo_find", "flat_list"]))
        .repair(false)
        .built_ins(false)
        .build()
        .unwrap();
    let mut random = Rng::with_seed(0);
    for tool in dispatcher.tools(&caller(), Provider::OpenAi.strict()).unwrap().to_value().as_array().unwrap()
    {
        let (fields, schema) = unwrapped(Provider::OpenAi, tool);
        let validator = jsonschema::validator_for(schema).unwrap();
        let values = (0..300)
            .map(|_| random::value(&mut random, schema, schema, 12))
            .filter(|value| validator.is_valid(value));
        let outcomes: Vec<_> = values
            .map(|value| {
                (dispatcher.call_blocking(&caller(), fields["name"].as_str().unwrap(), &value), value)
            })
            .collect();
        let refused = outcomes
            .iter()
            .find(|(outcome, value)| outcome.is_error() && !value.to_string().contains("Tuple"));
        assert!(outcomes.len() > 20 && refused.is_none(), "{} {refused:?}", outcomes.len());
    }
}

#[test]
#[ignore = "needs the evaluation data in SKILLS_DATA"]
fn real_tools_suit_every_provider_or_are_refused_by_name() {
    let mut total = 0;
    for (set, refused_by_anthropic) in [("bfcl", 1), ("toole", 0), ("seal", 0), ("acebench-zh", 5)] {
        let manifest =
            Manifest::parse(&std::fs::read_to_string(data_path(set).join("tools.jsonl")).unwrap(), set)
                .unwrap();
        total += manifest.skills().len();
        for (provider, _, dialect) in dialects() {
            let list = manifest.tools(dialect);
            let (tools, errors) = (
                list.to_value(),
                list.report().findings().iter().filter(|finding| finding.severity == Severity::Error),
            );
            let refused = errors
                .inspect(|finding| {
                    assert!(
                        finding.skill.is_some() && finding.message.contains("parameter name"),
                        "{finding}"
                    );
                })
                .count();
            assert_eq!(
                refused,
                if [Provider::Anthropic, Provider::Bedrock].contains(&provider) {
                    refused_by_anthropic
                } else {
                    0
                }
            );
            assert_eq!(tools.as_array().unwrap().len() + refused, manifest.skills().len());
            assert_accepted(provider, &tools);
        }
    }
    assert_eq!(total, 7_363);
}
