//! Types that serde would decode into less than was sent, although the value meets their schema.

use std::slice::from_ref;

use serde_json::{Value, json};

use super::parameters::resolved;
use super::samples::sample;
use super::{Problem, nulls, places};
use crate::expansion::ValueType;
use crate::keywords::{allowed_values, each_child, list, named, required, types};
use crate::panics::contained;
use crate::tape::{self, Node};

/// Recursive types would never end.
const MAX_DEPTH: u8 = 6;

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
        if let Some(key) = lost_key(root, earlier, later, MAX_DEPTH) {
            let help = "add `#[serde(deny_unknown_fields)]` to the enum and the structs in that variant, or give the enum a tag";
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

/// A key that `later` declares, at any depth, and that is dropped where `earlier` takes its value.
fn lost_key<'a>(root: &'a Value, earlier: &'a Value, later: &'a Value, depth: u8) -> Option<&'a str> {
    let (earlier, later, depth) = (resolved(root, earlier), resolved(root, later), depth.checked_sub(1)?);
    if earlier == later || !may_take(root, earlier, later, depth) {
        return None;
    }
    let inner = |(earlier, later)| lost_key(root, earlier, later, depth);
    if let Some(pairs) = branch_pairs(earlier, later) {
        return pairs.into_iter().find_map(inner);
    }
    let ignores_extras = earlier.get("properties").is_some()
        && ["additionalProperties", "unevaluatedProperties", "anyOf", "oneOf", "allOf"]
            .iter()
            .all(|keyword| earlier.get(keyword).is_none());
    let in_fields = named(later, "properties").into_iter().find_map(|(key, field)| {
        earlier["properties"].get(key).map_or(ignores_extras.then_some(key), |own| inner((own, field)))
    });
    let within = |keyword| inner((earlier.get(keyword)?, later.get(keyword)?));
    in_fields.or_else(|| ["items", "additionalProperties"].into_iter().find_map(within))
}

/// Whether some value of `later` may decode as `earlier`.
fn may_take(root: &Value, earlier: &Value, later: &Value, depth: u8) -> bool {
    let (earlier, later) = (resolved(root, earlier), resolved(root, later));
    let Some(depth) = depth.checked_sub(1).filter(|_| earlier != later) else { return true };
    if let Some(pairs) = branch_pairs(earlier, later) {
        return pairs.into_iter().any(|(earlier, later)| may_take(root, earlier, later, depth));
    }
    if let Some((own, other)) = allowed_values(earlier).zip(allowed_values(later)) {
        return own.iter().any(|value| other.contains(value));
    }
    let [own, other] = [earlier, later].map(|schema| {
        types(schema).map(|name| if name == "integer" { "number" } else { name }).collect::<Vec<_>>()
    });
    let shares_a_type = own.is_empty() || other.is_empty() || own.iter().any(|name| other.contains(name));
    let formats_differ =
        earlier.get("format").zip(later.get("format")).is_some_and(|(own, other)| own != other);
    let is_taken = |key: &str| match (earlier["properties"].get(key), later["properties"].get(key)) {
        (Some(own), Some(other)) => may_take(root, own, other, depth),
        (Some(_), None) => later.get("properties").is_none(),
        (None, _) => earlier["additionalProperties"] != false,
    };
    shares_a_type && !formats_differ && required(earlier).chain(required(later)).all(is_taken)
}

/// Where either is nothing but a union, each form of one with each form of the other.
fn branch_pairs<'a>(earlier: &'a Value, later: &'a Value) -> Option<Vec<(&'a Value, &'a Value)>> {
    let branches = |schema: &'a Value| {
        let union =
            ["anyOf", "oneOf"].into_iter().map(|keyword| list(schema, keyword)).find(|list| !list.is_empty());
        union.filter(|_| schema.get("properties").is_none())
    };
    let (own, other) = (branches(earlier), branches(later));
    own.or(other)?;
    let [own, other] = [own.unwrap_or(from_ref(earlier)), other.unwrap_or(from_ref(later))];
    Some(own.iter().flat_map(|earlier| other.iter().map(move |later| (earlier, later))).collect())
}
