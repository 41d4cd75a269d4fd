//! The keys of `#[param(..)]`.

use proc_macro2::TokenStream;
use syn::{Expr, Ident, LitStr, Path, parse_quote_spanned};

use super::keys::{self, Entry, Key};
use super::literal::{self, Number};
use crate::errors::Errors;

pub const KEYS: &[Key] = &[
    Key::once("default", "default = 20"),
    Key::once("rename", r#"rename = "wire_name""#),
    Key::once("flatten", "flatten"),
    Key::once("min", "min = 1"),
    Key::once("max", "max = 100"),
    Key::once("min_len", "min_len = 1"),
    Key::once("max_len", "max_len = 100"),
    Key::once("pattern", r#"pattern = r"^\d+$""#),
    Key::once("format", r#"format = "date""#),
    Key::many("example", "example = value"),
    Key::once("source", r#"source = "the result of order_list""#),
    Key::once("secret", "secret"),
    Key::once("inject", r#"inject = "user_id""#),
    Key::once("default_from", r#"default_from = "locale""#),
    Key::once("scope", r#"scope = "admin""#),
    Key::once("check", "check = path::to_function"),
];

#[derive(Default)]
pub struct ParamKeys {
    /// Every key that is given.
    pub given: Vec<Ident>,
    pub default: Option<Expr>,
    pub rename: Option<LitStr>,
    pub constraints: Vec<Constraint>,
    pub examples: Vec<Expr>,
    pub source: Option<Expr>,
    pub inject: Option<Expr>,
    pub default_from: Option<Expr>,
    pub scope: Option<Expr>,
    pub check: Option<Path>,
    /// Something was unreadable, so conclusions from what is missing would be noise.
    pub is_incomplete: bool,
}

pub struct Constraint {
    pub key: Ident,
    pub value: Expr,
}

impl ParamKeys {
    pub fn key(&self, name: &str) -> Option<&Ident> {
        self.given.iter().find(|key| *key == name)
    }

    pub fn constraint(&self, name: &str) -> Option<&Constraint> {
        self.constraints.iter().find(|constraint| constraint.key == name)
    }
}

pub fn parse(tokens: TokenStream, errors: &mut Errors) -> ParamKeys {
    let before = errors.count();
    let mut keys = ParamKeys::default();
    for entry in keys::parse(tokens, "param", KEYS, errors) {
        let constraint = |value| Constraint { key: entry.ident.clone(), value };
        match entry.name() {
            "default" if entry.is_bare() => {
                keys.default =
                    Some(parse_quote_spanned!(entry.ident.span()=> ::core::default::Default::default()));
            }
            "default" => keys.default = entry.expr(errors),
            "rename" => keys.rename = entry.string(errors),
            "example" => keys.examples.extend(entry.expr(errors)),
            "source" => keys.source = entry.text(errors),
            "inject" => keys.inject = entry.text(errors),
            "default_from" => keys.default_from = entry.text(errors),
            "scope" => keys.scope = entry.text(errors),
            "check" => keys.check = entry.path(errors),
            "min" | "max" => keys.constraints.extend(amount(&entry, errors, |_| true).map(constraint)),
            "min_len" | "max_len" => {
                let is_length = |number| matches!(number, Number::Integer(0..));
                keys.constraints.extend(amount(&entry, errors, is_length).map(constraint));
            }
            "pattern" => keys.constraints.extend(entry.text(errors).map(constraint)),
            "format" => {
                keys.constraints
                    .extend(entry.string(errors).map(|text| constraint(syn::parse_quote!(#text))));
            }
            _ => drop(entry.flag(errors)),
        }
        keys.given.push(entry.ident);
    }
    keys.is_incomplete = errors.count() > before;
    keys
}

/// A literal number that `allows` takes, or any expression that is no literal.
fn amount(entry: &Entry, errors: &mut Errors, allows: fn(Number) -> bool) -> Option<Expr> {
    let expr = entry.expr(errors)?;
    let fits = literal::number(&expr).map_or(!matches!(literal::peeled(&expr), Expr::Lit(_)), allows);
    if !fits {
        let what = if entry.name().ends_with("len") { "a whole number, zero or more" } else { "a number" };
        errors.at(&expr, format!("`{}` must be {what}", entry.name()));
    }
    fits.then_some(expr)
}
