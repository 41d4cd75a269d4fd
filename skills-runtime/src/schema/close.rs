//! Refuses unknown keys: every object with declared properties gets `additionalProperties: false`,
//! unless it says otherwise. An object that declares none is a map.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use skills_core::__private::keywords::{each_child, each_child_mut, named, required};

use super::{alternatives, referent};

pub(super) fn close(root: &mut Value) {
    let definitions = root.get("$defs").cloned().unwrap_or_default();
    let mut partial = BTreeSet::new();
    find_partial(root, false, &mut partial);
    let closer = Closer { definitions, partial };
    closer.close(root, true);
}

/// Whether a subschema under this keyword adds a condition on its parent's own value.
fn is_condition(keyword: &str, union: Option<&str>) -> bool {
    matches!(keyword, "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" | "dependentSchemas")
        && Some(keyword) != union
}

/// The definitions that are used as conditions. They describe only part of an object.
fn find_partial(schema: &Value, in_condition: bool, partial: &mut BTreeSet<String>) {
    partial.extend(referent(schema).filter(|_| in_condition).map(Into::into));
    let union = alternatives(schema).map(|(keyword, _)| keyword).filter(|_| !in_condition);
    each_child(schema, |keyword, child| find_partial(child, is_condition(keyword, union), partial));
}

struct Closer {
    definitions: Value,
    partial: BTreeSet<String>,
}

impl Closer {
    fn close(&self, schema: &mut Value, is_root: bool) {
        let union = alternatives(schema).map(|(keyword, _)| keyword);
        if union.is_none() && referent(schema).is_none() {
            self.close_object(schema, is_root);
        }
        each_child_mut(schema, |keyword, child| match keyword {
            "properties" | "patternProperties" | "additionalProperties" | "items" | "prefixItems" => {
                self.close(child, false);
            }
            _ if Some(keyword) == union => self.close(child, is_root),
            _ => {}
        });
        let definitions = schema.get_mut("$defs").and_then(Value::as_object_mut).into_iter().flatten();
        for (_, definition) in definitions.filter(|(name, _)| !self.partial.contains(*name)) {
            self.close(definition, false);
        }
    }

    fn close_object(&self, schema: &mut Value, is_root: bool) {
        let is_decided = ["additionalProperties", "unevaluatedProperties"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some());
        if is_decided || !schema.is_object() || (!is_root && named(schema, "properties").is_empty()) {
            return;
        }
        // A key that only a condition mentions is known all the same.
        let mut mentioned = BTreeSet::new();
        self.collect_keys(schema, &mut mentioned, &mut BTreeSet::new());
        let mentioned: Vec<String> = mentioned.into_iter().map(Into::into).collect();
        for key in mentioned {
            if schema["properties"].get(&key).is_none() {
                schema["properties"][key] = json!({});
            }
        }
        schema["additionalProperties"] = false.into();
    }

    fn collect_keys<'a>(
        &'a self,
        schema: &'a Value,
        keys: &mut BTreeSet<&'a str>,
        entered: &mut BTreeSet<&'a str>,
    ) {
        keys.extend(required(schema).chain(named(schema, "properties").into_iter().map(|(name, _)| name)));
        for (key, dependency) in
            named(schema, "dependentRequired").into_iter().chain(named(schema, "dependentSchemas"))
        {
            keys.insert(key);
            keys.extend(dependency.as_array().into_iter().flatten().filter_map(Value::as_str));
        }
        if let Some(name) = referent(schema).filter(|name| entered.insert(name)) {
            self.collect_keys(&self.definitions[name], keys, entered);
        }
        each_child(schema, |keyword, child| {
            if is_condition(keyword, None) && keyword != "not" {
                self.collect_keys(child, keys, entered);
            }
        });
    }
}
