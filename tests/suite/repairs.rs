//! Each repair, and each neighbour of it that must be refused.

use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{FaultKind, RepairKind, skill};

use crate::support::{Echo, answer, builder, call, caller, faults_of, parse};

/// Each pair is what is sent for the one parameter, and what the skill gets.
#[track_caller]
fn assert_readings(schema: Value, repaired: &[(&str, &str)], refused: &[&str]) {
    let echo = Echo::of_one(schema);
    for (sent, meant) in repaired {
        let outcome = echo.call(format!(r#"{{"v":{sent}}}"#));
        assert_eq!(outcome.json().map(parse), Some(json!({ "v": parse(meant) })), "{sent}: {outcome:?}");
        assert_eq!(outcome.repairs().is_empty(), sent == meant, "{sent}: {outcome:?}");
    }
    for sent in refused {
        let outcome = echo.call(format!(r#"{{"v":{sent}}}"#));
        assert!(!outcome.faults().is_empty(), "{sent}: {outcome:?}");
    }
}

#[test]
fn loose_syntax() {
    let echo = Echo::new(json!({ "properties": { "a": {}, "b": {} } })).unwrap();
    for (sent, meant, kind) in [
        ("", "{}", RepairKind::NoArguments),
        (" \r\n", "{}", RepairKind::NoArguments),
        ("null", "{}", RepairKind::NoArguments),
        ("```json\r\n{\"a\":1}\r\n```\n", r#"{"a":1}"#, RepairKind::CodeFence),
        (r#""{\"a\":1}""#, r#"{"a":1}"#, RepairKind::Decoded),
        (
            r#"{'a': 'it\'s "\xe9"', 'b': (True, False, None)}"#,
            r#"{"a":"it's \"é\"","b":[true,false,null]}"#,
            RepairKind::PythonLiteral,
        ),
        (r#"{"a":[1,],}"#, r#"{"a":[1]}"#, RepairKind::TrailingComma),
        ("{\"a\":\"//x\" /* y */ // z\n}", r#"{"a":"//x"}"#, RepairKind::Comment),
        ("{a:1}", r#"{"a":1}"#, RepairKind::BareKey),
        ("{\"a\":\"x\ny\"}", r#"{"a":"x\ny"}"#, RepairKind::RawNewline),
    ] {
        let outcome = echo.call(sent);
        assert_eq!(outcome.json().map(parse), Some(parse(meant)), "{sent}: {outcome:?}");
        assert!(outcome.repairs().iter().map(|repair| repair.kind).eq([kind]), "{sent}: {outcome:?}");
    }
    assert_eq!(echo.got(Value::Null), Some(json!({})));
    assert_eq!(echo.got("\u{FEFF}{\"a\":1,\"b\":2,\"a\":1}"), Some(json!({ "a": 1, "b": 2 })));
    for (sent, kind) in [
        (r#"{"a":["one","two""#, FaultKind::CutOff),
        ("```json\n{\"a\":1}", FaultKind::CutOff),
        (r#"{"a":1}{"a":2}"#, FaultKind::Unreadable),
        (r#"{"a":1,"\u0061":2}"#, FaultKind::Unreadable),
        (r#"{"a":NaN}"#, FaultKind::Unreadable),
        (r#"{"a":1e999}"#, FaultKind::Unreadable),
        (r#"{"a":1/2}"#, FaultKind::Unreadable),
        (r#"{"a":(1)}"#, FaultKind::Unreadable),
        (r#"{"a":hello}"#, FaultKind::Unreadable),
        (r#"{"a":"C:\dir"}"#, FaultKind::Unreadable),
        (r#"{"a":"\ud800"}"#, FaultKind::Unreadable),
        (r#""{\"a\":1""#, FaultKind::Invalid),
    ] {
        assert_eq!(echo.call(sent).faults().first().map(|fault| fault.kind), Some(kind), "{sent}");
    }
}

#[test]
fn numbers() {
    assert_readings(
        json!({ "type": "integer" }),
        &[
            ("20", "20"),
            (r#""20""#, "20"),
            (r#"" 20 ""#, "20"),
            (r#""２０""#, "20"),
            ("20.0", "20"),
            ("2e1", "20"),
            (r#""-20.0""#, "-20"),
        ],
        &[
            r#""page_2""#,
            r#""1,000""#,
            "2.5",
            r#""2.5""#,
            "9007199254740993.0",
            "1e19",
            r#""NaN""#,
            r#""""#,
            r#""four""#,
            "true",
            r#""0x10""#,
        ],
    );
    assert_readings(
        json!({ "type": "number", "maximum": 5 }),
        &[(r#""1.5""#, "1.5"), ("2.0", "2.0")],
        &[r#""6""#, r#""1,5""#, r#""inf""#],
    );
}

#[test]
fn booleans_and_text() {
    let words = [
        ("\"true\"", "true"),
        ("\"False\"", "false"),
        ("\"yes\"", "true"),
        ("\"no\"", "false"),
        ("\"是\"", "true"),
        ("\"否\"", "false"),
        ("0", "false"),
        ("1", "true"),
    ];
    assert_readings(json!({ "type": "boolean" }), &words, &["\"maybe\"", "\"on\"", "2", "0.5", "null"]);
    assert_readings(
        json!({ "type": "string" }),
        &[("-12", "\"-12\""), ("\"[1]\"", "\"[1]\"")],
        &["1.5", "1.0", "{}", "[]", r#"["a","b"]"#, "true"],
    );
}

#[test]
fn containers() {
    let list = |items: Value| json!({ "type": "array", "items": items });
    assert_readings(
        list(json!({ "type": "integer" })),
        &[
            (r#""[7,8]""#, "[7,8]"),
            (r#""['7', 8.0]""#, "[7,8]"),
            ("7", "[7]"),
            (r#""7""#, "[7]"),
            ("[[7]]", "[7]"),
        ],
        &["null", r#""7,8""#, r#""[7,8""#, r"[7,null]"],
    );
    assert_readings(
        list(json!({ "type": "string" })),
        &[(r#""a b""#, r#"["a b"]"#)],
        &[r#""a, b""#, r#""甲，乙""#, r#""""#, r#"" ""#, r#""[\"a\"""#],
    );
    assert_readings(
        json!({ "type": "integer" }),
        &[("[7]", "7"), (r#"["7"]"#, "7")],
        &["[7,8]", "[null]", "[]"],
    );
    let point = json!({ "type": "object", "properties": { "x": { "type": "integer" } } });
    assert_readings(
        list(point.clone()),
        &[(r#"{"x":1}"#, r#"[{"x":1}]"#), (r#"["{\"X\":\"1\"}"]"#, r#"[{"x":1}]"#)],
        &[r#"{"y":1}"#],
    );
    assert_readings(
        json!({ "additionalProperties": point }),
        &[(r#"{"A_b":{"X":1}}"#, r#"{"A_b":{"x":1}}"#)],
        &[],
    );
}

#[test]
fn two_readings_are_refused() {
    let rows = json!({ "type": "array", "items": { "type": "array", "items": { "type": "integer" } } });
    assert_readings(rows, &[("[1]", "[[1]]"), ("[[1,2],3]", "[[1,2],[3]]")], &["[1,2]"]);
    assert_readings(json!({ "type": ["string", "boolean"] }), &[("2", "\"2\"")], &["1"]);
    assert_readings(json!({ "enum": ["ab", "a_b", "1-2"] }), &[], &["\"AB\"", "\"12\""]);
    let object = |kind: &str| json!({ "type": "object", "properties": { "n": { "type": kind } } });
    assert_readings(
        json!({ "anyOf": [object("string"), object("boolean")] }),
        &[(r#"{"n":2}"#, r#"{"n":"2"}"#)],
        &[r#"{"n":1}"#],
    );
}

#[test]
fn spelling_and_dates() {
    let states = [
        ("\"In Transit\"", "\"in_transit\""),
        ("\"IN-TRANSIT\"", "\"in_transit\""),
        ("\"inTransit\"", "\"in_transit\""),
    ];
    assert_readings(
        json!({ "enum": ["in_transit", "é"] }),
        &states,
        &["\"transit\"", "\"É\"", "\"_in_transit\""],
    );
    assert_readings(
        json!({ "type": "string", "format": "date" }),
        &[
            ("\"2026/3/14\"", "\"2026-03-14\""),
            ("\"2026年3月14日\"", "\"2026-03-14\""),
            ("\"2026-3-4\"", "\"2026-03-04\""),
        ],
        &["\"03/04/2026\"", "\"last week\"", "\"2026/2/30\"", "\"2026/3-14\"", "\"26/3/14\"", "20260314"],
    );
}

#[test]
fn keys_are_respelled_and_never_dropped() {
    let outcome = call("order", r#"{"Lines":[],"dryRun":"true"}"#);
    assert_eq!(outcome.text(), "0 None Some(true)");
    let repairs: Vec<_> =
        outcome.repairs().iter().map(|repair| (repair.path.as_str(), repair.kind)).collect();
    assert_eq!(
        repairs,
        [
            ("lines", RepairKind::KeySpelling),
            ("dry_run", RepairKind::KeySpelling),
            ("dry_run", RepairKind::ToBoolean)
        ]
    );
    for colliding in
        [r#"{"lines":[],"dryRun":true,"dry_run":false}"#, r#"{"lines":[],"dryRun":true,"dry-run":false}"#]
    {
        assert_eq!(call("order", colliding).faults()[0].kind, FaultKind::Unknown);
    }
}

#[test]
fn repair_reaches_through_references_unions_and_flattening() {
    let sent = r#"{"internal":{"Kind":"branch","value":"1","children":"[{'kind':'LEAF','Label':5}]"},"mixed":{"name":1,"ID":"2","t":"nothing"}}"#;
    let meant = json!({
        "internal": { "kind": "Branch", "value": 1, "children": [{ "kind": "Leaf", "label": "5" }] },
        "mixed": { "name": "1", "id": 2, "t": "Nothing" },
    });
    assert_eq!(parse(&answer("enums", sent)), meant);
    assert_eq!(answer("flat_list", r#"{"query":"a","page_size":"5"}"#), "a 5 0 None");
}

#[test]
fn only_the_faults_that_remain_are_reported() {
    assert_eq!(
        faults_of(&call("order", r#"{"lines":[{"sku":1,"qty":"100"}]}"#)),
        ["lines[0].qty: expected an integer from 1 to 99; got \"100\""]
    );
}

#[test]
fn a_blank_is_dropped_only_in_a_read_only_skill() {
    let mut spec = SkillSpec::new(
        "echo",
        "Echo.",
        json!({ "properties": { "age": { "type": "integer" }, "name": { "type": "string" } } }),
    );
    assert_eq!(Echo::of(spec.clone(), true).unwrap().got(r#"{"age":""}"#), None);
    spec.effects.read_only = true;
    assert_eq!(Echo::of(spec, true).unwrap().got(r#"{"age":"","name":""}"#), Some(json!({ "name": "" })));
}

/// Dig.
#[skill]
fn dig(depth: Option<u32>, #[param(default = true)] deep: bool) -> String {
    format!("{depth:?} {deep}")
}

#[test]
fn with_repair_off_only_null_and_whole_floats_are_taken() {
    assert_eq!(answer("dig", r#"{"depth":"4","deep":"false"}"#), "Some(4) false");
    let dispatcher = builder("dig").repair(false).build().unwrap();
    let call = |arguments| dispatcher.call_blocking(&caller(), "dig", arguments);
    assert_eq!(call(r#"{"depth":4.0,"deep":null}"#).text(), "Some(4) true");
    for loose in
        [r#"{"depth":"4"}"#, r#"{"Depth":4}"#, "{'depth':4}", r#"{"depth":4,}"#, r#"{"depth":[4]}"#, ""]
    {
        assert!(call(loose).is_error(), "{loose}");
    }
}

#[test]
fn unions_that_look_alike_do_not_multiply_the_work() {
    let branch = |extra: &str| json!({ "type": "object", "properties": { "next": { "$ref": "#/$defs/n" }, extra: { "type": "integer" } } });
    let echo = Echo::new(json!({
        "properties": { "v": { "$ref": "#/$defs/n" } },
        "$defs": { "n": { "anyOf": [branch("a"), branch("b"), branch("c"), { "type": "integer" }] } },
    }))
    .unwrap();
    // Trying every branch at every level would take 3^60 steps.
    let nested = |levels: usize, leaf: &str| {
        format!(r#"{{"v":{}{leaf}{}}}"#, r#"{"next":"#.repeat(levels), "}".repeat(levels))
    };
    assert!(echo.call(nested(60, "\"x\"")).is_error());
    assert_eq!(echo.got(nested(60, "\"7\"")), Some(parse(&nested(60, "7"))));
}
