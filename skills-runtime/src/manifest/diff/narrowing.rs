//! Whether one normal schema takes everything that another does. Where that cannot be shown, the
//! answer is no.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::Value;
use skills_core::__private::keywords::{
    allowed_values, each_child, list, mentions, named, required, sorted, types,
};
use skills_core::__private::tape::{self, Node};

use crate::arguments::instance::{Local, Validator};
use crate::schema::{
    self, alternatives, applies_to, are_disjoint, compare_numbers, is_assertion, referent, tighter_side,
};

const ALL_TYPES: [&str; 6] = ["null", "boolean", "number", "string", "array", "object"];
/// These are compared by structure, and every other keyword by its value.
const WALKED: [&str; 9] = [
    "type",
    "enum",
    "const",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "prefixItems",
    "$ref",
];
/// Unions against unions can multiply.
const MAX_STEPS: usize = 200_000;

/// Each way in which `new` may refuse what `old` took. `declared` is `new` as it was written.
pub(super) fn losses(old: &Value, new: &Value, declared: &Value) -> Vec<String> {
    // The dispatcher holds a call to the declared schema too, which in these cases may be narrower.
    let is_opaque = mentions(declared, &["$dynamicRef", "$recursiveRef"])
        || schema::for_result(declared).is_ok_and(|open| has_overlapping_one_of(&open, &open["$defs"]));
    let mut comparison =
        Comparison { old: &old["$defs"], new: &new["$defs"], assumed: HashSet::new(), steps: 0 };
    let mut losses = comparison.losses(old, new, "");
    if losses.is_empty() && is_opaque {
        losses.push(
            "its parameters changed, and have a `oneOf` or a dynamic reference that cannot be compared"
                .into(),
        );
    }
    losses
}

fn has_overlapping_one_of(schema: &Value, definitions: &Value) -> bool {
    let mut found = !are_disjoint(list(schema, "oneOf"), definitions);
    each_child(schema, |_, child| found = found || has_overlapping_one_of(child, definitions));
    found
}

struct Comparison<'a> {
    /// The two sets of definitions.
    old: &'a Value,
    new: &'a Value,
    /// The pairs that are being compared further up, which are assumed to agree.
    assumed: HashSet<(*const Value, *const Value)>,
    steps: usize,
}

fn subject(path: &str) -> String {
    if path.is_empty() { "its arguments".into() } else { format!("`{path}`") }
}

fn joined(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

fn or_any<'a>(schema: &'a Value, keyword: &str) -> &'a Value {
    schema.get(keyword).unwrap_or(&Value::Bool(true))
}

impl<'a> Comparison<'a> {
    fn losses(&mut self, old: &'a Value, new: &'a Value, path: &str) -> Vec<String> {
        self.steps += 1;
        let pair = (std::ptr::from_ref(old), std::ptr::from_ref(new));
        if self.steps > MAX_STEPS {
            return vec![format!("{} changed in a way too large to compare", subject(path))];
        }
        if old == false || new == true || self.is_same(old, new) || !self.assumed.insert(pair) {
            return Vec::new();
        }
        let losses = if let Some(values) = allowed_values(old) {
            self.lost_values(values, old, new, path)
        } else if let Some(name) = referent(old) {
            let mut losses = self.losses(&self.old[name], new, path);
            // Constraints beside the two references may make up for it.
            if !losses.is_empty()
                && let Some(other) = referent(new)
            {
                losses = [
                    self.constraints(old, new, &ALL_TYPES, path),
                    self.losses(&self.old[name], &self.new[other], path),
                ]
                .concat();
            }
            losses
        } else if let Some((_, branches)) = alternatives(old) {
            branches.iter().flat_map(|branch| self.losses(branch, new, path)).collect()
        } else {
            let declared: Vec<_> = types(old).collect();
            let own = if declared.is_empty() { ALL_TYPES.to_vec() } else { declared };
            let mut losses: Vec<_> =
                own.into_iter().flat_map(|name| self.of_type(old, name, new, path, 0)).collect();
            losses.dedup();
            losses
        };
        self.assumed.remove(&pair);
        losses
    }

    fn is_same(&self, old: &Value, new: &Value) -> bool {
        old == new && (self.old == self.new || !mentions(old, &["$ref"]))
    }

    /// A finite set is simply tried.
    fn lost_values(&self, values: &[Value], old: &Value, new: &Value, path: &str) -> Vec<String> {
        let compile = |schema, definitions| schema::compile_part(Value::clone(schema), definitions);
        let (old, new) = (compile(old, self.old), compile(new, self.new));
        let takes = |validator: &Option<Validator>, value| {
            validator.as_ref().map(|validator| validator.is_valid(Local(Node::new(&tape::from_value(value)))))
        };
        let lost = values
            .iter()
            .filter(|value| takes(&old, value) != Some(false) && takes(&new, value) != Some(true));
        lost.map(|value| format!("{} no longer takes {value}", subject(path))).collect()
    }

    /// For the values of one type that a plain `old` takes.
    fn of_type(&mut self, old: &'a Value, name: &str, new: &'a Value, path: &str, hops: u8) -> Vec<String> {
        let takes = |own| own == name || (own, name) == ("number", "integer");
        let lost_type = || vec![format!("{} no longer takes the type {name}", subject(path))];
        if new == false || hops > 32 || (new.get("type").is_some() && !types(new).any(takes)) {
            return lost_type();
        }
        if allowed_values(new).is_some() {
            return vec![format!("{} now takes only listed values", subject(path))];
        }
        let mut losses = self.constraints(old, new, &[name], path);
        if let Some(definition) = referent(new) {
            losses.extend(self.of_type(old, name, &self.new[definition], path, hops + 1));
        }
        if let Some((_, branches)) = alternatives(new) {
            let attempts = branches.iter().map(|branch| self.of_type(old, name, branch, path, hops + 1));
            losses.extend(
                attempts.min_by_key(|losses| (*losses == lost_type(), losses.len())).unwrap_or_default(),
            );
        }
        match name {
            "array" => self.items(old, new, path, &mut losses),
            "object" => self.members(old, new, path, &mut losses),
            _ => {}
        }
        losses
    }

    /// The keywords of `new` that `old` does not imply.
    fn constraints(&self, old: &Value, new: &Value, types: &[&str], path: &str) -> Vec<String> {
        let union = alternatives(new).map(|(keyword, _)| keyword);
        let is_relevant = |keyword: &str| {
            is_assertion(keyword)
                && !WALKED.contains(&keyword)
                && Some(keyword) != union
                && applies_to(keyword).is_none_or(|needed| {
                    types.iter().any(|name| *name == needed || (*name, needed) == ("integer", "number"))
                })
        };
        let is_implied = |keyword: &str, value: &Value| match tighter_side(keyword) {
            Some(side) => compare_numbers(&old[keyword], value)
                .is_some_and(|order| order == side || order == Ordering::Equal),
            // These mean something only beside their siblings.
            None if keyword.starts_with("unevaluated") => false,
            None if ["then", "else"].contains(&keyword) && old["if"] != new["if"] => false,
            None if keyword == "contains" && old["minContains"] != new["minContains"] => false,
            None => {
                self.is_same(&old[keyword], value)
                    && (self.old == self.new || !value.to_string().contains("$ref"))
            }
        };
        let keywords = new.as_object().map(sorted).unwrap_or_default().into_iter();
        let narrowed = keywords.filter(|(keyword, value)| {
            is_relevant(keyword) && (old.get(keyword).is_none() || !is_implied(keyword, value))
        });
        let describe = |(keyword, value): (&str, &Value)| match value {
            Value::Object(_) | Value::Array(_) => {
                format!("{} has a new or changed `{keyword}`", subject(path))
            }
            _ => format!("{} was narrowed: its {keyword} is now {value}", subject(path)),
        };
        narrowed.map(describe).collect()
    }

    fn items(&mut self, old: &'a Value, new: &'a Value, path: &str, losses: &mut Vec<String>) {
        let item = |schema: &'a Value, index| {
            list(schema, "prefixItems").get(index).unwrap_or_else(|| or_any(schema, "items"))
        };
        let fixed = list(old, "prefixItems").len().max(list(new, "prefixItems").len());
        let most = old["maxItems"].as_u64().and_then(|most| most.try_into().ok()).unwrap_or(usize::MAX);
        for index in (0..=fixed).take(most) {
            let place = if index < fixed { format!("{path}[{index}]") } else { format!("{path}[]") };
            losses.extend(self.losses(item(old, index), item(new, index), &place));
        }
    }

    fn members(&mut self, old: &'a Value, new: &'a Value, path: &str, losses: &mut Vec<String>) {
        // With a reference or a union in its place, the keys are compared there.
        let is_plain = referent(new).is_none() && alternatives(new).is_none();
        let newly_required = required(new).filter(|key| required(old).all(|own| own != *key));
        losses.extend(newly_required.map(|key| format!("`{}` is now required", joined(path, key))));
        let (old_extra, new_extra) =
            (or_any(old, "additionalProperties"), or_any(new, "additionalProperties"));
        for (key, schema) in named(old, "properties") {
            match new["properties"].get(key) {
                Some(other) => losses.extend(self.losses(schema, other, &joined(path, key))),
                None if is_plain && new.get("properties").is_some()
                    || new_extra != true
                    || new.get("patternProperties").is_some() =>
                {
                    losses.push(format!("`{}` was removed", joined(path, key)));
                }
                None => {}
            }
        }
        let has_patterns = old.get("patternProperties").is_some();
        let took = if has_patterns { &Value::Bool(true) } else { old_extra };
        for (key, schema) in
            named(new, "properties").into_iter().filter(|(key, _)| old["properties"].get(key).is_none())
        {
            losses.extend(self.losses(took, schema, &joined(path, key)));
        }
        let took = if old["patternProperties"] == new["patternProperties"] { old_extra } else { took };
        if new_extra == false && took != false {
            losses.push(format!("{} no longer takes undeclared keys", subject(path)));
        } else {
            losses.extend(self.losses(took, new_extra, &format!("{path}[]")));
        }
    }
}
