//! What a model would miss in one skill's wording.

use serde_json::Value;
use skills_core::__private::keywords::{named, types};
use skills_core::__private::lints;
use skills_core::spec::SkillSpec;

use super::Finding;
use crate::arguments::shape::{Property, Shape, Shapes, Types};
use crate::text::words;

/// Hosts put a prefix such as `mcp__server__` before a name, and the whole may have 64 characters.
const ROOMY_NAME: usize = 48;

// A description in prose, as every foreign tool has, may say these things in its own words.
const TRIGGER_PHRASES: [&str; 11] = [
    "use when",
    "use this",
    "use it",
    "use for",
    "call this",
    "call when",
    "when the user",
    "useful",
    "用于",
    "适用",
    "当用户",
];
/// These narrow a skill without saying what it is not for.
const NARROWING_PHRASES: [&str; 4] = ["instead", "only when", "only if", "不要"];
const DEFAULT_PHRASES: [&str; 14] = [
    "default",
    "omit",
    "left out",
    "if not ",
    "when not ",
    "unless",
    "absent",
    "unset",
    "otherwise",
    "默认",
    "缺省",
    "省略",
    "不填",
    "未",
];
const DATE_FORMAT_PHRASES: [&str; 7] = ["yy", "iso", "rfc", "unix", "epoch", "e.g", "例如"];

const EMPTY_WORDS: [&str; 14] = [
    "arg", "args", "param", "params", "var", "val", "tmp", "temp", "foo", "bar", "obj", "str", "thing",
    "stuff",
];
/// Fine alone, but not when only a number tells two of them apart.
const VAGUE_WORDS: [&str; 10] =
    ["id", "data", "value", "input", "field", "flag", "option", "type", "name", "p"];
const DATE_WORDS: [&str; 6] = ["date", "datetime", "timestamp", "birthday", "deadline", "dob"];
const LIMIT_WORDS: [&str; 10] = ["limit", "max", "count", "top", "page", "size", "first", "last", "num", "n"];

pub(super) fn has_phrase(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

pub(super) fn check(spec: &SkillSpec, shapes: &Shapes, findings: &mut Vec<Finding>) {
    let mut warn = |code, message: String, help: &str| {
        findings.push(Finding::warning(code, message).on(spec).help(help));
    };
    if spec.when.is_empty() && spec.examples.is_empty() && !has_phrase(&spec.description, &TRIGGER_PHRASES) {
        warn(
            lints::no_trigger,
            "nothing says when to use it".into(),
            r#"add `when = "the user asks .."`, or an `example`"#,
        );
    }
    if spec.not_when.is_empty()
        && spec.counter_examples.is_empty()
        && !has_phrase(&spec.description, &NARROWING_PHRASES)
        && crate::text::sides(&spec.description).all(|(_, against)| against.is_empty())
    {
        warn(
            lints::no_negative,
            "nothing says when not to use it".into(),
            r#"add `not_when = ".."`, or a `counter_example`"#,
        );
    }
    if spec.name.len() > ROOMY_NAME {
        let message =
            format!("a name of {} characters leaves a host little room for its prefix", spec.name.len());
        warn(lints::long_name, message, &format!("keep it to {ROOMY_NAME}"));
    }
    let parameters: Vec<_> =
        shapes[Shapes::ROOT].forms.iter().flat_map(|form| &shapes[*form].properties).collect();
    let mut flag = |code, is_flagged: fn(&Property, &Shape) -> bool, problem: &str, help| {
        let flagged = parameters.iter().filter(|property| is_flagged(property, &shapes[property.shape]));
        let mut names: Vec<_> = flagged.map(|property| property.name.as_str()).collect();
        names.dedup();
        if !names.is_empty() {
            warn(code, format!("{problem}: `{}`", names.join("`, `")), help);
        }
    };
    flag(
        lints::undocumented_parameter,
        is_undocumented,
        "no description",
        "write a `///` comment above the parameter, or give its schema a `description`",
    );
    flag(
        lints::meaningless_name,
        is_meaningless,
        "a name that says nothing",
        "name the parameter for what it holds",
    );
    flag(
        lints::no_default,
        lacks_default,
        "optional, with no word on what leaving it out means",
        "add `default = ..`, or say it in the description",
    );
    flag(
        lints::date_format,
        lacks_date_format,
        "a date with no format",
        r#"add `format = "date"` or `format = "date-time"`"#,
    );
    flag(lints::no_limit, is_unbounded_list, "a list with no limit", "add `max_len = ..`");

    let has_limit = parameters
        .iter()
        .any(|property| words(&property.name).iter().any(|word| LIMIT_WORDS.contains(&word.as_str())));
    if !has_limit && spec.output.as_ref().is_some_and(|output| is_mostly_a_list(output.as_value())) {
        warn(
            lints::no_limit,
            "it returns a list, and takes no limit".into(),
            "add a `limit` parameter with a default",
        );
    }
}

fn description(shape: &Shape) -> &str {
    shape.own["description"].as_str().unwrap_or_default()
}

fn is_undocumented(_: &Property, shape: &Shape) -> bool {
    description(shape).trim().is_empty() && shape.values().is_none_or(|values| values.len() != 1)
}

fn is_meaningless(property: &Property, shape: &Shape) -> bool {
    match words(&property.name).as_slice() {
        // `temp` may well be a temperature, if its description says so.
        [word] => {
            EMPTY_WORDS.contains(&word.as_str())
                && !words(description(shape))
                    .iter()
                    .any(|own| own.len() > word.len() && own.starts_with(word))
        }
        [word, number] if number.parse::<u8>().is_ok() => {
            EMPTY_WORDS.contains(&word.as_str()) || VAGUE_WORDS.contains(&word.as_str())
        }
        _ => false,
    }
}

fn lacks_default(property: &Property, shape: &Shape) -> bool {
    !property.required
        && shape.own.get("default").is_none()
        && !has_phrase(description(shape), &DEFAULT_PHRASES)
}

fn lacks_date_format(property: &Property, shape: &Shape) -> bool {
    let words = words(&property.name);
    let is_date = words.last().is_some_and(|last| {
        DATE_WORDS.contains(&last.as_str()) || last.ends_with("日期") || (words.len() > 1 && last == "at")
    }) || words.first().is_some_and(|first| {
        first == "date" && words.get(1).is_some_and(|next| ["from", "to", "of"].contains(&next.as_str()))
    });
    is_date
        && shape.types.has(Types::STRING)
        && ["format", "pattern", "enum", "const", "examples"]
            .iter()
            .all(|keyword| shape.own.get(keyword).is_none())
        && !has_phrase(description(shape), &DATE_FORMAT_PHRASES)
}

fn is_unbounded_list(_: &Property, shape: &Shape) -> bool {
    shape.own["type"] == "array" && shape.own.get("maxItems").is_none() && shape.prefix.is_empty()
}

/// A list, or an object that holds nothing else.
fn is_mostly_a_list(output: &Value) -> bool {
    let is_list = |schema: &Value| types(schema).eq(["array"]) && schema.get("maxItems").is_none();
    is_list(output) || matches!(named(output, "properties").as_slice(), [(_, only)] if is_list(only))
}
