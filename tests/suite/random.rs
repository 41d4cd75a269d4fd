//! Seeded random schemas, and values that lean towards fitting one.

use fastrand::Rng;
use serde_json::{Value, json};

const KEYS: [&str; 4] = ["a", "b", "c", "kind"];
const TEXTS: [&str; 6] = ["", "a", "ab", "b1", "2026-03-14", "abcd"];

/// An object schema, which may refer to its one definition.
pub fn parameters(random: &mut Rng) -> Value {
    let mut root = object(random, 3);
    root["$defs"] = json!({ "node": object(random, 1) });
    root
}

fn object(random: &mut Rng, depth: u8) -> Value {
    let keys: Vec<_> = KEYS.into_iter().filter(|_| random.bool()).collect();
    let properties: Value = keys.iter().map(|key| (*key, schema(random, depth))).collect();
    let required: Vec<_> = keys.into_iter().filter(|_| random.bool()).collect();
    let mut object = json!({ "type": "object", "properties": properties, "required": required });
    if random.u8(..6) == 0 {
        object["additionalProperties"] = if random.bool() { random.bool().into() } else { schema(random, 0) };
    }
    object
}

pub fn schema(random: &mut Rng, depth: u8) -> Value {
    let inner = |random: &mut Rng| schema(random, depth - 1);
    let mut schema = match random.u8(..if depth == 0 { 9 } else { 17 }) {
        0 | 1 => json!({ "type": "integer" }),
        2 => json!({ "type": "number" }),
        3 | 4 => json!({ "type": "string" }),
        5 => json!({ "type": &["boolean", "null", "string"][..random.usize(1..4)] }),
        6 => {
            json!({ "enum": &[json!("a"), json!("b1"), json!(2), Value::Null][random.usize(..2)..random.usize(2..5)] })
        }
        7 => json!({ "const": TEXTS[random.usize(..3)] }),
        8 => return [json!({ "$ref": "#/$defs/node" }), json!({})][usize::from(random.u8(..4) == 0)].clone(),
        9 | 10 => json!({ "type": "array", "items": inner(random) }),
        11 => json!({ "type": "array", "prefixItems": [inner(random), inner(random)], "items": false }),
        12 | 13 => object(random, depth - 1),
        14 | 15 => json!({ "anyOf": [inner(random), inner(random)] }),
        _ => json!({ if random.bool() { "oneOf" } else { "allOf" }: [inner(random), inner(random)] }),
    };
    if random.u8(..3) == 0 {
        constrain(random, &mut schema);
    }
    schema
}

pub fn constrain(random: &mut Rng, schema: &mut Value) {
    let bounds = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "maxProperties",
    ];
    let (keyword, value) = match random.usize(..12) {
        8 => ("pattern", json!(["^a.*$", "b"][random.usize(..2)])),
        9 => ("format", json!("date")),
        10 => ("multipleOf", json!(random.u8(2..4))),
        11 => ("uniqueItems", json!(true)),
        bound => (bounds[bound], json!(random.u8(..4))),
    };
    schema[keyword] = value;
}

pub fn value(random: &mut Rng, root: &Value, schema: &Value, depth: u8) -> Value {
    let pick =
        |random: &mut Rng, keyword: &str| schema[keyword].as_array().and_then(|items| random.choice(items));
    let Some(depth) = depth.checked_sub(1) else { return Value::Null };
    if let Some(pointer) = schema["$ref"].as_str() {
        return value(random, root, root.pointer(&pointer[1..]).unwrap(), depth);
    }
    if let Some(listed) = schema.get("const").or_else(|| pick(random, "enum")) {
        return listed.clone();
    }
    if let Some(branch) = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .find_map(|keyword| pick(random, keyword))
        .filter(|_| schema.get("properties").is_none())
    {
        return value(random, root, branch, depth);
    }
    let any = ["integer", "number", "string", "boolean", "null", "array", "object"][random.usize(..7)];
    match pick(random, "type").unwrap_or(&schema["type"]).as_str().unwrap_or(any) {
        "integer" => json!(random.i8(-1..6)),
        "number" => json!(f64::from(random.i8(-1..9)) / 2.0),
        "string" => json!(TEXTS[random.usize(..TEXTS.len())]),
        "boolean" => json!(random.bool()),
        "array" => (0..random.usize(..4))
            .map(|at| value(random, root, schema["prefixItems"].get(at).unwrap_or(&schema["items"]), depth))
            .collect(),
        "object" => {
            let is_required =
                |key: &str| schema["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
            let mut object = json!({});
            for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
                if is_required(key) || random.bool() {
                    object[key] = value(random, root, inner, depth);
                }
            }
            if schema["additionalProperties"] != false && random.u8(..4) == 0 {
                object[KEYS[random.usize(..4)]] = value(random, root, &schema["additionalProperties"], depth);
            }
            object
        }
        _ => Value::Null,
    }
}
