//! The normal form of a schema, which is both what a model is shown and what is enforced.
//!
//! It is draft 2020-12, with references only where they recur or are very large, all of the form
//! `#/$defs/Name`. `allOf` is merged, each branch of a union stands alone, and in arguments every
//! object with declared properties is closed.

mod close;
mod disjoint;
mod inline;
mod merge;
mod tidy;

use jsonschema::{Draft, PatternOptions};
use serde_json::Value;
use skills_core::__private::keywords::{each_child, list, mentions};

use crate::arguments::instance::{Tape, Validator};
pub(crate) use disjoint::{are_disjoint, leaves};
pub(crate) use merge::{compare_numbers, is_assertion, tighter_side};
pub(crate) use tidy::{applies_to, drop_inapplicable};

pub(crate) const UNIONS: [&str; 2] = ["anyOf", "oneOf"];
const DEFINITIONS: &str = "#/$defs/";

/// The normal form of a skill's parameters.
pub(crate) fn for_arguments(declared: &Value) -> Result<Value, String> {
    let mut schema = inline::inline(declared)?;
    schema["type"] = "object".into();
    merge::merge(&mut schema);
    if !schema.is_object() {
        return Err("no object can meet it, and a skill's arguments are an object".into());
    }
    tidy::tidy(&mut schema);
    // Before closing: a call is held to the declared branches too.
    let definitions = schema["$defs"].clone();
    disjoint::note_overlaps(&mut schema, &definitions);
    close::close(&mut schema);
    Ok(schema)
}

/// The normal form of a skill's result.
pub(crate) fn for_result(declared: &Value) -> Result<Value, String> {
    let mut schema = inline::inline(declared)?;
    merge::merge(&mut schema);
    tidy::tidy(&mut schema);
    Ok(schema)
}

/// The name of the definition that a normal schema refers to.
pub(crate) fn referent(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix(DEFINITIONS)
}

/// The union whose branches are the forms that a value can take, as against one that only adds a
/// condition, such as which keys must come together.
pub(crate) fn alternatives(schema: &Value) -> Option<(&'static str, &[Value])> {
    let is_alone = ["properties", "items", "prefixItems"].iter().all(|keyword| schema.get(keyword).is_none());
    describing_union(schema).filter(|_| is_alone)
}

fn describing_union(schema: &Value) -> Option<(&'static str, &[Value])> {
    let describes = |branch: &Value| {
        ["type", "properties", "items", "enum", "const", "$ref"]
            .iter()
            .any(|keyword| branch.get(keyword).is_some())
            || describing_union(branch).is_some()
    };
    UNIONS
        .into_iter()
        .map(|keyword| (keyword, list(schema, keyword)))
        .find(|(_, branches)| branches.iter().any(describes))
}

/// The draft that the schema names. Without a name it is the newest, unless it writes tuples the old way.
fn draft_of(schema: &Value) -> Draft {
    fn has_old_tuple(schema: &Value) -> bool {
        let mut found = schema.get("items").is_some_and(Value::is_array);
        each_child(schema, |_, child| found = found || has_old_tuple(child));
        found
    }
    match schema.get("$schema").and_then(Value::as_str).map(Draft::from_schema_uri) {
        Some(draft) if draft != Draft::Unknown => draft,
        _ if has_old_tuple(schema) => Draft::Draft7,
        _ => Draft::Draft202012,
    }
}

/// Formats are asserted, patterns run in linear time, and nothing is ever fetched. It is always for
/// tapes, since each kind of input adds megabytes to a program.
pub(crate) fn compile(schema: &Value) -> Result<Validator, String> {
    let options = jsonschema::options_for::<Tape>()
        .offline()
        .with_draft(draft_of(schema))
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::regex());
    options.build(schema).map_err(|error| {
        let hint = if error.to_string().contains("regex") {
            " (look-around and back-references are not supported)"
        } else {
            ""
        };
        match error.instance_path().as_str() {
            "" => format!("{error}{hint}"),
            place => format!("at `{place}`: {error}{hint}"),
        }
    })
}

/// The validator of one part of a normal schema.
pub(crate) fn compile_part(mut part: Value, definitions: &Value) -> Option<Validator> {
    if mentions(&part, &["$ref"]) {
        part["$defs"] = definitions.clone();
    }
    compile(&part).ok()
}

pub(crate) fn is_known_format(name: &str) -> bool {
    jsonschema::options().is_known_format(Draft::Draft202012, name)
}

/// How many schemas it is made of.
pub(crate) fn size(schema: &Value) -> usize {
    let mut size = 1;
    each_child(schema, |_, child| size += self::size(child));
    size
}
