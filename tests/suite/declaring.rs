//! What `#[skill]` and `#[param]` put into a manifest and a tool list.

use serde_json::json;
use skills_runtime::spec::{Effects, Limit, RelationKind};
use skills_runtime::{Caller, Dispatcher, Provider, State, registry, skill, skill_type};

use crate::support::{answer, builder, call, caller, faults_of, only, parse, spec};

/// Find parcels.
///
/// # Returns
/// Their ids.
///
/// # Errors
/// Never.
#[skill(
    name = "parcel-find",
    version = "2.1.0",
    title = "Find parcels",
    when = "the user has lost a parcel",
    when = "the user asks for a list.",
    not_when = "the id is known",
    example("Where are my two parcels for Oslo?", city = "Oslo", limit = 2, tags = ["fragile"]),
    counter_example("Where is Oslo?"),
    keywords("package", "post"),
    requires(parcel_login),
    prefer_over(parcel_scan, when = "a city is known"),
    read_only,
    open_world,
    timeout = "2min"
)]
fn parcel_find(
    /// Where they go.
    #[param(min_len = 2, example = "Bergen", source = "the user's address")]
    city: &str,
    #[param(rename = "max", default = 10, min = 1, max = 50)] limit: u8,
    tags: Option<&[String]>,
) -> String {
    format!("{city} {limit} {tags:?}")
}

/// Log in.
#[skill]
fn parcel_login() {}

/// Scan everything.
#[skill(description = "Scan all parcels.", timeout = none)]
fn parcel_scan() {}

#[test]
fn the_function_stays_callable() {
    assert_eq!(parcel_find("Oslo", 1, None), "Oslo 1 None");
}

#[test]
fn attributes_are_kept_as_data() {
    let manifest = only(&["parcel-find", "parcel_login", "parcel_scan"]).manifest().unwrap();
    let [find, login, scan] = manifest.skills() else { panic!("{manifest:?}") };
    assert_eq!((find.version.as_str(), find.title.as_deref()), ("2.1.0", Some("Find parcels")));
    assert_eq!(find.description, "Find parcels.\nReturns: Their ids.");
    assert_eq!(find.examples[0].arguments, json!({ "city": "Oslo", "max": 2, "tags": ["fragile"] }));
    assert_eq!(find.keywords, ["package", "post"]);
    assert_eq!(find.effects, Effects { read_only: true, open_world: true, ..Effects::NONE });
    assert_eq!(
        (find.relations[0].kind, find.relations[0].skill.as_str()),
        (RelationKind::Requires, "parcel_login")
    );
    assert_eq!(
        [&find, &login, &scan].map(|spec| spec.limits.timeout_ms),
        [Some(Limit::Of(120_000)), None, Some(Limit::None)]
    );
    assert_eq!((login.version.as_str(), scan.description.as_str()), ("1.0.0", "Scan all parcels."));
    assert!(find.location.as_ref().unwrap().file.ends_with("declaring.rs"));
}

#[test]
fn the_tool_list_carries_guidance_and_keeps_the_declared_order() {
    let dispatcher =
        Dispatcher::builder(only(&["parcel-find", "parcel_login", "parcel_scan"])).build().unwrap();
    let list = dispatcher.tools(&caller(), Provider::OpenAi).unwrap();
    let tools = list.to_value();
    assert_eq!(
        tools[0]["function"]["description"],
        "Find parcels.\nReturns: Their ids.\n\
         Use when: the user has lost a parcel; the user asks for a list.\n\
         Do not use when: the id is known.\n\
         Call `parcel_login` first.\n\
         Prefer this over `parcel_scan` when a city is known.\n\
         Example: \"Where are my two parcels for Oslo?\" -> {\"city\":\"Oslo\",\"max\":2,\"tags\":[\"fragile\"]}\n\
         Not for: \"Where is Oslo?\""
    );
    assert_eq!(
        tools[2]["function"]["description"],
        "Scan all parcels.\nPrefer `parcel-find` over this when a city is known."
    );
    let parameters = concat!(
        r#"{"type":"object","properties":{"#,
        r#""city":{"type":"string","description":"Where they go. Source: the user's address.","minLength":2,"examples":["Bergen"]},"#,
        r#""max":{"type":"integer","minimum":1,"maximum":50,"default":10},"#,
        r#""tags":{"type":"array","items":{"type":"string"}}},"required":["city"],"additionalProperties":false}"#,
    );
    assert!(list.as_str().contains(parameters), "{list}");
}

#[test]
fn a_hint_names_no_skill_that_is_absent() {
    let list = builder("parcel-find").build().unwrap().tools(&caller(), Provider::OpenAi).unwrap();
    assert!(!list.as_str().contains("parcel_login"), "{list}");
}

#[test]
fn defaults_apply_when_a_key_is_absent_or_null() {
    assert_eq!(answer("parcel-find", r#"{"city":"Oslo"}"#), "Oslo 10 None");
    assert_eq!(answer("parcel-find", r#"{"city":"Oslo","max":null,"tags":null}"#), "Oslo 10 None");
    assert_eq!(
        answer("parcel-find", r#"{"city":"O\u0073lo\n","max":3,"tags":["a"]}"#),
        "Oslo\n 3 Some([\"a\"])"
    );
}

#[skill_type]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Paging {
    page_size: u32,
    #[serde(default)]
    offset: u32,
}

#[skill_type]
struct Sorting {
    by: Option<String>,
}

/// List things.
#[skill(example("The first five", query = "a", paging = Paging { page_size: 5, offset: 0 }, sorting = Sorting { by: None }))]
fn flat_list(query: String, #[param(flatten)] paging: Paging, #[param(flatten)] sorting: Sorting) -> String {
    format!("{query} {} {} {:?}", paging.page_size, paging.offset, sorting.by)
}

#[test]
fn flattened_fields_are_parameters() {
    let spec = spec("flat_list");
    assert!(
        spec.parameters.properties().iter().map(|(name, _)| *name).eq(["query", "pageSize", "offset", "by"])
    );
    assert_eq!(spec.examples[0].arguments, json!({ "query": "a", "pageSize": 5, "offset": 0 }));
    assert_eq!(
        answer("flat_list", r#"{"by":"age","pageSize":5,"query":"a","offset":null}"#),
        "a 5 0 Some(\"age\")"
    );
    assert_eq!(
        faults_of(&call("flat_list", r#"{"query":"a"}"#)),
        ["pageSize: missing; expected an integer from 0 to 4294967295"]
    );
}

/// Say who is calling.
#[skill]
async fn who(greeting: State<&'static str>, caller: Caller) -> String {
    let ids = [caller.user_id(), caller.conversation_id(), caller.request_id()];
    format!(
        "{} {} {ids:?} {} {}",
        *greeting,
        caller.agent(),
        caller.has_scope("a"),
        caller.context_value("n").unwrap()
    )
}

#[test]
fn state_and_caller_are_injected_and_never_shown() {
    assert_eq!(
        spec("who").parameters.as_value(),
        &json!({ "type": "object", "properties": {}, "additionalProperties": false })
    );
    let dispatcher = builder("who").state("hi").build().unwrap();
    let caller = Caller::new("bot").user("u").conversation("c").request("r").scopes(["a"]).context("n", 7);
    assert_eq!(
        dispatcher.call_blocking(&caller, "who", "{}").text(),
        r#"hi bot [Some("u"), Some("c"), Some("r")] true 7"#
    );
    assert!(dispatcher.call_blocking(&caller, "who", r#"{"caller":"root"}"#).is_error());
}

#[test]
fn awkward_declarations_work() {
    let registry = registry![awkward].unwrap();
    let names = [
        "counter_add",
        "counter_plain",
        "from_macro",
        "gated",
        "greet",
        "included",
        "longer",
        "match",
        "method_on",
        "old",
        "shadowed",
    ];
    assert!(registry.names().eq(names), "{registry:?}");
    registry.check().unwrap();
    let manifest = registry.manifest().unwrap();
    assert_eq!(
        manifest.skills()[5].description,
        "Read the description from a file.\nReturns: Nothing of note."
    );
    assert_eq!(
        manifest.skills()[7].parameters.as_value()["properties"]["type"]["enum"],
        json!(["very-low", "very-high"])
    );

    let dispatcher = Dispatcher::builder(registry).state(awkward::Counter(40)).build().unwrap();
    for (name, arguments, expected) in [
        ("counter_add", "{}", "42 for test"),
        ("counter_plain", "{}", "40"),
        ("from_macro", r#"{"text":"y"}"#, "7"),
        ("gated", r#"{"size":5}"#, "5"),
        ("greet", "{}", "hello"),
        ("longer", r#"{"first":"ab","second":"xyz","pair":[1,true]}"#, "yz"),
        ("match", r#"{"type":"very-high"}"#, "\"very-high\""),
        ("method_on", r#"{"step":1}"#, "41"),
        ("shadowed", r#"{"numbers":[1,2]}"#, "3"),
    ] {
        assert_eq!(dispatcher.call_blocking(&caller(), name, arguments).text(), expected);
    }
    for (name, arguments) in [
        ("gated", r#"{"size":6}"#),
        ("gated", r#"{"size":1,"gone":true}"#),
        ("counter_add", r#"{"step":21}"#),
    ] {
        assert!(dispatcher.call_blocking(&caller(), name, arguments).is_error(), "{arguments}");
    }
}

/// `.ci/features` runs this again with `preserve_order`, `arbitrary_precision` and the other back end.
#[test]
fn the_shops_manifest_has_the_same_bytes_in_every_build() {
    let text = serde_json::to_string_pretty(&shop::registry().unwrap().manifest().unwrap()).unwrap();
    assert_eq!(parse(&text)["format_version"], 1);
    insta::assert_snapshot!("shop_manifest", text);
}
