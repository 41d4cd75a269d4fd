//! Says the same in fewer words.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use skills_core::__private::keywords::{
    add_note, allowed_values, each_child, each_child_mut, list, sentence, types,
};

use super::{UNIONS, is_assertion, referent};

pub(super) fn tidy(root: &mut Value) {
    deep(root);
    drop_unused_definitions(root);
}

fn deep(schema: &mut Value) {
    each_child_mut(schema, |_, child| deep(child));
    drop_inapplicable(schema);
    if let (Some(only), Some(Value::Array(values))) = (schema.get("const"), schema.get("enum")) {
        if values.iter().any(|value| jsonschema::json::cmp::equal(value, only)) {
            schema.as_object_mut().map(|object| object.remove("enum"));
        } else {
            *schema = json!({ "not": {} });
        }
    }
    for keyword in UNIONS {
        collapse_to_enum(schema, keyword);
    }
}

/// Folding a union leaves a text's pattern on its `null` branch, and the like.
pub(crate) fn drop_inapplicable(schema: &mut Value) {
    let own: Vec<_> =
        types(schema).map(|name| if name == "integer" { "number" } else { name }.to_owned()).collect();
    let Some(object) = schema.as_object_mut().filter(|_| !own.is_empty()) else { return };
    object
        .retain(|keyword, _| applies_to(keyword).is_none_or(|needed| own.iter().any(|name| name == needed)));
}

/// The one type whose values the keyword constrains.
pub(crate) fn applies_to(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => "number",
        "minLength" | "maxLength" | "pattern" | "format" => "string",
        "items" | "prefixItems" | "minItems" | "maxItems" | "uniqueItems" => "array",
        "properties" | "required" | "additionalProperties" | "minProperties" | "maxProperties" => "object",
        _ => return None,
    })
}

/// An enum with a doc comment on each variant comes as a union of constants.
fn collapse_to_enum(schema: &mut Value, keyword: &str) {
    let (mut values, mut meanings) = (Vec::new(), Vec::new());
    for branch in list(schema, keyword) {
        let is_plain = branch.as_object().is_some_and(|branch| {
            branch.keys().filter(|name| is_assertion(name) && *name != "type").count() == 1
        });
        let Some(own) = allowed_values(branch).filter(|own| is_plain && own.iter().all(Value::is_string))
        else {
            return;
        };
        if types(branch).any(|name| name != "string") {
            return;
        }
        if let ([value], Some(meaning)) = (own, branch["description"].as_str()) {
            meanings.push(format!("{value}: {}", sentence(meaning)));
        }
        values.extend_from_slice(own);
    }
    let are_distinct = values.iter().filter_map(Value::as_str).collect::<BTreeSet<_>>().len() == values.len();
    let is_free = ["type", "enum", "const"].iter().all(|name| schema.get(name).is_none());
    let Some(object) = schema.as_object_mut().filter(|_| is_free && are_distinct && !values.is_empty())
    else {
        return;
    };
    object.remove(keyword);
    object.insert("type".into(), "string".into());
    object.insert("enum".into(), values.into());
    if !meanings.is_empty() {
        add_note(object, &meanings.join(" "));
    }
}

fn drop_unused_definitions(root: &mut Value) {
    fn mark(schema: &Value, definitions: &Value, used: &mut BTreeSet<String>) {
        if let Some(name) = referent(schema)
            && used.insert(name.into())
        {
            mark(&definitions[name], definitions, used);
        }
        each_child(schema, |_, child| mark(child, definitions, used));
    }
    let Some(mut definitions) = root.as_object_mut().and_then(|root| root.remove("$defs")) else { return };
    let mut used = BTreeSet::new();
    mark(root, &definitions, &mut used);
    for name in used {
        root["$defs"][&name] = definitions[&name].take();
    }
}
