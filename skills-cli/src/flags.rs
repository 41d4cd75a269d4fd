//! From the words after a skill's name to its arguments.

use std::collections::BTreeMap;

use clap::CommandFactory;
use serde_json::Value;

use crate::cli::Trailing;

#[derive(Default)]
pub struct Words {
    /// Options of the command itself.
    pub own: Vec<String>,
    pub wants_help: bool,
    /// Whatever is no flag: JSON, or `-`.
    pub plain: Vec<String>,
    /// Each flag with its values. `None` is a flag that has no value.
    flags: BTreeMap<String, Vec<Option<String>>>,
}

/// The parameter that a flag means: as it is written, or with `_` for `-`.
fn parameter<'a>(schema: &'a Value, flag: &str) -> Option<(&'a String, &'a Value)> {
    let properties = schema["properties"].as_object()?;
    properties.get_key_value(flag).or_else(|| properties.get_key_value(&flag.replace('-', "_")))
}

fn is(schema: &Value, kind: &str) -> bool {
    let branches = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    schema["type"] == kind
        || schema["type"].as_array().is_some_and(|kinds| kinds.iter().any(|one| one == kind))
        || branches.into_iter().any(|branch| is(branch, kind))
}

impl Words {
    pub fn sort(words: &[String], schema: &Value) -> Self {
        let (mut sorted, mut words, own) = (Self::default(), words.iter().peekable(), Trailing::command());
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--").or((word == "-h").then_some("help")) else {
                sorted.plain.push(word.clone());
                continue;
            };
            let (flag, attached) =
                flag.split_once('=').map_or((flag, None), |(flag, value)| (flag, Some(value.to_owned())));
            let known = parameter(schema, flag);
            if known.is_none() && flag == "help" {
                sorted.wants_help = true;
            } else if let Some(option) =
                own.get_arguments().find(|option| known.is_none() && option.get_long() == Some(flag))
            {
                sorted.own.push(word.clone());
                sorted.own.extend(
                    words.next_if(|_| attached.is_none() && option.get_action().takes_values()).cloned(),
                );
            } else {
                let value = attached.or_else(|| words.next_if(|next| !next.starts_with("--")).cloned());
                sorted.flags.entry(known.map_or(flag, |(name, _)| name).into()).or_default().push(value);
            }
        }
        sorted
    }

    /// The flags as JSON text, if there are any. It is text so that the dispatcher sees each number
    /// as it was typed, and refuses a parameter that is given two values.
    pub fn object(&self, schema: &Value) -> Option<String> {
        let mut members = Vec::new();
        for (name, values) in &self.flags {
            let (schema, key) = (&schema["properties"][name], Value::from(name.as_str()));
            let is_whole =
                matches!(&values[..], [Some(value)] if value.trim_start().starts_with('[') && is_json(value));
            if is(schema, "array") && !is_whole {
                let items: Vec<_> =
                    values.iter().map(|value| json(value.as_deref(), &schema["items"])).collect();
                members.push(format!("{key}:[{}]", items.join(",")));
            } else {
                members
                    .extend(values.iter().map(|value| format!("{key}:{}", json(value.as_deref(), schema))));
            }
        }
        (!members.is_empty()).then(|| format!("{{{}}}", members.join(",")))
    }
}

fn is_json(word: &str) -> bool {
    serde_json::from_str::<&serde_json::value::RawValue>(word).is_ok()
}

/// A word is text where the parameter takes text, and otherwise the JSON that it spells.
fn json(word: Option<&str>, schema: &Value) -> String {
    let Some(word) = word else { return "true".into() };
    let is_structure = word.starts_with('{') && is(schema, "object");
    if is_json(word) && (is_structure || !is(schema, "string")) {
        word.into()
    } else {
        Value::from(word).to_string()
    }
}
