//! Whether a union's branches exclude each other.

use serde_json::Value;
use skills_core::__private::keywords::{add_note, allowed_values, each_child_mut, list, required, types};

use super::{alternatives, referent};

const EXACTLY_ONE: &str = "It must fit exactly one of the alternatives.";

/// Dialects write `oneOf` as `anyOf`. Where that loses something, the description keeps it.
pub(super) fn note_overlaps(schema: &mut Value, definitions: &Value) {
    each_child_mut(schema, |_, child| note_overlaps(child, definitions));
    let is_noted = schema["description"].as_str().is_some_and(|text| text.contains(EXACTLY_ONE));
    if !is_noted
        && !are_disjoint(list(schema, "oneOf"), definitions)
        && let Value::Object(object) = schema
    {
        add_note(object, EXACTLY_ONE);
    }
}

/// A union's plain branches, through nested unions and one step of references.
pub(crate) fn leaves<'a>(schema: &'a Value, definitions: &'a Value, found: &mut Vec<&'a Value>) {
    match (referent(schema), alternatives(schema)) {
        (Some(name), _) => leaves(&definitions[name], &Value::Null, found),
        (None, Some((_, branches))) => branches.iter().for_each(|branch| leaves(branch, definitions, found)),
        (None, None) => found.push(schema),
    }
}

/// Whether no value can fit two of the branches. Where that is not plain to see, the answer is no.
pub(crate) fn are_disjoint(branches: &[Value], definitions: &Value) -> bool {
    let plain: Vec<_> = (branches.iter())
        .map(|branch| {
            let mut found = Vec::new();
            leaves(branch, definitions, &mut found);
            found
        })
        .collect();
    let exclude =
        |a: &[&Value], b: &[&Value]| a.iter().all(|a| b.iter().all(|b| excludes(a, b) || excludes(b, a)));
    plain.iter().enumerate().all(|(index, branch)| plain[..index].iter().all(|other| exclude(branch, other)))
}

fn excludes(a: &Value, b: &Value) -> bool {
    let family = |name| if name == "integer" { "number" } else { name };
    let (own, other) = (types(a).map(family), types(b).map(family));
    if own.clone().next().is_some()
        && other.clone().next().is_some()
        && !own.clone().any(|name| other.clone().any(|it| it == name))
    {
        return true;
    }
    if let Some((own, other)) = allowed_values(a).zip(allowed_values(b)) {
        return !own.iter().any(|value| other.iter().any(|it| jsonschema::json::cmp::equal(value, it)));
    }
    own.eq(["object"])
        && required(a).any(|key| match b["properties"].get(key) {
            Some(theirs) => excludes(&a["properties"][key], theirs),
            None => b["additionalProperties"] == false && b.get("patternProperties").is_none(),
        })
}
