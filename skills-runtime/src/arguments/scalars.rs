//! What else a scalar can mean, where its form does not take it as it is.

use serde_json::Value;
use skills_core::__private::tape::{Node, Number, Token};

use super::reader::read_number;
use super::shape::{Shape, Types};
use super::{RepairKind, spelling};

/// Longer text is no number, boolean or date.
const MAX_SCALAR_BYTES: usize = 400;

pub(super) type Candidate = (Token<'static>, RepairKind);

/// The readings that have the form's type. The caller checks them against its constraints.
pub(super) fn readings(node: Node<'_>, form: &Shape) -> impl Iterator<Item = Candidate> {
    let takes = |types| form.types.has(types);
    let readings = match (node.token(), node.as_str()) {
        (_, Some(text)) => [
            takes(Types::INTEGER).then(|| number(text, takes(Types::FRACTION))).flatten(),
            takes(Types::BOOLEAN).then(|| boolean(text)).flatten(),
            form.values().and_then(|values| listed(text, values)),
            (form.own["format"] == "date").then(|| date(text)).flatten(),
        ],
        (&Token::Number(number @ (Number::Unsigned(_) | Number::Negative(_))), _) => {
            let truth = matches!(number, Number::Unsigned(0 | 1))
                .then_some(Token::Bool(number == Number::Unsigned(1)));
            let digits = number
                .to_json()
                .filter(|_| takes(Types::STRING))
                .map(|number| Token::OwnedText(number.to_string().into()));
            [
                truth.map(|truth| (truth, RepairKind::ToBoolean)),
                digits.map(|text| (text, RepairKind::IntegerToText)),
                None,
                None,
            ]
        }
        _ => [None, None, None, None],
    };
    readings.into_iter().flatten()
}

/// Trimmed, with full-width characters as their ASCII twins.
fn narrowed(text: &str) -> Option<String> {
    let narrow = |c| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        _ => c,
    };
    (text.len() <= MAX_SCALAR_BYTES).then(|| text.trim().chars().map(narrow).collect())
}

fn number(text: &str, takes_fractions: bool) -> Option<Candidate> {
    let text = narrowed(text)?;
    let (number, _) = read_number(&text).ok().filter(|(_, len)| *len == text.len())?;
    Some((Token::Number(if takes_fractions { number } else { number.settled() }), RepairKind::TextToNumber))
}

fn boolean(text: &str) -> Option<Candidate> {
    let truth = match narrowed(text)?.to_ascii_lowercase().as_str() {
        "true" | "yes" | "是" => true,
        "false" | "no" | "否" => false,
        _ => return None,
    };
    Some((Token::Bool(truth), RepairKind::ToBoolean))
}

fn listed(text: &str, values: &[Value]) -> Option<Candidate> {
    let value =
        spelling::only(values.iter().filter_map(Value::as_str).filter(|value| spelling::same(value, text)))?;
    Some((Token::OwnedText(value.into()), RepairKind::ValueSpelling))
}

/// Only with the year first: `03/04/2026` is March to some and April to others.
fn date(text: &str) -> Option<Candidate> {
    let text = narrowed(text)?;
    let (year, rest) = text.split_at_checked(4)?;
    let (month, day) = match rest.chars().next()? {
        '年' => rest['年'.len_utf8()..].strip_suffix(['日', '号'])?.split_once('月')?,
        separator @ ('/' | '-' | '.') => rest[1..].split_once(separator)?,
        _ => return None,
    };
    let is_digits = |field: &str| !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = [year, month, day].into_iter().all(is_digits) && month.len() <= 2 && day.len() <= 2;
    is_date.then(|| (Token::OwnedText(format!("{year}-{month:0>2}-{day:0>2}").into()), RepairKind::Date))
}
