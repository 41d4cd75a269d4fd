//! Constraints against each other, and literal defaults and examples against them.

use std::cmp::Ordering;

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::util::syntax;
use syn::Expr;

use super::formats;
use crate::errors::{Errors, suggest};
use crate::parse::literal::{self, Number};
use crate::parse::param_keys::{Constraint, ParamKeys};

pub fn declared(keys: &mut ParamKeys, errors: &mut Errors) {
    for (low, high) in [("min", "max"), ("min_len", "max_len")] {
        if let (Some((min, least)), Some((_, most))) = (bound(keys, low), bound(keys, high))
            && least.compare(most) == Ordering::Greater
        {
            errors.at(&min.value, format!("`{low}` is above `{high}`, so no value can pass; swap them"));
            keys.constraints.retain(|constraint| constraint.key != low && constraint.key != high);
        }
    }
    keys.constraints.retain(|constraint| {
        let Some(literal) = literal::string(&constraint.value) else { return true };
        let text = literal.value();
        let problem = if constraint.key == "pattern" {
            translated(&text).err()
        } else {
            let unknown = || {
                format!("`{text}` is not a format that can be enforced; {}", suggest(&text, &formats::NAMES))
            };
            (!formats::NAMES.contains(&text.as_str())).then(unknown)
        };
        problem.map(|message| errors.at(literal, message)).is_none()
    });
}

fn bound<'a>(keys: &'a ParamKeys, name: &str) -> Option<(&'a Constraint, Number)> {
    let constraint = keys.constraint(name)?;
    Some((constraint, literal::number(&constraint.value)?))
}

/// The pattern in the regex crate's syntax, with the meaning that the validator gives it.
fn translated(pattern: &str) -> Result<String, String> {
    let standard = jsonschema_regex::to_standard_regex(pattern);
    let Err(error) = syntax::parse(standard.as_deref().unwrap_or(pattern)) else {
        return match standard {
            Ok(standard) if jsonschema_regex::is_valid_ecma_regex(pattern) => Ok(standard.into_owned()),
            _ => Err(
                "this is not a JSON Schema (ECMA-262) pattern; write flags such as `(?i)` out, as in `[aA]`"
                    .into(),
            ),
        };
    };
    let error = error.to_string();
    let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Err(if cause.starts_with("look-around") || cause.starts_with("backreferences") {
        "patterns are matched in linear time, without look-around or back-references; check that in the function".into()
    } else {
        format!("this pattern does not compile: {cause}")
    })
}

/// Reports the first constraint that a literal breaks.
pub fn value(expr: &Expr, keys: &ParamKeys, errors: &mut Errors) {
    let inner = bare(expr);
    let text = literal::string(inner).map(syn::LitStr::value);
    let length = text
        .as_ref()
        .map(|text| text.chars().count())
        .or_else(|| literal::items(inner).map(|items| items.len()));
    let length = length.map(|length| Number::Integer(length as i128));
    let number = literal::number(inner);
    let out_of_bounds = [
        ("min", number, Ordering::Less, "is below"),
        ("max", number, Ordering::Greater, "is above"),
        ("min_len", length, Ordering::Less, "is shorter than"),
        ("max_len", length, Ordering::Greater, "is longer than"),
    ]
    .into_iter()
    .find_map(|(key, amount, wrong_side, words)| {
        let (_, limit) = bound(keys, key)?;
        (amount?.compare(limit) == wrong_side).then(|| format!("{words} `{key} = {limit}`"))
    });
    let declared = |key| Some(literal::string(&keys.constraint(key)?.value)?.value());
    let mismatch = || {
        let pattern = declared("pattern")?;
        let engine = PikeVM::new(&translated(&pattern).ok()?).ok()?;
        let matches = engine.is_match(&mut engine.create_cache(), text.as_deref()?);
        (!matches).then(|| format!("does not match the pattern `{pattern}`"))
    };
    let misformed = || {
        let format = declared("format")?;
        let sample = formats::broken(&format, text.as_deref()?)?;
        Some(format!("is not in the format `{format}`, as \"{sample}\" is"))
    };
    if let Some(fault) = out_of_bounds.or_else(mismatch).or_else(misformed) {
        errors.at(expr, format!("this value {fault}; change the value or the constraint"));
    }
}

/// Without `Some(..)`, `.into()` and their like.
fn bare(expr: &Expr) -> &Expr {
    match literal::peeled(expr) {
        Expr::MethodCall(call)
            if ["into", "to_owned", "to_string"].iter().any(|name| call.method == name) =>
        {
            bare(&call.receiver)
        }
        expr => literal::inside_some(expr).map_or(expr, bare),
    }
}
