//! Folds `allOf` into its parent, and a union's siblings into its branches, so that each object's
//! properties stand in one place. What cannot be folded exactly stays behind in `allOf`.

use std::cmp::Ordering;

use serde_json::{Value, json};
use skills_core::__private::keywords::{Holds, Object, each_child_mut, holds, list, types};

use super::{UNIONS, describing_union, referent, size};

/// How many schemas may be copied in all. Unions in unions multiply.
const COPY_BUDGET: usize = 50_000;

const OBJECT_KEYWORDS: [&str; 3] = ["properties", "patternProperties", "additionalProperties"];

/// Keywords whose meaning depends on each other, so that they can only move together.
const GROUPS: [&[&str]; 4] = [
    &OBJECT_KEYWORDS,
    &["items", "prefixItems"],
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
];

/// Whether the keyword can make a value invalid.
pub(crate) fn is_assertion(keyword: &str) -> bool {
    (holds(keyword) != Holds::Data && !matches!(keyword, "$defs" | "definitions"))
        || tighter_side(keyword).is_some()
        || matches!(
            keyword,
            "type"
                | "enum"
                | "const"
                | "multipleOf"
                | "pattern"
                | "format"
                | "uniqueItems"
                | "required"
                | "dependentRequired"
                | "minContains"
                | "maxContains"
                | "$ref"
        )
}

/// For a bound: how a tighter value compares to a looser one.
pub(crate) fn tighter_side(keyword: &str) -> Option<Ordering> {
    match keyword {
        "minimum" | "exclusiveMinimum" | "minLength" | "minItems" | "minProperties" => {
            Some(Ordering::Greater)
        }
        "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" | "maxProperties" => Some(Ordering::Less),
        _ => None,
    }
}

pub(crate) fn compare_numbers(a: &Value, b: &Value) -> Option<Ordering> {
    let integer = |value: &Value| value.as_i64().map(i128::from).or_else(|| value.as_u64().map(i128::from));
    match (integer(a), integer(b)) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

pub(super) fn merge(root: &mut Value) {
    let definitions = root.as_object_mut().and_then(|root| root.remove("$defs"));
    let mut merger = Merger {
        definitions: definitions.clone().unwrap_or_default(),
        expanding: Vec::new(),
        budget: COPY_BUDGET,
    };
    merger.deep(root);
    if let Some(Value::Object(definitions)) = &definitions
        && root.is_object()
    {
        for (name, definition) in skills_core::__private::keywords::sorted(definitions) {
            let mut definition = definition.clone();
            merger.expanding = vec![name.to_owned()];
            merger.deep(&mut definition);
            root["$defs"][name] = definition;
        }
    }
}

struct Merger {
    definitions: Value,
    expanding: Vec<String>,
    budget: usize,
}

impl Merger {
    fn deep(&mut self, schema: &mut Value) {
        each_child_mut(schema, |_, child| self.deep(child));
        *schema = self.shallow(schema.take());
    }

    /// Simplifies a schema whose children are simplified already.
    fn shallow(&mut self, schema: Value) -> Value {
        let Value::Object(mut object) = schema else { return schema };
        let mut parts = match object.remove("allOf") {
            Some(Value::Array(parts)) => parts,
            _ => Vec::new(),
        };
        for keyword in UNIONS {
            if object.get(keyword).and_then(Value::as_array).is_some_and(|branches| branches.len() == 1) {
                parts.extend(object.remove(keyword).map(|mut only| only[0].take()));
            }
        }
        let mut schema = parts.into_iter().fold(object.into(), |schema, part| self.both(schema, part));
        if let Some(name) = referent(&schema).map(str::to_owned)
            && (schema.get("properties").is_some() || schema.get("unevaluatedProperties").is_some())
        {
            schema = self.expanded(schema, name);
        }
        close_if_plain(self.distributed(schema))
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.budget.checked_sub(cost).inspect(|left| self.budget = *left).is_some()
    }

    /// Puts a kept definition in place of a reference that has properties beside it.
    fn expanded(&mut self, mut schema: Value, name: String) -> Value {
        let reference = json!({ "$ref": schema.as_object_mut().and_then(|object| object.remove("$ref")) });
        if self.expanding.contains(&name) || !self.spend(size(&self.definitions[&name])) {
            return left_behind(schema, reference);
        }
        let mut definition = self.definitions[&name].clone();
        self.expanding.push(name);
        self.deep(&mut definition);
        let merged = self.both(schema, definition);
        let merged = self.shallow(merged);
        self.expanding.pop();
        merged
    }

    fn distributed(&mut self, mut schema: Value) -> Value {
        let Some((keyword, branches)) = describing_union(&schema) else { return schema };
        let copies = branches.len();
        let Some(object) = schema.as_object_mut().filter(|object| !object.contains_key("unevaluatedItems"))
        else {
            return schema;
        };
        let is_shared = |name: &str| name != keyword && is_assertion(name);
        let shared: Value = object
            .iter()
            .filter(|(name, _)| is_shared(name))
            .map(|(name, value)| (name, value.clone()))
            .collect();
        if shared == json!({}) || !self.spend(size(&shared) * copies) {
            return schema;
        }
        object.retain(|name, _| !is_shared(name));
        let branches = object[keyword].as_array_mut().map(std::mem::take).unwrap_or_default();
        let mut branches: Vec<_> =
            branches.into_iter().map(|branch| self.together(shared.clone(), branch)).collect();
        branches.retain(|branch| branch != false);
        match branches.len() {
            0 => false.into(),
            1 => {
                object.remove(keyword);
                self.both(schema, branches.remove(0))
            }
            _ => {
                object[keyword] = branches.into();
                schema
            }
        }
    }

    fn together(&mut self, outer: Value, inner: Value) -> Value {
        let merged = self.both(outer, inner);
        self.shallow(merged)
    }

    /// A schema that holds where both do. Where they describe the same thing, `outer`'s words win.
    fn both(&mut self, outer: Value, inner: Value) -> Value {
        if outer == false || inner == false {
            return false.into();
        }
        let (Value::Object(mut outer), Value::Object(mut inner)) = (as_object(outer), as_object(inner))
        else {
            return false.into();
        };
        if outer.is_empty() {
            return inner.into();
        }
        if inner.contains_key("unevaluatedProperties") || inner.contains_key("unevaluatedItems") {
            // Merged, it would count the outer schema's keys as evaluated.
            let is_bare = !outer.keys().any(|keyword| is_assertion(keyword) && keyword != "type");
            if !is_bare {
                return left_behind(outer.into(), inner.into());
            }
        }
        let mut residue = Object::new();
        for group in GROUPS {
            let has = |schema: &Object, keywords: &[&str]| {
                keywords.iter().any(|keyword| schema.contains_key(*keyword))
            };
            let either_has = |keyword| outer.contains_key(keyword) || inner.contains_key(keyword);
            if !has(&outer, group) || !has(&inner, group) {
                continue;
            }
            if group[0] == "properties" && !either_has("patternProperties") {
                self.merge_properties(&mut outer, &mut inner);
            } else if group[0] == "items" && !either_has("prefixItems") {
                outer["items"] =
                    self.together(outer["items"].take(), inner.remove("items").unwrap_or_default());
            } else {
                residue.extend(group.iter().filter_map(|keyword| inner.remove_entry(*keyword)));
            }
        }
        for (keyword, value) in inner {
            let Some(own) = outer.get_mut(&keyword) else {
                outer.insert(keyword, value);
                continue;
            };
            match (keyword.as_str(), own, value) {
                (_, own, value) if *own == value || !is_assertion(&keyword) => {}
                ("type", own, value) => match common_types(own.take(), value) {
                    Some(common) => *own = common,
                    None => return false.into(),
                },
                ("required" | "allOf", Value::Array(own), Value::Array(mut more)) => {
                    more.retain(|item| !own.contains(item));
                    own.append(&mut more);
                }
                (_, own, value) => match tighter_side(&keyword) {
                    Some(side) if compare_numbers(&value, own) == Some(side) => *own = value,
                    Some(_) => {}
                    None => drop(residue.insert(keyword, value)),
                },
            }
        }
        if residue.is_empty() { outer.into() } else { left_behind(outer.into(), residue.into()) }
    }

    fn merge_properties(&mut self, outer: &mut Object, inner: &mut Object) {
        let take = |schema: &mut Object| match (
            schema.remove("properties"),
            schema.remove("additionalProperties"),
        ) {
            (Some(Value::Object(properties)), extra) => (properties, extra),
            (_, extra) => (Object::new(), extra),
        };
        let ((mut own, own_extra), (mut other, other_extra)) = (take(outer), take(inner));
        let mut names: Vec<_> = own.keys().chain(other.keys()).cloned().collect();
        names.sort();
        names.dedup();
        let mut combine = |a: Option<Value>, b: Option<Value>| match (a, b) {
            (Some(a), Some(b)) => Some(self.together(a, b)),
            (a, b) => a.or(b),
        };
        let properties = names.into_iter().filter_map(|name| {
            let (a, b) = (own.remove(&name), other.remove(&name));
            Some((name, combine(a.or_else(|| own_extra.clone()), b.or_else(|| other_extra.clone()))?))
        });
        outer.insert("properties".into(), properties.collect());
        outer.extend(combine(own_extra, other_extra).map(|extra| ("additionalProperties".into(), extra)));
    }
}

fn as_object(schema: Value) -> Value {
    if schema == true { json!({}) } else { schema }
}

fn left_behind(mut schema: Value, part: Value) -> Value {
    let mut parts = list(&schema, "allOf").to_vec();
    parts.push(part);
    schema["allOf"] = parts.into();
    schema
}

fn common_types(a: Value, b: Value) -> Option<Value> {
    let (a, b) = (Value::from_iter([("type", a)]), Value::from_iter([("type", b)]));
    let allows = |schema, name| types(schema).any(|own| own == name || (own, name) == ("number", "integer"));
    let mut common = Vec::new();
    for name in types(&a).chain(types(&b)) {
        if allows(&a, name) && allows(&b, name) && !common.contains(&name) {
            common.push(name);
        }
    }
    match common.as_slice() {
        [] => None,
        [only] => Some((*only).into()),
        _ => Some(common.into()),
    }
}

/// With nothing else to evaluate keys, `unevaluatedProperties` is `additionalProperties`.
fn close_if_plain(mut schema: Value) -> Value {
    let evaluators = ["allOf", "anyOf", "oneOf", "if", "dependentSchemas", "$ref"];
    if let Some(object) = schema.as_object_mut()
        && !evaluators.iter().any(|keyword| object.contains_key(*keyword))
        && let Some(extra) = object.remove("unevaluatedProperties")
    {
        object.entry("additionalProperties").or_insert(extra);
    }
    schema
}
