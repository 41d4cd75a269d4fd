//! An untagged enum whose earlier variant swallows a later one.
//!
//! serde takes the first variant that decodes and ignores the keys that it does not know. So with
//! `A { id }` before `B { id, force }`, a valid `B` would run as `A`, without its `force`.

use serde_json::Value;

use super::Problem;
use super::parameters::resolved;
use crate::keywords::{each_child, list, named, required};

pub fn check(root: &Value, schema: &Value, problems: &mut Vec<Problem>) {
    let variants: Vec<_> = list(schema, "anyOf").iter().map(|variant| resolved(root, variant)).collect();
    let mut pairs = variants
        .iter()
        .enumerate()
        .flat_map(|(index, later)| variants[..index].iter().map(move |earlier| (earlier, later)));
    if let Some(key) = pairs.find_map(|(earlier, later)| lost_key(earlier, later)) {
        let message =
            format!("in an untagged enum, serde would pick an earlier variant and drop the key `{key}`");
        let help =
            "add `#[serde(deny_unknown_fields)]` to the enum or the variant's struct, or give the enum a tag";
        problems.push(Problem::new(Problem::PARAMETERS, message, help));
    }
    each_child(schema, |_, child| check(root, child, problems));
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
