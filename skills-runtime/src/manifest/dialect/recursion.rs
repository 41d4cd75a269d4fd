//! Recursive schemas, for providers that take them only in part.

use serde_json::{Value, json};
use skills_core::__private::keywords::{add_note, each_child, each_child_mut, named, required, types};

use crate::schema::{self, referent, size};

const MAX_LEVELS: usize = 3;
/// Fewer levels are written out where more would pass this many schemas.
const MAX_SIZE: usize = 1_000;

/// Whether a definition refers to another through required keys alone.
pub(super) fn is_unavoidable(root: &Value) -> bool {
    fn refers(schema: &Value) -> bool {
        let mut found =
            referent(schema).is_some() || required(schema).any(|key| refers(&schema["properties"][key]));
        each_child(schema, |keyword, child| found = found || (keyword != "properties" && refers(child)));
        found
    }
    named(root, "$defs").into_iter().any(|(_, definition)| refers(definition))
}

/// The schema without references, and how many levels of them it spells out.
pub(super) fn unrolled(root: &Value) -> (Value, usize) {
    let mut schema = root.clone();
    let definitions = schema.as_object_mut().and_then(|root| root.remove("$defs")).unwrap_or_default();
    let mut levels = 0;
    while levels < MAX_LEVELS && (levels == 0 || size_once_expanded(&schema, &definitions) <= MAX_SIZE) {
        replace_references(&mut schema, &|name| definitions[name].clone());
        levels += 1;
    }
    replace_references(&mut schema, &|name| {
        let mut stub = serde_json::Map::new();
        stub.extend(types(&definitions[name]).next().map(|name| ("type".into(), json!(name))));
        add_note(&mut stub, "It has the same shape as the one that it is inside.");
        stub.into()
    });
    (schema::for_result(&schema).unwrap_or(schema), levels)
}

fn size_once_expanded(schema: &Value, definitions: &Value) -> usize {
    let mut total = referent(schema).map_or(1, |name| size(&definitions[name]));
    each_child(schema, |_, child| total += size_once_expanded(child, definitions));
    total
}

fn replace_references(schema: &mut Value, replacement: &dyn Fn(&str) -> Value) {
    each_child_mut(schema, |_, child| replace_references(child, replacement));
    if let Some(target) = referent(schema).map(replacement)
        && let Value::Object(own) = schema
    {
        own.remove("$ref");
        *schema = json!({ "allOf": [schema.take(), target] });
    }
}
