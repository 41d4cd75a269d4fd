//! The one walker: from a normal schema to what a provider's rules allow.
//!
//! Its result may allow less than the schema, and allows more only by what it puts in words.

use serde_json::{Value, json};
use skills_core::__private::keywords::{
    self, Object, add_note, allowed_values, each_child_mut, list, named, required, types,
};
use skills_core::__private::sorted_text;

use super::rules::{Annotations, SchemaRules};
use super::unions;
use crate::arguments::words::clipped;
use crate::schema::{alternatives, is_assertion, referent};

/// Providers that take no other keyword take these.
const STRUCTURE: [&str; 8] =
    ["type", "enum", "properties", "required", "additionalProperties", "items", "$ref", "$defs"];
/// No provider takes these at the root.
const NOT_AT_ROOT: [&str; 6] = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"];
const MAX_NOTE_CHARS: usize = 600;

pub(super) struct Walker<'a> {
    pub rules: &'a SchemaRules,
    /// The root's definitions.
    pub definitions: &'a Value,
    /// The first reason why the schema cannot be strict.
    pub obstacle: Option<String>,
}

impl Walker<'_> {
    pub fn root(&mut self, schema: &Value) -> Value {
        let mut root = schema.clone();
        if alternatives(schema).is_some() {
            self.obstruct("", "are a union");
            root = unions::hoisted(schema, self.definitions);
        }
        if let Value::Object(root) = &mut root {
            root.entry("properties").or_insert_with(|| json!({}));
            root.insert("type".into(), "object".into());
            move_to_description(root, |keyword, _| NOT_AT_ROOT.contains(&keyword));
        }
        self.schema(root, "")
    }

    fn obstruct(&mut self, place: &str, problem: &str) {
        self.obstacle.get_or_insert_with(|| match place {
            "" => format!("its arguments {problem}"),
            place => format!("`{place}` {problem}"),
        });
    }

    pub fn schema(&mut self, schema: Value, place: &str) -> Value {
        let mut schema = match schema {
            Value::Bool(true) => json!({}),
            Value::Bool(false) => json!({ "not": {} }),
            schema => schema,
        };
        if self.rules.single_types {
            unions::single_typed(&mut schema);
        }
        let union = alternatives(&schema).map(|(keyword, _)| keyword);
        let is_untyped = union.is_none() && schema.get("type").is_none() && referent(&schema).is_none();
        if is_untyped {
            self.obstruct(place, "can be any JSON value");
        }
        let takes = |name| referent(&schema).is_none() && types(&schema).any(|own| own == name);
        let (is_object, is_array) = (takes("object"), takes("array"));
        let Value::Object(mut object) = schema else { return schema };
        if let Some(value) = object.remove("const") {
            object.insert("enum".into(), json!([value]));
        }
        if union == Some("oneOf") && !object.contains_key("anyOf") {
            let branches = object.remove("oneOf");
            object.extend(branches.map(|branches| ("anyOf".into(), branches)));
        }
        if is_array {
            self.array(&mut object);
        }
        self.filter_keywords(&mut object, union.is_some());
        let mut schema = Value::Object(object);
        self.children(&mut schema, place);
        if is_object {
            self.object(&mut schema, place);
        }
        // Some providers take nothing beside a reference.
        if self.rules.single_types
            && let Value::Object(object) = &mut schema
            && object.len() > 1
            && let Some(reference) = object.remove("$ref")
        {
            object.insert("anyOf".into(), json!([{ "$ref": reference }]));
        }
        schema
    }

    fn takes(&self, keyword: &str) -> bool {
        STRUCTURE.contains(&keyword) || self.rules.constraints.is_none_or(|taken| taken.contains(&keyword))
    }

    /// Every array gets `items`, and a tuple that cannot be said becomes a list of its members' union.
    fn array(&self, array: &mut Object) {
        let mut members = array.get("prefixItems").and_then(Value::as_array).cloned().unwrap_or_default();
        let len = members.len() as u64;
        let most = array.get("maxItems").and_then(Value::as_u64);
        if array.get("items") == Some(&Value::Bool(false)) {
            array.remove("items");
            array.insert("maxItems".into(), most.unwrap_or(len).min(len).into());
        }
        let has_more = array.get("maxItems").and_then(Value::as_u64).is_none_or(|most| most > len);
        if members.is_empty()
            || (self.takes("prefixItems") && (has_more || members.iter().any(|member| *member != members[0])))
        {
            array.entry("items").or_insert_with(|| json!({}));
            return;
        }
        // Where more items may follow unchecked, offering only the members' types is the safe side.
        members.extend(array.remove("items").filter(|_| has_more));
        let items = unions::any_of(members);
        if items.get("anyOf").is_none() {
            array.remove("prefixItems");
        }
        array.insert("items".into(), items);
    }

    fn filter_keywords(&self, schema: &mut Object, is_union: bool) {
        let rules = self.rules;
        let stands_alone = rules.single_types && (is_union || schema.contains_key("$ref"));
        schema.retain(|keyword, value| match (keyword.as_str(), &*value) {
            // Only a verbatim schema's headers are checked against the body.
            ("x-mcp-header", _) | ("default", Value::Null) | ("additionalProperties", Value::Bool(true)) => {
                false
            }
            ("minimum" | "maximum", bound) => !is_type_limit(bound),
            ("description" | "default" | "examples" | "$defs", _) => true,
            (keyword, _) => is_assertion(keyword) || matches!(rules.annotations, Annotations::All),
        });
        // Without its patterns, this would refuse the keys that they allow.
        if schema.contains_key("patternProperties") && !self.takes("patternProperties") {
            unions::widen_extra_keys(schema);
        }
        move_to_description(schema, |keyword, value| !match (keyword, &rules.annotations) {
            ("default" | "examples", Annotations::Only(taken)) => taken.contains(&keyword),
            ("anyOf", _) if is_union => true,
            (keyword, _) if !is_assertion(keyword) => true,
            (keyword, _) if !self.takes(keyword) || (stands_alone && keyword != "$ref") => false,
            ("enum", _) => value
                .as_array()
                .is_some_and(|values| !values.is_empty() && values.iter().all(rules.takes_in_enum)),
            ("pattern", _) => value.as_str().is_some_and(rules.takes_pattern),
            ("format", _) => rules.formats.is_none_or(|taken| taken.iter().any(|format| value == format)),
            ("minItems", _) => value.as_u64().is_some_and(|least| least <= rules.max_min_items),
            ("oneOf", _) => false,
            ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", _) => !is_too_big(value),
            _ => true,
        });
    }

    fn children(&mut self, schema: &mut Value, place: &str) {
        // A key that can have no value is simply not offered.
        let is_closed = schema["additionalProperties"] == false;
        for keyword in ["properties", "$defs"] {
            let Some(Value::Object(children)) = schema.get_mut(keyword) else { continue };
            children.retain(|_, child| keyword == "$defs" || !is_closed || child != false);
            let mut children: Vec<_> = children.iter_mut().collect();
            children.sort_by_key(|(name, _)| *name);
            for (name, child) in children {
                let place = if place.is_empty() { name.clone() } else { format!("{place}.{name}") };
                *child = self.schema(child.take(), &place);
            }
        }
        each_child_mut(schema, |keyword, child| match keyword {
            "properties" | "$defs" => {}
            "additionalProperties" | "unevaluatedProperties" | "unevaluatedItems" if child.is_boolean() => {}
            "anyOf" => *child = self.schema(child.take(), place),
            "items" | "prefixItems" | "additionalProperties" | "patternProperties" => {
                *child = self.schema(child.take(), &format!("{place}[]"));
            }
            // In a condition, moving a keyword into words could turn its sense around.
            _ => without_booleans(child),
        });
    }

    fn object(&mut self, schema: &mut Value, place: &str) {
        let Some(strict) = &self.rules.strict else { return };
        if schema["additionalProperties"] != false {
            self.obstruct(
                place,
                if place.is_empty() { "take undeclared keys" } else { "is a map, or takes undeclared keys" },
            );
        }
        let needed: Vec<String> = required(schema).map(Into::into).collect();
        let names: Vec<String> =
            named(schema, "properties").into_iter().map(|(name, _)| name.into()).collect();
        if needed.iter().any(|name| !names.contains(name)) {
            self.obstruct(place, "cannot be met: a required key is not allowed");
        }
        if schema.get("properties").is_none() {
            schema["properties"] = json!({});
        }
        if !strict.requires_all {
            return;
        }
        for name in names.iter().filter(|name| !needed.contains(name)) {
            let property = &mut schema["properties"][name];
            if !admits_null(property, self.definitions, 8) {
                *property = unions::nullable(property.take());
            }
        }
        let optional = names.into_iter().filter(|name| !needed.contains(name));
        schema["required"] = needed.iter().cloned().chain(optional).collect();
    }
}

/// Anthropic refuses a whole request over a bound near 2^63, with "int too big to convert".
fn is_too_big(bound: &Value) -> bool {
    bound.as_f64().is_some_and(|bound| bound.abs() >= 9e18)
}

/// A 64-bit or float type's own limit, which is not worth a model's attention even in words.
fn is_type_limit(bound: &Value) -> bool {
    *bound == i64::MIN
        || *bound == i64::MAX
        || *bound == u64::MAX
        || bound.as_f64().is_some_and(|bound| bound.abs() >= f32::MAX.into())
}

pub(super) fn admits_null(schema: &Value, definitions: &Value, depth: u8) -> bool {
    let inner = |schema| depth > 0 && admits_null(schema, definitions, depth - 1);
    match (referent(schema), alternatives(schema)) {
        (Some(name), _) => inner(&definitions[name]),
        (None, Some((_, branches))) => branches.iter().any(inner),
        (None, None) => {
            schema != false
                && (schema.get("type").is_none() || types(schema).any(|name| name == "null"))
                && allowed_values(schema).is_none_or(|values| values.contains(&Value::Null))
        }
    }
}

fn without_booleans(schema: &mut Value) {
    match schema {
        Value::Bool(true) => *schema = json!({}),
        Value::Bool(false) => *schema = json!({ "not": {} }),
        _ => each_child_mut(schema, |keyword, child| {
            if !(keyword.ends_with("lProperties") && child == false) {
                without_booleans(child);
            }
        }),
    }
    if types(schema).any(|name| name == "array")
        && schema.get("items").is_none()
        && list(schema, "prefixItems").is_empty()
    {
        schema["items"] = json!({});
    }
}

/// Takes keywords out of the schema and says them in its description. They are still enforced.
fn move_to_description(schema: &mut Object, is_moved: impl Fn(&str, &Value) -> bool) {
    let moved: Vec<_> = (keywords::sorted(schema)
        .into_iter()
        .filter(|(keyword, value)| is_moved(keyword, value)))
    .map(|(keyword, value)| {
        let text =
            value.as_str().filter(|_| keyword != "default").map_or_else(|| sorted_text(value), Into::into);
        (keyword.to_owned(), clipped(&text, MAX_NOTE_CHARS))
    })
    .collect();
    if moved.is_empty() {
        return;
    }
    // A lower bound reads better before the upper one.
    let (lower, rest): (Vec<_>, Vec<_>) =
        moved.iter().partition(|(keyword, _)| keyword.to_lowercase().contains("min"));
    let notes: Vec<_> =
        lower.into_iter().chain(rest).map(|(keyword, text)| format!("{keyword}: {text}")).collect();
    add_note(schema, &format!("({})", notes.join(", ")));
    for (keyword, _) in &moved {
        schema.remove(keyword);
    }
}
