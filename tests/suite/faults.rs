//! What a model is told about arguments that cannot be repaired.

use serde_json::{Value, json};
use skills_runtime::{ErrorClass, FaultKind, skill, skill_type};

use crate::support::{Echo, call, faults_of};

#[skill_type]
struct Line {
    #[schemars(pattern(r"^\d+$"))]
    sku: String,
    #[schemars(range(min = 1, max = 99))]
    qty: u32,
}

/// Place an order.
#[skill]
fn order(
    #[param(max_len = 30)] lines: Vec<Line>,
    #[param(format = "email", example = "a@example.com")] mail: Option<String>,
    dry_run: Option<bool>,
) -> String {
    format!("{} {mail:?} {dry_run:?}", lines.len())
}

#[test]
fn all_faults_come_at_once_with_paths() {
    let outcome = call("order", r#"{"lines":[{"sku":{},"qty":-2},{"sku":"٣"}],"mail":"nobody","dry":true}"#);
    assert_eq!(outcome.error_class(), Some(ErrorClass::Arguments));
    assert_eq!(
        outcome.text(),
        r#"`order` did not run. Fix the following and call it again:
- lines[0].sku: expected text matching ^\d+$; got an object with 0 keys
- lines[0].qty: expected an integer from 1 to 99; got -2
- lines[1].sku: expected text matching ^\d+$; got "٣"
- lines[1].qty: missing; expected an integer from 1 to 99
- mail: expected an email address, such as "a@example.com"; got "nobody"
- dry: unknown key; did you mean "dry_run"?"#
    );
    let last = &outcome.faults()[5];
    assert_eq!(
        (last.kind, last.path.as_str(), last.nearest.as_deref()),
        (FaultKind::Unknown, "dry", Some("dry_run"))
    );
}

#[test]
fn a_required_parameter_is_named_when_missing_or_null() {
    let expected = "expected an array of at most 30 items, each item an object {qty, sku}";
    assert_eq!(faults_of(&call("order", "")), [format!("lines: missing; {expected}")]);
    assert_eq!(faults_of(&call("order", r#"{"lines":null}"#)), [format!("lines: {expected}; got null")]);
}

#[test]
fn twenty_faults_at_most_are_told_and_values_are_clipped() {
    let outcome = call(
        "order",
        &json!({ "lines": vec![json!({ "sku": "x".repeat(10_000), "qty": 1 }); 100] }).to_string(),
    );
    assert_eq!(outcome.faults().len(), 20);
    assert!(faults_of(&outcome)[0].ends_with("got an array of 100 items"));
    assert!(
        outcome.text().len() < 4_000 && outcome.text().ends_with("there are more."),
        "{}",
        outcome.text()
    );
}

#[test]
fn a_union_gives_its_shapes_and_the_fault_in_the_nearest() {
    let faults = |arguments| faults_of(&call("enums", arguments));
    assert_eq!(
        faults(r#"{"who":{"id":"x"}}"#),
        [
            "who: expected an object {id}, or an object {mail}; the faults that follow are against the nearest of these",
            "who.id: expected an integer from 0 to 4294967295; got \"x\""
        ]
    );
    assert_eq!(faults(r#"{"who":5}"#), ["who: expected an object {id}, or an object {mail}; got 5"]);
    assert_eq!(
        faults(r#"{"internal":{"kind":"Leave"}}"#),
        [r#"internal.kind: expected one of "Leaf", "Branch", "Empty"; got "Leave"; did you mean "Leaf"?"#]
    );
    assert_eq!(
        faults(r#"{"internal":{}}"#),
        [r#"internal.kind: missing; expected one of "Leaf", "Branch", "Empty""#]
    );
}

#[test]
fn conditions_are_enforced_and_explained() {
    let echo = Echo::new(json!({
        "properties": { "card": { "type": "string" }, "kind": { "enum": ["a", "b"] } },
        "dependentRequired": { "card": ["cvc"] },
        "if": { "properties": { "kind": { "const": "b" } }, "required": ["kind"] },
        "then": { "properties": { "size": { "minimum": 5 } } },
    }))
    .unwrap();
    assert!(echo.got(r#"{"card":"1","cvc":"2","kind":"b","size":5}"#).is_some());
    assert_eq!(faults_of(&echo.call(r#"{"card":"1"}"#)), ["\"cvc\" is a required property"]);
    assert_eq!(
        faults_of(&echo.call(r#"{"kind":"b","size":4}"#)),
        ["size: the value is less than the minimum of 5"]
    );
}

#[test]
fn maps_and_open_objects_take_any_key() {
    for schema in
        [json!({ "type": "object" }), json!({ "properties": { "a": {} }, "additionalProperties": true })]
    {
        assert_eq!(
            Echo::of_one(schema).got(r#"{"v":{"A":1,"b":null}}"#),
            Some(json!({ "v": { "A": 1, "b": null } }))
        );
    }
}

#[test]
fn bad_syntax_is_located() {
    assert_eq!(
        faults_of(&call("order", r#"{"lines":[] "mail":"a"}"#)),
        [r#"the arguments are not valid JSON: expected `,` or `}` at "\"mail\":\"a\"}""#]
    );
}

#[test]
fn past_a_limit_the_refusal_names_it() {
    let echo = Echo::of_one(json!({}));
    let nested = |levels: usize| format!(r#"{{"v":{}{}}}"#, "[".repeat(levels - 1), "]".repeat(levels - 1));
    let sized = |bytes: usize| format!(r#"{{"v":"{}"}}"#, "x".repeat(bytes - 8));
    for (within, beyond, limit) in [
        (nested(64), nested(65), "limit of 64 levels"),
        (sized(4 << 20), sized((4 << 20) + 9), "limit of 4 MiB"),
    ] {
        let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert!(!echo.call(&within).is_error() && !echo.call(parsed(&within)).is_error());
        for outcome in [echo.call(&beyond), echo.call(parsed(&beyond))] {
            assert!(
                outcome.faults()[0].kind == FaultKind::TooLarge && outcome.text().contains(limit),
                "{outcome:?}"
            );
        }
    }
    assert_eq!(echo.call("[".repeat(1_000_000)).faults()[0].kind, FaultKind::TooLarge);
}
