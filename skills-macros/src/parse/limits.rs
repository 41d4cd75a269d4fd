//! The values of the keys that set limits.

use syn::{Expr, Ident, LitStr};

use super::keys::Entry;
use super::literal::{self, Number};
use crate::errors::Errors;

/// A limit, which `none` lifts.
pub struct Limit<T> {
    pub key: Ident,
    pub value: Option<T>,
}

pub fn limit<T>(
    entry: &Entry,
    errors: &mut Errors,
    read: fn(&Expr) -> Result<T, &'static str>,
) -> Option<Limit<T>> {
    let expr = entry.expr(errors)?;
    let is_lifted = literal::is_word(&expr, "none") || text(&expr) == "none";
    let value =
        if is_lifted { None } else { Some(read(&expr).map_err(|advice| errors.at(&expr, advice)).ok()?) };
    Some(Limit { key: entry.ident.clone(), value })
}

/// In milliseconds.
pub fn duration(expr: &Expr) -> Result<u64, &'static str> {
    millis(&text(expr))
        .ok_or(r#"a duration is a whole number above zero and a unit, as in "500ms", "5s", "2min" or "1h"; or `none`"#)
}

/// Calls, and in how many milliseconds.
pub fn rate(expr: &Expr) -> Result<(u32, u64), &'static str> {
    let read = |(calls, period): (&str, &str)| {
        let calls = calls.trim().parse().ok().filter(|calls| *calls > 0)?;
        Some((calls, unit_millis(period.trim()).or_else(|| millis(period.trim()))?))
    };
    (text(expr).split_once('/').and_then(read))
        .ok_or(r#"a rate is a number of calls above zero and a time, as in "10/min", "5/s" or "100/15min"; or `none`"#)
}

pub fn count(expr: &Expr) -> Result<u32, &'static str> {
    let count = if let Some(Number::Integer(count)) = literal::number(expr) { count } else { 0 };
    (u32::try_from(count).ok().filter(|count| *count > 0))
        .ok_or("write a whole number above zero, without quotes; or `none`")
}

fn text(expr: &Expr) -> String {
    literal::string(expr).map(LitStr::value).unwrap_or_default()
}

fn millis(text: &str) -> Option<u64> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let count: u64 = text[..text.len() - unit.len()].parse().ok()?;
    count.checked_mul(unit_millis(unit.trim())?).filter(|millis| *millis > 0)
}

fn unit_millis(unit: &str) -> Option<u64> {
    match unit {
        "ms" => Some(1),
        "s" | "sec" | "second" => Some(1_000),
        "m" | "min" | "minute" => Some(60_000),
        "h" | "hour" => Some(3_600_000),
        "d" | "day" => Some(86_400_000),
        _ => None,
    }
}
