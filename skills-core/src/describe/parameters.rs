//! The schema of a skill's arguments: each parameter's type, with what `#[param]` adds.

use std::cell::LazyCell;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Problem, docs, nulls, numbers, places, shadowing, show, with_definitions};
use crate::Schema;
use crate::expansion::{Bound, Descriptor, Param, ParamKeys};
use crate::keywords::{self, Object, list, named, required, types};
use crate::tape;

/// The sent parameters' types as schemars gives them, in a list under `allOf`.
pub fn type_schemas(descriptor: &Descriptor, settings: SchemaSettings) -> Value {
    let mut generator = settings.into_generator();
    let mut schemas: Vec<_> =
        descriptor.value_params().map(|(_, _, ty)| (ty.schema)(&mut generator).to_value()).collect();
    // A recursive type is among the definitions too, and is to be shown once.
    for (name, definition) in generator.definitions() {
        let needs_no_escape = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        for schema in schemas.iter_mut().filter(|schema| needs_no_escape && *schema == definition) {
            *schema = json!({ "$ref": format!("#/$defs/{name}") });
        }
    }
    with_definitions(Value::from_iter([("allOf", schemas)]), &mut generator)
}

pub fn schema(descriptor: &Descriptor, problems: &mut Vec<Problem>) -> (Schema, Vec<Vec<String>>) {
    let mut types = type_schemas(descriptor, SchemaSettings::draft2020_12());
    settle_nulls(descriptor, &mut types);
    numbers::formats_to_bounds(&mut types);
    shadowing::check_variants(&types, &types, problems);

    let (mut properties, mut order, mut needed) = (Object::new(), Vec::new(), Vec::new());
    let mut flattened = vec![Vec::new(); descriptor.params.len()];
    for ((index, param, decoder), ty) in descriptor.value_params().zip(list(&types, "allOf")) {
        shadowing::check_flattened_options(&types, ty, decoder, problems);
        let keys = param.keys();
        let fields = if keys.flatten {
            let fields = fields_of(param, &types, ty).unwrap_or_else(|problem| {
                problems.push(problem);
                Vec::new()
            });
            flattened[index] = fields.iter().map(|(name, ..)| (*name).to_owned()).collect();
            fields
        } else {
            vec![(
                param.name,
                annotated(param, (decoder.name)(), &types, ty, problems),
                !param.is_optional() && keys.default_from.is_none() && keys.inject.is_none(),
            )]
        };
        for (name, schema, is_required) in fields {
            if properties.insert(name.into(), schema).is_some() {
                let message = format!("two parameters are both sent as `{name}`");
                problems.push(Problem::new(Problem::PARAMETERS, message, "rename one of them"));
            }
            order.push(name.to_owned());
            needed.extend(is_required.then_some(name));
        }
    }

    // It was entered only so that no flattened field can take its name.
    for param in descriptor.params.iter().filter(|param| param.keys().inject.is_some()) {
        properties.remove(param.name);
        order.retain(|name| name != param.name);
    }
    let mut root = json!({ "type": "object", "additionalProperties": false });
    root["properties"] = properties.into();
    if !needed.is_empty() {
        root["required"] = needed.into();
    }
    if let Some(definitions) = types.get_mut("$defs") {
        root["$defs"] = definitions.take();
    }
    (Schema::ordered(root, order), flattened)
}

fn settle_nulls(descriptor: &Descriptor, types: &mut Value) {
    let as_serialised =
        LazyCell::new(|| type_schemas(descriptor, SchemaSettings::draft2020_12().for_serialize()));
    let mut verdicts = Vec::new();
    for (position, (_, param, ty)) in descriptor.value_params().enumerate() {
        let start = format!("/allOf/{position}");
        if param.is_option {
            verdicts.push((start.clone(), tape::is_nested_option((ty.name)())));
        }
        verdicts.extend(nulls::survey(types, start, ty, &as_serialised));
    }
    // Innermost first, since dropping a branch moves the ones after it.
    for (pointer, meaningful) in verdicts.into_iter().rev() {
        if let Some(schema) = types.pointer_mut(&pointer) {
            nulls::apply(schema, meaningful);
        }
    }
}

/// The schema behind any references and single-branch unions.
pub fn resolved<'a>(root: &'a Value, mut schema: &'a Value) -> &'a Value {
    // A newtype of itself would never end.
    for _ in 0..32 {
        schema = match (places::target(root, schema), list(schema, "anyOf")) {
            (Some((definition, _)), _) => definition,
            (None, [only]) => only,
            _ => break,
        };
    }
    schema
}

/// The name and schema of each field of a flattened parameter, and whether it is required.
fn fields_of<'a>(
    param: &Param,
    root: &'a Value,
    ty: &'a Value,
) -> Result<Vec<(&'a str, Value, bool)>, Problem> {
    let schema = resolved(root, ty);
    let is_open = ["additionalProperties", "unevaluatedProperties"]
        .into_iter()
        .any(|keyword| schema.get(keyword).is_some_and(|extra| extra != false));
    let is_composed =
        ["allOf", "anyOf", "oneOf", "patternProperties"].iter().any(|keyword| schema.get(keyword).is_some());
    if param.is_option || is_open || is_composed || !types(schema).eq(["object"]) {
        let message = format!("`{}` is flattened, but its type is not a plain struct", param.name);
        let help = "remove `flatten`: providers need fixed names at the top level, so an enum or a map goes under one";
        return Err(Problem::new(Problem::PARAMETERS, message, help));
    }
    // schemars keeps the declared order only in `required`.
    let rank = |name: &str| required(schema).position(|key| key == name);
    let mut fields = named(schema, "properties");
    fields.sort_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
    Ok(fields.into_iter().map(|(name, field)| (name, field.clone(), rank(name).is_some())).collect())
}

/// The type goes under `allOf`, so that a constraint can add to it and never replaces a part of it.
fn annotated(param: &Param, type_name: &str, root: &Value, ty: &Value, problems: &mut Vec<Problem>) -> Value {
    let mut schema = Object::from_iter([("allOf".into(), vec![ty.clone()].into())]);
    let keys = param.keys();
    let mut description = docs::read(param.docs);
    if description.is_empty() && keys.source.or(keys.default_from).is_some() {
        description = resolved(root, ty)["description"].as_str().unwrap_or_default().into();
    }
    if !description.is_empty() {
        schema.insert("description".into(), description.into());
    }
    if let Some(source) = keys.source {
        keywords::add_note(&mut schema, &format!("Source: {}", keywords::sentence(source)));
    }
    if keys.default_from.is_some() {
        keywords::add_note(&mut schema, "If omitted, the host supplies it.");
    }
    let mut json_types = Vec::new();
    collect_types(root, ty, &mut json_types, 8);
    let has_both_spellings = numbers::has_both_spellings(resolved(root, ty));
    let constraints = constraints(&keys, type_name.trim_end_matches('>').ends_with("f32"));
    if has_both_spellings && !constraints.is_empty() {
        // A value in the other spelling would pass any constraint.
        if keys.min.or(keys.max).is_some() {
            schema.insert("type".into(), resolved(root, ty)["type"].clone());
            json_types.retain(|name| *name != "string");
        } else {
            json_types.retain(|name| *name != "number");
            schema.insert("type".into(), json_types.clone().into());
        }
    }
    for (key, value, keywords) in constraints {
        let mut fitting = keywords.iter().filter(|(ty, _)| json_types.contains(ty)).peekable();
        if fitting.peek().is_none() {
            let message =
                format!("`{key}` does not apply to the type of `{}`, so it checks nothing", param.name);
            problems.push(Problem::new(
                "constraint",
                message,
                "remove it, or put it on the field that it is about",
            ));
        }
        schema.extend(fitting.map(|(_, keyword)| ((*keyword).to_owned(), value.clone())));
    }
    if let Some(default) = keys.default.and_then(|shown| show(shown, param.name, problems))
        && !default.is_null()
        && keys.default_from.is_none()
    {
        schema.insert("default".into(), default);
    }
    let examples: Vec<_> =
        keys.examples.iter().filter_map(|&shown| show(shown, param.name, problems)).collect();
    if !examples.is_empty() {
        schema.insert("examples".into(), examples.into());
    }
    let mut schema = schema.into();
    numbers::bounded_as_number(&mut schema);
    schema
}

/// A constraint's keyword for each JSON type that it applies to.
type Spellings = &'static [(&'static str, &'static str)];

/// Each that was given, with its key and value.
fn constraints(keys: &ParamKeys, is_f32: bool) -> Vec<(&'static str, Value, Spellings)> {
    let bound = |(integer, float)| Bound(integer, float).to_value(is_f32);
    let all: [(_, _, Spellings); 6] = [
        ("min", keys.min.map(bound), &[("integer", "minimum"), ("number", "minimum")]),
        ("max", keys.max.map(bound), &[("integer", "maximum"), ("number", "maximum")]),
        (
            "min_len",
            keys.min_len.map(Value::from),
            &[("string", "minLength"), ("array", "minItems"), ("object", "minProperties")],
        ),
        (
            "max_len",
            keys.max_len.map(Value::from),
            &[("string", "maxLength"), ("array", "maxItems"), ("object", "maxProperties")],
        ),
        ("pattern", keys.pattern.map(Value::from), &[("string", "pattern")]),
        ("format", keys.format.map(Value::from), &[("string", "format")]),
    ];
    all.into_iter().filter_map(|(key, value, spellings)| Some((key, value?, spellings))).collect()
}

fn collect_types<'a>(root: &'a Value, schema: &'a Value, found: &mut Vec<&'a str>, depth: u8) {
    let schema = resolved(root, schema);
    // A struct has no length to limit.
    found.extend(types(schema).filter(|name| *name != "object" || schema.get("properties").is_none()));
    if schema == true {
        found.extend(["number", "string", "array", "object"]);
    }
    for branch in list(schema, "anyOf").iter().chain(list(schema, "oneOf")).filter(|_| depth > 0) {
        collect_types(root, branch, found, depth - 1);
    }
}
