//! Making and unmaking unions, for providers that are particular about them.

use serde_json::{Value, json};
use skills_core::__private::keywords::{Object, add_note, allowed_values, named, required, types};

use crate::schema::{alternatives, drop_inapplicable, is_assertion, leaves, referent};

/// The schemas without repeats, as one.
pub(super) fn any_of(schemas: Vec<Value>) -> Value {
    let mut distinct = Vec::new();
    for schema in schemas {
        if !distinct.contains(&schema) {
            distinct.push(schema);
        }
    }
    if distinct.len() == 1 { distinct.remove(0) } else { json!({ "anyOf": distinct }) }
}

/// Splits a schema's annotations off from its constraints.
fn take_annotations(schema: &mut Value) -> Object {
    let Some(object) = schema.as_object_mut() else { return Object::new() };
    let (constraints, annotations) =
        std::mem::take(object).into_iter().partition(|(keyword, _)| is_assertion(keyword));
    *object = constraints;
    annotations
}

pub(super) fn nullable(mut schema: Value) -> Value {
    let mut outer = take_annotations(&mut schema);
    let mut branches =
        alternatives(&schema).map_or_else(|| vec![schema.clone()], |(_, branches)| branches.to_vec());
    branches.push(json!({ "type": "null" }));
    outer.insert("anyOf".into(), branches.into());
    outer.into()
}

fn type_of(value: &Value) -> &str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_i64() || number.is_u64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// The types that a schema names, or else those that its keywords are about.
fn implied_types(schema: &Value) -> Vec<String> {
    let mut names: Vec<&str> = types(schema).collect();
    if names.is_empty() {
        names.extend(allowed_values(schema).into_iter().flatten().map(type_of));
        names.extend(schema.get("properties").filter(|_| names.is_empty()).map(|_| "object"));
        names.extend(schema.get("items").filter(|_| names.is_empty()).map(|_| "array"));
        names.sort_unstable();
        names.dedup();
    }
    let has_number = names.contains(&"number");
    names.into_iter().filter(|name| !has_number || *name != "integer").map(Into::into).collect()
}

/// Gives a schema one type, or makes it a union of schemas that have one each.
pub(super) fn single_typed(schema: &mut Value) {
    let names = implied_types(schema);
    if names.is_empty() || alternatives(schema).is_some() || referent(schema).is_some() {
        return;
    }
    let mut outer = take_annotations(schema);
    let branches = names.iter().filter_map(|name| {
        let mut branch = schema.clone();
        branch["type"] = name.as_str().into();
        drop_inapplicable(&mut branch);
        if let Some(Value::Array(values)) = branch.get_mut("enum").filter(|_| names.len() > 1) {
            values.retain(|value| type_of(value) == name || (name == "number" && value.is_number()));
            if values.is_empty() {
                return None;
            }
        }
        Some(if name == "null" { json!({ "type": "null" }) } else { branch })
    });
    if let Value::Object(union) = any_of(branches.collect()) {
        outer.extend(union);
    }
    *schema = outer.into();
}

/// Lets undeclared keys have any of the values that the patterns allow.
pub(super) fn widen_extra_keys(schema: &mut Object) {
    let whole = Value::from(schema.clone());
    let Some(extra) = schema.remove("additionalProperties") else { return };
    let patterned = named(&whole, "patternProperties").into_iter().map(|(_, value)| value.clone());
    schema.insert(
        "additionalProperties".into(),
        any_of(patterned.chain(Some(extra).filter(|extra| extra != false)).collect()),
    );
}

/// A root union as one object with every branch's keys, and the branches in words.
pub(super) fn hoisted(root: &Value, definitions: &Value) -> Value {
    let mut branches = Vec::new();
    leaves(root, definitions, &mut branches);
    let mut candidates: std::collections::BTreeMap<&str, Vec<Value>> = std::collections::BTreeMap::new();
    let mut shapes = Vec::new();
    for branch in &branches {
        let mut keys = Vec::new();
        for (name, schema) in named(branch, "properties") {
            candidates.entry(name).or_default().push(schema.clone());
            let mark = if required(branch).any(|key| key == name) { "" } else { "?" };
            keys.push(match allowed_values(schema) {
                Some([only]) => format!("{name}{mark}: {only}"),
                _ => format!("{name}{mark}"),
            });
        }
        shapes.push(format!("{{{}}}", keys.join(", ")));
    }
    let always = candidates
        .keys()
        .filter(|name| branches.iter().all(|branch| required(branch).any(|key| key == **name)));
    let mut object = take_annotations(&mut root.clone());
    object.insert("required".into(), always.copied().collect());
    object.insert(
        "properties".into(),
        candidates.into_iter().map(|(name, schemas)| (name, any_of(schemas))).collect(),
    );
    if branches.iter().all(|branch| branch["additionalProperties"] == false) {
        object.insert("additionalProperties".into(), false.into());
    }
    add_note(&mut object, &format!("Send exactly one of these shapes: {}.", shapes.join(" or ")));
    object.into()
}
