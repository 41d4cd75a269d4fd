//! Run-time skills against the JSON Schema Test Suite, with each case's schema as one parameter.

use serde_json::{Value, json};
use skills_runtime::FaultKind;
use skills_runtime::spec::SkillSpec;

use crate::support::{Echo, data};

/// With an id of its own, the case's references still lead into it.
fn as_parameter(schema: &Value, draft: &str) -> Value {
    let (mut embedded, mut id) = (schema.clone(), "urn:case".to_owned());
    if let Some(object) = embedded.as_object_mut() {
        object.remove("$schema");
        // Before draft 2019, `$id` beside `$ref` is ignored.
        if draft.contains("draft-07")
            && let Some(reference) = object.remove("$ref")
        {
            object.retain(|keyword, _| keyword == "definitions");
            object.insert("allOf".into(), json!([{ "$ref": reference }]));
        }
        id = object.entry("$id").or_insert("https://example.com/case".into()).as_str().unwrap().into();
    }
    let value = if embedded.is_object() { json!({ "$ref": id }) } else { embedded.clone() };
    let store = if draft.contains("draft-07") { "definitions" } else { "$defs" };
    json!({ "$schema": draft, "properties": { "v": value }, "required": ["v"], store: { "case": embedded } })
}

/// Every case that is decided otherwise, with the default that decides it.
fn differences(file: &str, draft: &str) -> String {
    let (mut lines, mut agreed) = (Vec::new(), 0);
    for group in data(&format!("json-schema-suite/{file}.jsonl")) {
        let title =
            format!("{}: {}", group["file"].as_str().unwrap(), group["description"].as_str().unwrap());
        let echo =
            match Echo::of(SkillSpec::new("echo", "Echo.", as_parameter(&group["schema"], draft)), false) {
                Ok(echo) => echo,
                Err(report) => {
                    lines.push(format!("[schema refused] {title}: {}", report.findings()[0].message));
                    continue;
                }
            };
        for case in group["tests"].as_array().unwrap() {
            let arguments = json!({ "v": case["data"] });
            let outcome = echo.call(&arguments);
            assert_eq!(outcome.is_error(), echo.call(arguments.to_string()).is_error(), "{title}");
            let reason = match (case["valid"] == true, outcome.faults()) {
                (true, [_, ..]) if outcome.faults().iter().any(|fault| fault.kind == FaultKind::Unknown) => {
                    "unknown key"
                }
                (true, [_, ..]) if group["schema"].get("format").is_some() => "format asserted",
                (true, [fault, ..]) if fault.to_string().contains("plain digits") => "integer past 64 bits",
                (false, [])
                    if outcome.text().matches("null").count()
                        < arguments.to_string().matches("null").count() =>
                {
                    "null is absent"
                }
                (true, [_, ..]) => "refused",
                (false, []) => panic!("an invalid case ran: {title}: {case}"),
                _ => {
                    agreed += 1;
                    continue;
                }
            };
            lines.push(format!("[{reason}] {title}: {}", case["description"].as_str().unwrap()));
        }
    }
    lines.sort();
    format!("{agreed} cases agree. These do not:\n{}", lines.join("\n"))
}

#[test]
#[ignore = "needs the evaluation data in SKILLS_DATA"]
fn draft_2020_12() {
    insta::assert_snapshot!(differences("draft2020-12", "https://json-schema.org/draft/2020-12/schema"));
}

#[test]
#[ignore = "needs the evaluation data in SKILLS_DATA"]
fn draft_7() {
    insta::assert_snapshot!(differences("draft7", "http://json-schema.org/draft-07/schema#"));
}
