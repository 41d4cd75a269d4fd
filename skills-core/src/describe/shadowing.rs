//! Types that serde would decode into less than was sent, although the value meets their schema.

use serde_json::{Value, json};

use super::parameters::resolved;
use super::samples::sample;
use super::{Problem, nulls, places};
use crate::expansion::ValueType;
use crate::keywords::{each_child, list, named, required, types};
use crate::panics::contained;
use crate::tape::{self, Node};

/// serde takes the first variant of an untagged enum that decodes. It ignores keys that it does
/// not know, and it reads a struct from a list.
pub fn check_variants(root: &Value, schema: &Value, problems: &mut Vec<Problem>) {
    let variants = list(schema, "anyOf");
    let pairs = variants
        .iter()
        .enumerate()
        .flat_map(|(index, later)| variants[..index].iter().map(move |earlier| (earlier, later)));
    let mut found = pairs.filter_map(|(variant, later)| {
        let (earlier, later) = (resolved(root, variant), resolved(root, later));
        if let Some(key) = lost_key(earlier, later) {
            let help = "add `#[serde(deny_unknown_fields)]` to the enum or the variant's struct, or give the enum a tag";
            return Some((format!("pick an earlier variant and drop the key `{key}`"), help));
        }
        // Only a struct of its own is read from a list, not a variant with named fields.
        (variant.get("$ref").is_some() && takes_list(root, earlier, later))
            .then(|| ("read a list as the fields of an earlier variant's struct".into(), "put the list's variant first"))
    });
    if let Some((fault, help)) = found.next() {
        problems.push(Problem::new(
            Problem::PARAMETERS,
            format!("in an untagged enum, serde would {fault}"),
            help,
        ));
    }
    each_child(schema, |_, child| check_variants(root, child, problems));
}

fn takes_list(root: &Value, earlier: &Value, later: &Value) -> bool {
    let items = || {
        later
            .get("items")
            .into_iter()
            .chain(list(later, "prefixItems"))
            .flat_map(|item| types(resolved(root, item)))
    };
    let is_fed = |field: &Value| {
        types(resolved(root, field))
            .any(|own| items().any(|item| item == own || (item, own) == ("integer", "number")))
    };
    let fields = named(earlier, "properties");
    later["type"] == "array"
        && !fields.is_empty()
        && fields.iter().all(|(_, field)| field.get("default").is_some() || is_fed(field))
}

/// Under `#[serde(flatten)]`, an `Option<Struct>` becomes `None` when one of its keys is missing
/// or wrong. Its schema looks like that of optional fields, but it takes a value of the wrong type.
pub fn check_flattened_options(root: &Value, schema: &Value, ty: &ValueType, problems: &mut Vec<Problem>) {
    let swallowed = places::all(root, schema, String::new()).into_iter().find_map(|place| {
        let name = place.property.filter(|property| !property.required)?.name;
        let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
        let wrong =
            if is_scalar(&sample(root, place.schema, 8)?) { json!([[{ "": [] }]]) } else { json!(0.5) };
        // In an untagged enum, another variant might be the one that takes it.
        let is_buffered = !place.is_in_untagged && nulls::field_type(&place, ty).is_none();
        let document = place.whole_document(root, wrong).filter(|_| is_buffered)?;
        // The samples need not meet their patterns, which the user's code may count on.
        let is_taken = contained(|| (ty.decode)(Node::new(&tape::from_value(&document))).is_ok());
        (is_taken == Ok(true)).then_some(name)
    });
    problems.extend(swallowed.map(|name| {
        let message = format!("serde would drop the key `{name}` in silence, as it does for a flattened `Option` that is given in part");
        Problem::new(Problem::PARAMETERS, message, "remove `serde(flatten)`, or flatten a struct whose own fields are optional")
    }));
}

fn lost_key<'a>(earlier: &Value, later: &'a Value) -> Option<&'a str> {
    let is_judged = ["additionalProperties", "unevaluatedProperties", "anyOf", "oneOf", "allOf", "$ref"];
    let ignores_extras =
        earlier.get("properties").is_some() && is_judged.iter().all(|keyword| earlier.get(keyword).is_none());
    let is_alike = |key: &str| {
        let (own, other) = (&earlier["properties"][key], &later["properties"][key]);
        !other.is_null()
            && ["type", "$ref", "items", "const", "enum"].iter().all(|keyword| own[keyword] == other[keyword])
    };
    let is_unknown = |key: &&str| earlier["properties"].get(key).is_none();
    let is_taken = required(earlier).chain(required(later).filter(|key| !is_unknown(key))).all(is_alike);
    named(later, "properties")
        .into_iter()
        .map(|(key, _)| key)
        .find(is_unknown)
        .filter(|_| ignores_extras && is_taken)
}
