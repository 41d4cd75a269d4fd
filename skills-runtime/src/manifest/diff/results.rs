//! Changes to a result. Its reader loses something when a field goes or changes its type.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use skills_core::__private::keywords::{list, named, required, types};
use skills_core::Schema;

use super::{Impact, without_wording};
use crate::schema::{self, alternatives, referent};

#[derive(Default)]
struct Field {
    types: BTreeSet<String>,
    may_be_absent: bool,
}

pub(super) fn compare(old: Option<&Schema>, new: Option<&Schema>, note: &mut impl FnMut(Impact, String)) {
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (without_wording(old.as_value()), without_wording(new.as_value())),
        (Some(_), None) => return note(Impact::Breaking, "its result is no longer JSON".into()),
        (None, _) => return note(Impact::Compatible, "its result now has a schema".into()),
    };
    if old == new {
        return note(Impact::Wording, "the wording of its result changed".into());
    }
    let (old, new) = (fields(&old), fields(&new));
    let mut gone: Option<&str> = None;
    let losses: Vec<_> = (old.iter())
        .filter_map(|(path, was)| {
            let subject = if path.is_empty() {
                "its result".into()
            } else {
                format!("the result field `{}`", path.trim_start_matches('.'))
            };
            let is_new_type = |name: &&String| {
                !(was.types.is_empty()
                    || was.types.contains(*name)
                    || (*name == "integer" && was.types.contains("number")))
            };
            match new.get(path) {
                None if gone.is_some_and(|parent| {
                    path.strip_prefix(parent).is_some_and(|rest| rest.starts_with(['.', '[']))
                }) =>
                {
                    None
                }
                None => {
                    gone = Some(path);
                    Some(format!("{subject} is gone"))
                }
                Some(is) if is.may_be_absent && !was.may_be_absent => {
                    Some(format!("{subject} may now be absent"))
                }
                Some(is) => is
                    .types
                    .iter()
                    .find(is_new_type)
                    .map(|name| format!("{subject} may now have the type {name}")),
            }
        })
        .collect();
    if losses.is_empty() {
        note(Impact::Compatible, "its result changed, and has all the fields that it had".into());
    }
    for loss in losses {
        note(Impact::Breaking, loss);
    }
}

/// Every path in a result, through all the branches of its unions.
fn fields(declared: &Value) -> BTreeMap<String, Field> {
    let mut fields = BTreeMap::new();
    if let Ok(root) = schema::for_result(declared) {
        collect(&root, &root, "", &mut fields, &mut BTreeSet::new());
    }
    fields
}

fn collect<'a>(
    root: &'a Value,
    schema: &'a Value,
    path: &str,
    fields: &mut BTreeMap<String, Field>,
    entered: &mut BTreeSet<&'a str>,
) {
    let target = referent(schema).map(|name| (name, &root["$defs"][name]));
    let own = types(schema).chain(target.iter().flat_map(|(_, definition)| types(definition)));
    fields.entry(path.into()).or_default().types.extend(own.map(Into::into));
    let in_place = target.filter(|(name, _)| entered.insert(name)).map(|(_, definition)| definition);
    let branches = alternatives(schema).map_or(&[][..], |(_, branches)| branches);
    for branch in in_place.into_iter().chain(branches) {
        // Each tagged variant has fields of its own.
        let tag = named(branch, "properties").into_iter().find_map(|(_, property)| property.get("const"));
        collect(
            root,
            branch,
            &tag.map_or_else(|| path.into(), |tag| format!("{path}[{tag}]")),
            fields,
            entered,
        );
    }
    let objects = || branches.iter().filter(|branch| branch["type"] == "object");
    for (key, _) in objects().flat_map(|branch| named(branch, "properties")) {
        if let Some(field) = fields.get_mut(&format!("{path}.{key}")) {
            field.may_be_absent |= objects().any(|branch| branch["properties"].get(key).is_none());
        }
    }
    for (index, member) in list(schema, "prefixItems").iter().enumerate() {
        collect(root, member, &format!("{path}[{index}]"), fields, entered);
    }
    for (key, property) in named(schema, "properties") {
        let path = format!("{path}.{key}");
        collect(root, property, &path, fields, entered);
        fields.entry(path).or_default().may_be_absent |= required(schema).all(|own| own != key);
    }
    let inner = ["items", "additionalProperties"]
        .into_iter()
        .filter_map(|keyword| schema.get(keyword).filter(|inner| inner.is_object()));
    for inner in inner {
        collect(root, inner, &format!("{path}[]"), fields, entered);
    }
}
