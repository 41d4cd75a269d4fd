//! Which optional fields tell `null` from absent.
//!
//! The dispatcher keeps a null only where the schema admits it, and otherwise reads it as absent.
//! So null has to leave the schema of a plain `Option<T>`, and stay in that of a patch's
//! `Option<Option<T>>`. schemars writes the same schema for both; the decoder knows the difference.

use std::cell::LazyCell;

use serde_json::Value;

use super::places::{self, Place};
use crate::expansion::ValueType;
use crate::keywords::{list, mentions, required, types};
use crate::tape::{self, Mismatch, Node, Token};

/// For each optional, nullable field under `start`: its pointer, and whether null has a meaning.
pub fn survey<F: FnOnce() -> Value>(
    root: &Value,
    start: String,
    ty: &ValueType,
    as_serialised: &LazyCell<Value, F>,
) -> Vec<(String, bool)> {
    let Some(schema) = root.pointer(&start) else { return Vec::new() };
    (places::all(root, schema, start).into_iter())
        .filter(|place| {
            place.property.is_some_and(|property| !property.required) && is_nullable(place.schema)
        })
        .map(|place| {
            let meaningful = match field_type(&place, ty) {
                Some(name) => !tape::is_option(name) || tape::is_nested_option(name),
                None => may_be_patch(&place, as_serialised),
            };
            (place.pointer, meaningful)
        })
        .collect()
}

/// The field's Rust type. Unknown where serde buffers: in tagged and untagged enums and under `flatten`.
pub fn field_type(place: &Place<'_>, ty: &ValueType) -> Option<&'static str> {
    match *(ty.decode)(Node::new(&place.document(&[Token::Probe]))).err()?.mismatch() {
        Mismatch::Probed(name) if !name.ends_with("::Content") && !name.ends_with("::Content<'_>") => {
            Some(name)
        }
        _ => None,
    }
}

/// A patch field needs `#[serde(default)]`, which shows as `"default": null` unless the field is
/// skipped when serialised or its type is not `Serialize`. In doubt, the answer is yes: a null
/// that is kept loses nothing.
fn may_be_patch(place: &Place<'_>, as_serialised: &Value) -> bool {
    if let Some(default) = place.schema.get("default") {
        return default.is_null();
    }
    let always_written = (place.pointer.rsplit_once("/properties/"))
        .and_then(|(parent, _)| as_serialised.pointer(parent))
        .zip(place.property)
        .is_some_and(|(parent, property)| required(parent).any(|key| key == property.name));
    !always_written || mentions(place.schema, &["$ref"])
}

fn is_nullable(schema: &Value) -> bool {
    types(schema).any(|name| name == "null") || list(schema, "anyOf").iter().any(is_null_only)
}

fn is_null_only(schema: &Value) -> bool {
    schema.get("type").is_some_and(|name| name == "null")
}

pub fn apply(schema: &mut Value, meaningful: bool) {
    let Some(object) = schema.as_object_mut() else { return };
    // It would claim that leaving the field out is the same as null.
    if object.get("default").is_some_and(Value::is_null) {
        object.remove("default");
    }
    if meaningful {
        return;
    }
    if let Some(Value::Array(names)) = object.get_mut("type") {
        names.retain(|name| name != "null");
        if let [only] = names.as_mut_slice() {
            object["type"] = only.take();
        }
    }
    if let Some(Value::Array(values)) = object.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(branches)) = object.get_mut("anyOf") {
        branches.retain(|branch| !is_null_only(branch));
    }
}
