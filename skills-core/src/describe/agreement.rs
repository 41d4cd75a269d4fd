//! Whether each parameter's `Deserialize` takes what its schema and its examples promise.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::places::{self, MAP_KEY, Place};
use super::samples::sample;
use super::{Problem, nulls, parameters};
use crate::expansion::{Descriptor, Param, Shown, ValueType};
use crate::keywords::{allowed_values, list};
use crate::panics::contained;
use crate::tape::{self, DecodeError, Mismatch, Node};

/// Tries the types on values made from their schemas. A call never pays for this.
pub fn audit(descriptor: &Descriptor) -> Vec<Problem> {
    let root = parameters::type_schemas(descriptor, SchemaSettings::draft2020_12());
    let mut problems = Vec::new();
    for ((index, param, ty), schema) in descriptor.value_params().zip(list(&root, "allOf")) {
        let places = places::all(&root, schema, String::new());
        // The samples need not meet their patterns, which the user's code may count on.
        let at = |place| contained(|| disagreement(&root, place, param, ty)).ok()?;
        if let Some(disagreement) = places.iter().find_map(at) {
            let message =
                format!("the schema of `{}` disagrees with its `Deserialize`: {disagreement}", param.name);
            let help =
                "derive both, or make the hand-written one match; for `serde(with)`, add `schemars(with)`";
            problems.push(Problem::new("schema-mismatch", message, help));
            continue;
        }
        let given = descriptor.keys().examples.iter().flat_map(|example| example.arguments);
        let given = given.filter(|(at, _)| *at == index).map(|(_, shown)| shown);
        problems.extend(
            given
                .chain(param.keys().examples)
                .chain(&param.keys().default)
                .find_map(|&shown| read_back(shown, param, ty)),
        );
    }
    problems
}

fn decode(value: &Value, ty: &ValueType) -> Result<(), DecodeError> {
    (ty.decode)(Node::new(&tape::from_value(value)))
}

fn read_back(shown: Shown, param: &Param, ty: &ValueType) -> Option<Problem> {
    let value = contained(shown).ok()?.ok()?;
    let error =
        contained(|| decode(&value, ty).map_err(|error| error.to_string())).and_then(|read| read).err()?;
    let message = format!("`{}` is shown the value {value}, which it cannot read back: {error}", param.name);
    Some(Problem::new("example", message, "make the type serialise in the form that it deserialises from"))
}

fn disagreement(root: &Value, place: &Place<'_>, param: &Param, ty: &ValueType) -> Option<String> {
    if let Some(property) = place.property
        && place.schema.get("const").is_none()
        && nulls::field_type(place, ty).is_some_and(|name| name.ends_with("::IgnoredAny"))
        // A struct's tag, and that of an enum's variant, is read before the fields are.
        && allowed_values(place.schema).is_none()
    {
        return Some(format!("the key `{}` is advertised, but nothing reads it", property.name));
    }
    let samples = allowed_values(place.schema)
        .map_or_else(|| Vec::from_iter(sample(root, place.schema, 8)), <[_]>::to_vec);
    samples.iter().find_map(|sample| {
        let document = place.document(&tape::from_value(sample));
        let error = (ty.decode)(Node::new(&document)).err()?;
        // The sample is true to the schema in form, though not to its patterns and formats.
        let is_evidence = match error.mismatch() {
            // A map's key was our guess, which an enum refuses.
            Mismatch::Form(message) => !message.ends_with(&format!("got {MAP_KEY:?}")),
            Mismatch::MissingField(key) => !place.omitted.contains(key),
            Mismatch::Value(_) | Mismatch::Probed(_) => false,
        };
        let error = error.under_key(param.name);
        is_evidence.then(|| format!("at `{}`, {error}", error.path()))
    })
}
