//! Where JSON Schema keeps its subschemas, for every function that walks one.

use serde_json::{Map, Value};

pub type Object = Map<String, Value>;

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// One schema, or a list of them.
    Schemas,
    NamedSchemas,
    Data,
}

pub fn holds(keyword: &str) -> Holds {
    match keyword {
        "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else" => Holds::Schemas,
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs"
        | "definitions" => Holds::NamedSchemas,
        _ => Holds::Data,
    }
}

/// Calls `visit` with each direct subschema and the keyword that it is under.
pub fn each_child<'a>(schema: &'a Value, mut visit: impl FnMut(&'a str, &'a Value)) {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (holds(keyword), value) {
            (Holds::Schemas, Value::Array(list)) => list.iter().for_each(|child| visit(keyword, child)),
            (Holds::Schemas, child) => visit(keyword, child),
            (Holds::NamedSchemas, Value::Object(named)) => {
                named.values().for_each(|child| visit(keyword, child));
            }
            _ => {}
        }
    }
}

pub fn each_child_mut(schema: &mut Value, mut visit: impl FnMut(&str, &mut Value)) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (holds(keyword), value) {
            (Holds::Schemas, Value::Array(list)) => list.iter_mut().for_each(|child| visit(keyword, child)),
            (Holds::Schemas, child) => visit(keyword, child),
            (Holds::NamedSchemas, Value::Object(named)) => {
                named.values_mut().for_each(|child| visit(keyword, child));
            }
            _ => {}
        }
    }
}

/// Whether the schema, or any schema inside it, has one of the keywords.
pub fn mentions(schema: &Value, keywords: &[&str]) -> bool {
    let mut found = keywords.iter().any(|keyword| schema.get(keyword).is_some());
    each_child(schema, |_, child| found = found || mentions(child, keywords));
    found
}

/// The items of a keyword's list; none if it is missing.
pub fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The names in `type`, whether that is one or a list.
pub fn types(schema: &Value) -> impl Iterator<Item = &str> + Clone {
    schema.get("type").into_iter().chain(list(schema, "type")).filter_map(Value::as_str)
}

pub fn required(schema: &Value) -> impl Iterator<Item = &str> {
    list(schema, "required").iter().filter_map(Value::as_str)
}

/// A keyword's named subschemas, by name whether or not `serde_json` keeps insertion order.
pub fn named<'a>(schema: &'a Value, keyword: &str) -> Vec<(&'a str, &'a Value)> {
    schema.get(keyword).and_then(Value::as_object).map(sorted).unwrap_or_default()
}

pub fn sorted(object: &Object) -> Vec<(&str, &Value)> {
    let mut entries: Vec<_> = object.iter().map(|(name, value)| (name.as_str(), value)).collect();
    entries.sort_unstable_by_key(|(name, _)| *name);
    entries
}

/// A name as a step of a JSON pointer.
pub fn escaped(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// The values that `const` or `enum` allows.
pub fn allowed_values(schema: &Value) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or_else(|| Some(schema.get("enum")?.as_array()?))
}

/// Adds a sentence to the schema's description.
pub fn add_note(schema: &mut Object, note: &str) {
    let text = match schema.get("description").and_then(Value::as_str).map(str::trim_end) {
        None | Some("") => note.to_owned(),
        Some(text) if text.contains('\n') || note.contains('\n') => format!("{text}\n{note}"),
        Some(text) => format!("{} {note}", sentence(text)),
    };
    schema.insert("description".into(), text.into());
}

/// The text with a full stop, unless it has an ending already.
pub fn sentence(text: &str) -> String {
    let text = text.trim();
    match text.chars().next_back() {
        None | Some('.' | '!' | '?' | ':' | '。' | '！' | '？' | '：') => text.to_owned(),
        Some(last) if is_unspaced(last) => format!("{text}。"),
        Some(_) => format!("{text}."),
    }
}

/// Whether the character is Chinese or Japanese, which are written without spaces.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF65}')
}
