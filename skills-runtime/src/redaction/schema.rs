//! Keeping a result's schema true once fields are hidden.

use serde_json::{Value, json};
use skills_core::__private::keywords::allowed_values;
use skills_core::spec::Redaction;

use super::{ANY_KEY, steps};
use crate::arguments::HIDDEN;
use crate::schema::referent;

/// What may stop being true of a value when a part of it is hidden.
const FRAGILE: [&str; 12] = [
    "uniqueItems",
    "contains",
    "minContains",
    "maxContains",
    "allOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// Lets a normal schema take the mask at the path. Says whether a field is declared there.
pub(crate) fn widen(schema: &mut Value, redaction: &Redaction) -> bool {
    let definitions = schema.get("$defs").cloned();
    let is_declared = walk(schema, &steps(redaction), definitions.as_ref().unwrap_or(&Value::Null), &[]);
    if let (Some(root), Some(definitions)) = (schema.as_object_mut(), definitions) {
        root.insert("$defs".into(), definitions);
    }
    is_declared
}

/// `entered` holds the definitions that were opened since the last key.
fn walk(schema: &mut Value, path: &[&str], definitions: &Value, entered: &[&str]) -> bool {
    let Some((&key, rest)) = path.split_first() else {
        *schema = json!({ "anyOf": [schema.take(), { "type": "string", "const": HIDDEN }] });
        return true;
    };
    // A copy, since the definition is also used where nothing is hidden.
    if let Some(name) = referent(schema).map(str::to_owned) {
        let recurs = entered.contains(&name.as_str());
        *schema = if recurs { json!({}) } else { definitions[&name].clone() };
        return walk(schema, path, definitions, &[entered, &[name.as_str()]].concat());
    }
    loosen(schema);
    let mut is_declared = false;
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        is_declared |= match (keyword.as_str(), inner) {
            ("anyOf" | "prefixItems", Value::Array(parts)) => {
                parts
                    .iter_mut()
                    .map(|part| walk(part, path, definitions, entered))
                    .filter(|found| *found)
                    .count()
                    > 0
            }
            ("items", items) => walk(items, path, definitions, entered),
            ("properties" | "patternProperties", Value::Object(fields)) => {
                let is_pattern = keyword == "patternProperties";
                let reached =
                    fields.iter_mut().filter(|(name, _)| is_pattern || key == ANY_KEY || *name == key);
                let found =
                    reached.map(|(_, field)| walk(field, rest, definitions, &[])).filter(|found| *found);
                found.count() > 0 && (key == ANY_KEY || !is_pattern)
            }
            // A map could hold any key, so it proves no name right.
            ("additionalProperties", values @ Value::Object(_)) => {
                walk(values, rest, definitions, &[]) && key == ANY_KEY
            }
            _ => false,
        };
    }
    is_declared
}

fn loosen(schema: &mut Value) {
    let lists_wholes =
        allowed_values(schema).into_iter().flatten().any(|value| value.is_object() || value.is_array());
    let Some(object) = schema.as_object_mut() else { return };
    object.retain(|keyword, _| {
        !(FRAGILE.contains(&keyword.as_str())
            || lists_wholes && ["const", "enum"].contains(&keyword.as_str()))
    });
    // With its tag hidden, a value can fit several variants.
    if let Some(variants) = object.remove("oneOf") {
        object.insert("anyOf".into(), variants);
    }
}
