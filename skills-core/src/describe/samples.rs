//! Values made from a schema, to try a type on.

use serde_json::Value;

use super::places;
use crate::keywords::{Object, allowed_values, list, required, types};

/// The least that the schema asks for, or `None` where that is not plain.
pub fn sample(root: &Value, schema: &Value, depth: u8) -> Option<Value> {
    let inner = |schema| sample(root, schema, depth.checked_sub(1)?);
    if let Some(values) = allowed_values(schema) {
        return values.first().cloned();
    }
    let branches = ["allOf", "anyOf", "oneOf"].into_iter().any(|keyword| schema.get(keyword).is_some());
    match (places::target(root, schema), types(schema).next()) {
        (Some((definition, _)), None) => inner(definition),
        (None, None) => list(schema, "anyOf").iter().chain(list(schema, "oneOf")).find_map(inner),
        (None, Some(_)) if branches => None,
        (None, Some("null")) => Some(Value::Null),
        (None, Some("boolean")) => Some(true.into()),
        (None, Some("integer")) => Some(1.into()),
        (None, Some("number")) => Some(1.5.into()),
        (None, Some("string")) => Some(text(schema).into()),
        (None, Some("array")) => list(schema, "prefixItems").iter().map(inner).collect(),
        (None, Some("object")) => {
            let fields = required(schema)
                .map(|key| Some((key.to_owned(), inner(schema.get("properties")?.get(key)?)?)));
            fields.collect::<Option<Object>>().map(Value::Object)
        }
        _ => None,
    }
}

/// The types behind these formats parse their text.
fn text(schema: &Value) -> &'static str {
    match schema["format"].as_str() {
        Some("uuid") => "123e4567-e89b-12d3-a456-426614174000",
        Some("date") => "2026-03-14",
        Some("date-time") => "2026-03-14T09:30:00Z",
        Some("uri") => "https://example.com/",
        Some("ip" | "ipv4") => "192.0.2.1",
        _ => "a",
    }
}
