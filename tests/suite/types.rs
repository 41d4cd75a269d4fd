//! Parameter and result types.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;
use std::num::NonZeroU8;
use std::path::Path;

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use skills_runtime::{Content, Error, Part, skill, skill_type};

use crate::support::{answer, call, faults_of, only, parse, spec};

#[skill_type]
#[derive(Debug)]
pub enum External {
    Unit,
    Newtype(u8),
    Tuple(u8, bool),
    Struct { id: u8, note: Option<String> },
}

#[skill_type]
#[derive(Debug)]
pub struct Tree {
    value: i8,
    #[serde(default)]
    children: Vec<Internal>,
}

#[skill_type]
#[derive(Debug)]
#[serde(tag = "kind")]
pub enum Internal {
    Leaf { label: Option<String> },
    Branch(Tree),
    Empty,
}

#[skill_type]
#[derive(Debug)]
#[serde(tag = "t", content = "c")]
pub enum Adjacent {
    Point { x: u8, y: Option<u8> },
    Nothing,
}

#[skill_type]
#[derive(Debug)]
#[serde(untagged)]
pub enum Who {
    Id { id: u32 },
    Mail { mail: String },
}

#[skill_type]
#[derive(Debug)]
pub struct Mixed {
    name: String,
    #[serde(flatten)]
    who: Who,
    #[serde(flatten)]
    at: Adjacent,
}

/// Take enums of every representation.
#[skill]
fn enums(
    external: Option<External>,
    internal: Option<Internal>,
    adjacent: Option<Adjacent>,
    who: Option<Who>,
    mixed: Option<Mixed>,
) -> Value {
    let all = json!({ "external": external, "internal": internal, "adjacent": adjacent, "who": who, "mixed": mixed });
    all.as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key, value.clone()))
        .collect()
}

#[test]
fn every_enum_representation_arrives_intact() {
    for arguments in [
        json!({ "external": "Unit" }),
        json!({ "external": { "Newtype": 1 } }),
        json!({ "external": { "Tuple": [1, true] } }),
        json!({ "external": { "Struct": { "id": 1, "note": null } } }),
        json!({ "internal": { "kind": "Branch", "value": -1, "children": [{ "kind": "Leaf", "label": null }, { "kind": "Empty" }] } }),
        json!({ "adjacent": { "c": { "x": 1, "y": null }, "t": "Point" } }),
        json!({ "who": { "mail": "a" } }),
        json!({ "mixed": { "name": "a", "id": 2, "t": "Nothing" } }),
    ] {
        assert_eq!(parse(&answer("enums", &arguments.to_string())), arguments);
    }
    assert!(!only(&["enums", "scalars", "collections", "patch"]).check().unwrap().has_errors());
}

#[test]
fn no_key_is_dropped_at_any_depth() {
    for (arguments, path) in [
        (json!({ "external": { "Struct": { "id": 1, "x": 0 } } }), "external.Struct.x"),
        (json!({ "internal": { "kind": "Empty", "x": 0 } }), "internal.x"),
        (
            json!({ "internal": { "kind": "Branch", "value": 0, "children": [{ "kind": "Branch", "value": 0, "x": 0 }] } }),
            "internal.children[0].x",
        ),
        (json!({ "adjacent": { "t": "Point", "c": { "x": 1, "z": 0 } } }), "adjacent.c.z"),
        // serde alone would take the first variant and lose `mail`.
        (json!({ "who": { "id": 1, "mail": "a" } }), "who.mail"),
        (json!({ "mixed": { "name": "a", "id": 2, "t": "Nothing", "x": 0 } }), "mixed.x"),
    ] {
        let faults = faults_of(&call("enums", &arguments.to_string()));
        assert!(faults.iter().any(|fault| fault.starts_with(&format!("{path}: unknown key"))), "{faults:?}");
    }
}

/// Take scalars at their limits.
#[skill]
fn scalars(
    unsigned: Option<u64>,
    signed: Option<i64>,
    wide: Option<i128>,
    small: Option<NonZeroU8>,
    float: Option<f32>,
    letter: Option<char>,
) -> Value {
    json!([unsigned, signed, wide, small, float, letter])
}

#[test]
fn sixty_four_bit_integers_survive_in_and_out() {
    let sent = r#"{"unsigned":18446744073709551615,"signed":-9223372036854775808,"wide":9007199254740993}"#;
    assert_eq!(
        answer("scalars", sent),
        "[18446744073709551615,-9223372036854775808,9007199254740993,null,null,null]"
    );
    assert_eq!(
        answer("scalars", r#"{"unsigned":"18446744073709551615"}"#),
        "[18446744073709551615,null,null,null,null,null]"
    );
}

#[test]
fn nothing_is_rounded_or_clamped() {
    for arguments in [
        r#"{"unsigned":18446744073709551616}"#,
        r#"{"signed":-9223372036854775809}"#,
        r#"{"signed":9223372036854775808}"#,
        r#"{"unsigned":9007199254740993.0}"#,
        r#"{"unsigned":1.00000000000000000001}"#,
        r#"{"unsigned":1e-400}"#,
        r#"{"unsigned":-1}"#,
        r#"{"small":0}"#,
        r#"{"float":1e39}"#,
        r#"{"letter":"ab"}"#,
    ] {
        assert_eq!(faults_of(&call("scalars", arguments)).len(), 1, "{arguments}");
    }
}

/// Take collections and borrowed values.
#[skill]
fn collections(
    set: Option<BTreeSet<u8>>,
    by_id: Option<BTreeMap<u32, String>>,
    by_name: Option<&HashMap<String, Option<u8>>>,
    pair: Option<[u8; 2]>,
    path: Option<&Path>,
    text: Option<Cow<'_, str>>,
    any: Option<Value>,
) -> Value {
    json!([set, by_id, by_name, pair, path, text, any])
}

#[test]
fn collections_arrive_intact() {
    let sent = r#"{"set":[2,1],"by_id":{"7":"a"},"by_name":{"Odd Key":null},"pair":[1,2],"path":"a/b","text":"é","any":{"k":[null,1.5]}}"#;
    assert_eq!(
        answer("collections", sent),
        r#"[[1,2],{"7":"a"},{"Odd Key":null},[1,2],"a/b","é",{"k":[null,1.5]}]"#
    );
    for lossy in [
        r#"{"set":[1,1]}"#,
        r#"{"by_id":{"7":"a","07":"b"}}"#,
        r#"{"by_id":{"x":"a"}}"#,
        r#"{"pair":[1,2,3]}"#,
    ] {
        assert_eq!(faults_of(&call("collections", lossy)).len(), 1, "{lossy}");
    }
}

/// Take a type that is stricter than its schema.
#[skill]
fn hosts(addresses: Vec<IpAddr>, port: u16) -> usize {
    addresses.len() + usize::from(port)
}

#[test]
fn a_types_own_refusal_comes_with_the_other_faults() {
    assert_eq!(
        faults_of(&call("hosts", r#"{"addresses":["::1","nope"],"port":70000}"#)),
        ["port: expected an integer from 0 to 65535; got 70000", "addresses[1]: invalid IP address syntax"]
    );
}

#[allow(clippy::option_option)]
fn keep_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

#[skill_type]
#[derive(Debug)]
#[allow(clippy::option_option)]
struct Patch {
    #[serde(default, deserialize_with = "keep_null", skip_serializing_if = "Option::is_none")]
    nickname: Option<Option<String>>,
    age: Option<Option<u8>>,
    #[serde(default = "five")]
    retries: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    plain: Option<u8>,
}

fn five() -> Option<u8> {
    Some(5)
}

#[skill_type]
#[derive(Debug)]
#[serde(tag = "op")]
#[allow(clippy::option_option)]
enum Edit {
    Rename {
        #[serde(default, deserialize_with = "keep_null")]
        to: Option<Option<String>>,
    },
}

/// Tell null from absent.
#[skill]
#[allow(clippy::option_option)]
fn patch(patch: Option<Patch>, note: Option<Option<String>>, edit: Option<Edit>) -> String {
    format!(
        "{:?} {note:?} {edit:?}",
        patch.map(|patch| (patch.nickname, patch.age, patch.retries, patch.plain))
    )
}

#[test]
fn null_is_kept_only_where_the_type_tells_it_from_absent() {
    assert_eq!(
        answer("patch", r#"{"patch":{},"edit":{"op":"Rename"}}"#),
        "Some((None, None, Some(5), None)) None Some(Rename { to: None })"
    );
    assert_eq!(
        answer(
            "patch",
            r#"{"patch":{"nickname":null,"age":null,"retries":null,"plain":null},"note":null,"edit":{"op":"Rename","to":null}}"#
        ),
        "Some((Some(None), Some(None), Some(5), None)) Some(None) Some(Rename { to: Some(None) })"
    );
    let spec = spec("patch");
    let fields = &spec.parameters.as_value()["properties"]["patch"]["properties"];
    assert_eq!(
        (&fields["nickname"]["type"], &fields["plain"]["type"]),
        (&json!(["string", "null"]), &json!("integer"))
    );
}

#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Receipt {
    total_cents: u64,
    #[serde(skip)]
    _margin: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

type Fallible<T> = Result<T, Error>;

macro_rules! returning {
    ($($name:ident -> $ty:ty = $value:expr;)*) => {$(
        /// Return a value.
        #[skill]
        fn $name() -> $ty {
            $value
        }
    )*};
}

returning! {
    gives_nothing -> () = ();
    gives_string -> String = "a \"b\"".into();
    gives_cow -> Fallible<Cow<'static, str>> = Ok("c".into());
    gives_option -> Option<String> = None;
    gives_struct -> anyhow::Result<Receipt> = Ok(Receipt { total_cents: 5, _margin: 1, note: None });
    gives_media -> Fallible<Content> = Ok(Content::new().text("See:").image("image/png", [1, 2]));
}

/// Take more parameters than are bound at once.
#[skill]
#[allow(clippy::too_many_arguments, clippy::many_single_char_names)]
async fn ten(
    a: u8,
    b: u8,
    c: u8,
    d: u8,
    e: u8,
    f: u8,
    g: u8,
    h: u8,
    i: u8,
    #[param(default = 10)] j: u8,
) -> [u8; 10] {
    [a, b, c, d, e, f, g, h, i, j]
}

#[test]
fn each_of_many_parameters_gets_its_own_value() {
    assert_eq!(
        answer("ten", r#"{"i":9,"h":8,"g":7,"f":6,"e":5,"d":4,"c":3,"b":2,"a":1}"#),
        "[1,2,3,4,5,6,7,8,9,10]"
    );
}

#[test]
fn text_is_returned_as_it_is_and_the_rest_as_json() {
    for (name, text, is_json) in [
        ("gives_nothing", "Done.", false),
        ("gives_string", "a \"b\"", false),
        ("gives_cow", "c", false),
        ("gives_option", "null", true),
        ("gives_struct", r#"{"totalCents":5}"#, true),
        ("gives_media", "See:\n[image/png, 2 bytes]", false),
    ] {
        let outcome = call(name, "{}");
        assert_eq!(
            (outcome.text(), outcome.json().is_some(), spec(name).output.is_some()),
            (text, is_json, is_json),
            "{name}"
        );
    }
    assert!(
        matches!(call("gives_media", "{}").content().unwrap().parts(), [Part::Text(_), Part::Image(image)] if image.data == [1, 2])
    );
}

#[test]
fn the_output_schema_is_that_of_what_is_written() {
    let properties =
        json!({ "totalCents": { "type": "integer", "minimum": 0 }, "note": { "type": ["string", "null"] } });
    assert_eq!(
        spec("gives_struct").output.unwrap().as_value(),
        &json!({ "type": "object", "properties": properties, "required": ["totalCents"] })
    );
}

/// It reads a number or its text and writes the text, as `rust_decimal`'s does.
#[derive(Debug)]
struct Decimal(f64);

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer)?
            .to_string()
            .trim_matches('"')
            .parse()
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

impl serde::Serialize for Decimal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl schemars::JsonSchema for Decimal {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Decimal".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "number"], "pattern": r"^-?\d+(\.\d+)?$" })
    }
}

#[skill_type]
struct Fee {
    #[schemars(range(max = 5))]
    amount: Decimal,
}

const WARMEST: f32 = 0.7;

/// Have bounds that are easy to get wrong.
#[skill(example("Pay", amount = Decimal(19.99), fee = Fee { amount: Decimal(0.5) }))]
fn bounded(
    #[param(max = 100, default = Decimal(1.5))] amount: Decimal,
    #[param(max_len = 3)] _code: Option<Decimal>,
    #[param(rename = "fee")] _charge: Option<Fee>,
    #[param(max = WARMEST)] _warmth: Option<f32>,
    #[param(max = 10 * 1024 * 1024 * 1024)] _bytes: Option<u64>,
) -> Decimal {
    amount
}

#[test]
fn a_bound_is_the_one_that_was_written_and_holds_for_each_spelling() {
    assert_eq!(answer("bounded", r#"{"amount":"99.5","warmth":0.7,"bytes":10737418240}"#), r#""99.5""#);
    let beyond = r#"{"amount":"5000","code":12345,"fee":{"amount":"6"},"warmth":0.71,"bytes":10737418241}"#;
    assert_eq!(faults_of(&call("bounded", beyond)).len(), 5);
    assert_eq!(spec("bounded").examples[0].arguments, json!({ "amount": 19.99, "fee": { "amount": 0.5 } }));
    only(&["bounded"]).check().unwrap();
}

/// Change a note, or clear it. Its state has the name of a parameter.
#[skill(example("Keep it", note = None), example("Clear it", note = Some(None)))]
#[allow(clippy::option_option)]
fn renote(_note: skills_runtime::Caller, note: Option<Option<String>>) -> String {
    format!("{note:?}")
}

#[test]
fn an_example_means_what_it_was_written_as() {
    let answers =
        spec("renote").examples.into_iter().map(|example| answer("renote", &example.arguments.to_string()));
    assert_eq!(answers.collect::<Vec<_>>(), ["None", "Some(None)"]);
}
