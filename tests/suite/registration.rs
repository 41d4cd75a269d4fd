//! Registries across crates, and the mistakes that stop one from being built.

use serde_json::json;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Dispatcher, DynamicSkill, Registry, Report, registry, skill};

use crate::support::{Echo, builder, caller, echo, only};

fn codes(report: &Report) -> Vec<&str> {
    report.findings().iter().map(|finding| finding.code.as_str()).collect()
}

#[test]
fn a_crate_that_no_code_uses_is_linked_when_named() {
    let dispatcher = Dispatcher::builder(registry![extras].unwrap()).build().unwrap();
    assert_eq!(dispatcher.call_blocking(&caller(), "whisper", "{}").text(), "psst");
}

#[test]
fn the_same_name_and_version_twice_gives_both_places() {
    let report = registry![extras, flawed].unwrap_err();
    let [finding] = report.findings() else { panic!("{report}") };
    assert_eq!((finding.code.as_str(), finding.skill.as_deref()), ("duplicate", Some("lookup")));
    let text = report.to_string().replace('\\', "/");
    assert!(text.contains("flawed/src/lib.rs:11") && text.contains("extras/src/lib.rs:15"), "{text}");
    assert!(codes(&Registry::linked().unwrap_err()).contains(&"duplicate"));
}

#[test]
fn a_prefix_keeps_two_crates_apart() {
    let dispatcher = Dispatcher::builder(registry![extras => "x_", flawed].unwrap()).build().unwrap();
    let answers =
        ["x_lookup", "lookup"].map(|name| dispatcher.call_blocking(&caller(), name, "{}").text().to_owned());
    assert_eq!(answers, ["extras", "flawed"]);
    assert_eq!(codes(&registry![extras => "x."].unwrap_err()), ["name", "name"]);
}

#[test]
fn the_order_of_crates_does_not_change_a_manifest() {
    let text = |registry: Result<Registry, Report>| {
        serde_json::to_string(&registry.unwrap().manifest().unwrap()).unwrap()
    };
    assert_eq!(text(registry![extras, awkward]), text(registry![awkward, extras]));
}

#[test]
fn a_crate_without_skills_is_an_error_that_lists_the_others() {
    let report = registry![renamed].unwrap_err();
    assert_eq!(codes(&report), ["no-skills"]);
    assert!(report.to_string().contains("`unservable`"), "{report}");
}

#[test]
fn a_flattened_union_a_clash_of_fields_or_redacted_text_fails_before_serving() {
    let report = registry![renamed as unservable].unwrap_err();
    let messages: Vec<_> = report.findings().iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(
        messages,
        [
            "`command` is flattened, but its type is not a plain struct",
            "it redacts `phone`, but its result has no fields",
            "two parameters are both sent as `limit`"
        ]
    );
}

#[test]
fn state_must_be_provided_exactly_once() {
    let report = builder("who").build().unwrap_err();
    assert!(
        report.to_string().contains("`&str`, which nobody provided")
            && report.to_string().contains("declaring.rs:"),
        "{report}"
    );
    assert_eq!(codes(&builder("who").state("a").state("b").build().unwrap_err()), ["state"]);
}

#[test]
fn narrowing_to_an_unknown_name_suggests_one() {
    assert!(
        registry![extras]
            .unwrap()
            .only(["wisper"])
            .unwrap_err()
            .to_string()
            .contains("did you mean `whisper`?")
    );
}

macro_rules! versions {
    ($($name:ident $version:literal)*) => {$(
        /// Say the version.
        #[skill(name = "versioned", version = $version)]
        fn $name() -> &'static str {
            $version
        }
    )*};
}

versions!(v9 "1.9.0" v10 "1.10.0" beta "2.0.0-beta.1");

#[test]
fn the_newest_stable_version_answers() {
    let outcome = builder("versioned").build().unwrap().call_blocking(&caller(), "versioned", "{}");
    assert_eq!((outcome.text(), outcome.version().unwrap().to_string().as_str()), ("1.10.0", "1.10.0"));
}

#[test]
fn run_time_skills_share_the_registry() {
    let spec = |name: &str| {
        SkillSpec::new(name, "Echo.", json!({ "properties": { "n": { "type": "integer", "default": 3 } } }))
    };
    let agent = DynamicSkill::blocking(spec("agent"), |_, caller| Ok(caller.agent().to_owned()));
    let registry = only(&["pick"]).with(echo(spec("echo"))).unwrap().with(agent).unwrap();
    assert_eq!(codes(&registry.clone().with(echo(spec("pick"))).unwrap_err()), ["duplicate"]);
    assert_eq!(codes(&registry.clone().with(echo(spec("a.b"))).unwrap_err()), ["name"]);
    assert_eq!(codes(&registry.clone().merge(only(&["pick"])).unwrap_err()), ["duplicate"]);

    let dispatcher = Dispatcher::builder(registry).build().unwrap();
    let text = |name, arguments| dispatcher.call_blocking(&caller(), name, arguments).text().to_owned();
    assert_eq!(
        [text("echo", r#"{"n":null}"#), text("agent", "{}"), text("pick", r#"{"index":0}"#)],
        ["{}", "test", "1"]
    );
}

#[test]
fn a_bad_schema_is_refused_with_its_cause() {
    for (schema, cause) in [
        (json!({ "type": "array" }), "must be `object`"),
        (json!({ "properties": { "a": { "type": "strng" } } }), "/properties/a/type"),
        (json!({ "properties": { "a": { "pattern": "(?=a)b" } } }), "look-around"),
        (json!({ "properties": { "a": { "$ref": "#/$defs/gone" } } }), "/$defs/gone"),
        (json!({ "properties": { "a": { "$ref": "file:///etc/hostname" } } }), "file:///etc/hostname"),
    ] {
        let report = Echo::new(schema).err().unwrap();
        assert!(report.to_string().contains(cause), "{report}");
    }
}

#[test]
fn references_that_double_at_each_level_stay_small() {
    let level = |n: usize| json!({ "properties": { "a": { "$ref": format!("#/$defs/{}", n + 1) }, "b": { "$ref": format!("#/$defs/{}", n + 1) } } });
    let mut definitions: serde_json::Value = (0..40).map(|n| (n.to_string(), level(n))).collect();
    definitions["40"] = json!({ "type": "integer" });
    let echo = Echo::new(json!({ "$ref": "#/$defs/0", "$defs": definitions })).unwrap();
    assert!(echo.got(r#"{"a":{"b":{}}}"#).is_some() && echo.got(r#"{"a":{"c":{}}}"#).is_none());
}
