//! Shapes and values in a few plain words.

use std::fmt::Write;

use serde_json::Value;
use skills_core::__private::sorted_text;
use skills_core::__private::tape::{MAX_EXACT_FLOAT, Node, Token};

use super::shape::{Id, Shape, Shapes, Types};

const MAX_ECHOED_CHARS: usize = 80;
const MAX_LISTED: usize = 24;

pub(crate) fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// As a JSON string, so that it stays on one line and cannot pass for our own words.
pub(crate) fn quoted(text: &str) -> String {
    Value::from(clipped(text, MAX_ECHOED_CHARS)).to_string()
}

pub(super) fn received(node: Node<'_>) -> String {
    match (node.token(), node.as_str()) {
        (_, Some(text)) if text.len() > MAX_ECHOED_CHARS => {
            format!("{} ({} characters)", quoted(text), text.chars().count())
        }
        (_, Some(text)) => quoted(text),
        (Token::Array { len, .. }, _) => format!("an array of {}", counted(*len, "item")),
        (Token::Object { len, .. }, _) => format!("an object with {}", counted(*len, "key")),
        _ => node.to_value().to_string(),
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_LISTED);
    let text = items.take(MAX_LISTED).collect::<Vec<_>>().join(", ");
    if more == 0 { text } else { format!("{text} and {more} more") }
}

pub(super) fn one_of(values: &[Value]) -> String {
    let text = listed(values.iter().map(|value| clipped(&sorted_text(value), MAX_ECHOED_CHARS)));
    if values.len() == 1 { text } else { format!("one of {text}") }
}

/// What belongs where `sent` was sent.
pub(crate) fn expected(shapes: &Shapes, id: Id, sent: Option<Node<'_>>) -> String {
    let is_huge = |node: Node<'_>| matches!(node.token(), Token::Number(_)) && is_vast(&node.to_value());
    let mut text = Words { shapes, with_vast_bounds: sent.is_some_and(is_huge) }.shape(id, 1);
    if let Some(sample) = shapes[id].own["examples"].get(0).filter(|_| shapes[id].values().is_none()) {
        let _ = write!(text, ", such as {}", clipped(&sorted_text(sample), MAX_ECHOED_CHARS));
    }
    text
}

/// Whether a bound is so far out that only its type can have set it.
fn is_vast(bound: &Value) -> bool {
    bound.as_f64().is_some_and(|bound| bound.abs() >= MAX_EXACT_FLOAT)
}

struct Words<'a> {
    shapes: &'a Shapes,
    with_vast_bounds: bool,
}

impl Words<'_> {
    fn shape(&self, id: Id, depth: u8) -> String {
        let forms = &self.shapes[id].forms;
        let mut texts: Vec<_> =
            forms.iter().take(MAX_LISTED).map(|form| self.form(&self.shapes[*form], depth)).collect();
        texts.dedup();
        texts.extend((forms.len() > MAX_LISTED).then(|| "another listed shape".into()));
        texts.join(", or ")
    }

    fn form(&self, form: &Shape, depth: u8) -> String {
        if let Some(values) = form.values().filter(|values| !values.is_empty()) {
            return one_of(values);
        }
        if form.types == Types::default() {
            return "no value here".into();
        }
        if form.types == Types::ALL {
            return "a value that meets the schema".into();
        }
        let takes = |types| form.types.has(types);
        let phrases = [
            takes(Types::BOOLEAN).then(|| "true or false".into()),
            takes(Types::INTEGER).then(|| self.number(form)),
            takes(Types::STRING).then(|| text(&form.own)),
            takes(Types::ARRAY).then(|| self.array(form, depth)),
            takes(Types::OBJECT).then(|| self.object(form, depth)),
            takes(Types::NULL).then(|| "null".into()),
        ];
        phrases.into_iter().flatten().collect::<Vec<_>>().join(", or ")
    }

    fn number(&self, form: &Shape) -> String {
        let bound = |keyword| form.own.get(keyword).filter(|bound| self.with_vast_bounds || !is_vast(bound));
        let mut text = String::from(if form.types.has(Types::FRACTION) { "a number" } else { "an integer" });
        let _ = match (bound("minimum"), bound("maximum")) {
            (Some(min), Some(max)) => write!(text, " from {min} to {max}"),
            (Some(min), None) => write!(text, " of at least {min}"),
            (None, Some(max)) => write!(text, " of at most {max}"),
            (None, None) => Ok(()),
        };
        for (keyword, words) in
            [("exclusiveMinimum", "above"), ("exclusiveMaximum", "below"), ("multipleOf", "in steps of")]
        {
            text.extend(form.own.get(keyword).map(|amount| format!(" {words} {amount}")));
        }
        text.extend(form.own["not"].get("const").map(|excluded| format!(" other than {excluded}")));
        text
    }

    fn array(&self, form: &Shape, depth: u8) -> String {
        if !form.prefix.is_empty() && depth > 0 {
            return format!(
                "an array [{}]",
                listed(form.prefix.iter().map(|item| self.shape(*item, depth - 1)))
            );
        }
        let mut text = format!("an array{}", extent(&form.own, "minItems", "maxItems", "item"));
        if form.own["uniqueItems"] == true {
            text.push_str(" without repeats");
        }
        if form.items != Shapes::ANY && depth > 0 {
            let _ = write!(text, ", each item {}", self.shape(form.items, depth - 1));
        }
        text
    }

    fn object(&self, form: &Shape, depth: u8) -> String {
        let mut text = format!("an object{}", extent(&form.own, "minProperties", "maxProperties", "key"));
        let key = |property: &super::shape::Property| match self.shapes.tag(property) {
            Some(tag) => format!("{}: {tag}", property.name),
            None => format!("{}{}", property.name, if property.required { "" } else { "?" }),
        };
        let _ = match form.map_values() {
            None => write!(text, " {{{}}}", listed(form.properties.iter().map(key))),
            Some(values) if values != Shapes::ANY && depth > 0 => {
                write!(text, ", each value {}", self.shape(values, depth - 1))
            }
            Some(_) => Ok(()),
        };
        text
    }
}

fn text(own: &Value) -> String {
    let mut text = match own["format"].as_str() {
        Some("date") => "a date as YYYY-MM-DD".into(),
        Some("time") => "a time with its offset, like 09:30:00Z".into(),
        Some("date-time") => "a date and time with its offset, like 2026-03-14T09:30:00Z".into(),
        Some("duration") => "an ISO 8601 duration, like P3DT4H".into(),
        Some("email") => "an email address".into(),
        Some("uri") => "an absolute URI".into(),
        Some(format) => format!("text in the format {format}"),
        None => String::from("text"),
    };
    text.push_str(&extent(own, "minLength", "maxLength", "character"));
    text.extend(own["pattern"].as_str().map(|pattern| format!(" matching {pattern}")));
    text
}

fn extent(own: &Value, min: &str, max: &str, noun: &str) -> String {
    let count = |keyword| own.get(keyword)?.as_u64()?.try_into().ok();
    match (count(min).filter(|min| *min > 0), count(max)) {
        (Some(min), Some(max)) if min == max => format!(" of {}", counted(max, noun)),
        (Some(min), Some(max)) => format!(" of {min} to {}", counted(max, noun)),
        (Some(min), None) => format!(" of at least {}", counted(min, noun)),
        (None, Some(max)) => format!(" of at most {}", counted(max, noun)),
        (None, None) => String::new(),
    }
}
