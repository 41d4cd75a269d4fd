//! The `key`, `key = value` and `key(..)` entries of an attribute. A bad one costs only itself.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, LitStr, Path, Token};

use super::literal::{self, peeled};
use crate::errors::{Errors, suggest};

pub struct Key {
    pub name: &'static str,
    usage: &'static str,
    repeatable: bool,
}

impl Key {
    pub const fn once(name: &'static str, usage: &'static str) -> Self {
        Self { name, usage, repeatable: false }
    }

    pub const fn many(name: &'static str, usage: &'static str) -> Self {
        Self { name, usage, repeatable: true }
    }
}

pub const CRATE: Key = Key::once("crate", "crate = renamed_dependency");

enum Payload {
    Nothing,
    Value(Box<Expr>),
    List(TokenStream),
    Unreadable,
}

pub struct Entry {
    pub ident: Ident,
    key: &'static Key,
    payload: Payload,
}

pub fn parse(tokens: TokenStream, attribute: &str, keys: &'static [Key], errors: &mut Errors) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (first, payload) in split(tokens) {
        let TokenTree::Ident(ident) = first else {
            errors.at(first, format!("expected a key, such as `{}`", keys[0].usage));
            continue;
        };
        let name = ident.to_string();
        let Some(key) = keys.iter().find(|key| key.name == name) else {
            errors.at(
                &ident,
                format!("`#[{attribute}]` has no key `{name}`; {}", advice(&name, attribute, keys)),
            );
            continue;
        };
        if !key.repeatable && entries.iter().any(|entry| entry.name() == name) {
            errors.at(&ident, format!("`{name}` is given twice; remove one"));
        } else {
            entries.push(Entry { ident, key, payload });
        }
    }
    entries
}

fn advice(name: &str, attribute: &str, keys: &[Key]) -> String {
    let has = |keys: &[Key]| keys.iter().any(|key| key.name == name);
    match attribute {
        "skill" if has(super::param_keys::KEYS) => "it goes in `#[param(..)]`, on a parameter".into(),
        "param" if name == "description" => "describe a parameter with a `///` comment above it".into(),
        "param" if has(super::skill_keys::KEYS) => "it goes in `#[skill(..)]`, on the function".into(),
        "param" if name == "regex" => "did you mean `pattern`?".into(),
        _ => suggest(name, &keys.iter().map(|key| key.name).collect::<Vec<_>>()),
    }
}

/// Each entry's first token and what follows it.
fn split(tokens: TokenStream) -> Vec<(TokenTree, Payload)> {
    let parser = |input: ParseStream| {
        let mut entries = Vec::new();
        while !input.is_empty() {
            let first = input.call(Ident::parse_any).map(TokenTree::from).or_else(|_| input.parse())?;
            let ahead = input.fork();
            let payload = match payload(&ahead) {
                Ok(payload) if ahead.is_empty() || ahead.peek(Token![,]) => {
                    input.advance_to(&ahead);
                    payload
                }
                _ => Payload::Unreadable,
            };
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<TokenTree>()?;
            }
            entries.push((first, payload));
        }
        Ok(entries)
    };
    parser.parse2(tokens).unwrap_or_default()
}

fn payload(input: ParseStream) -> syn::Result<Payload> {
    if input.is_empty() || input.peek(Token![,]) {
        return Ok(Payload::Nothing);
    }
    match input.parse()? {
        TokenTree::Punct(sign) if sign.as_char() == '=' => input.parse().map(Payload::Value),
        TokenTree::Group(list) if list.delimiter() == Delimiter::Parenthesis => {
            Ok(Payload::List(list.stream()))
        }
        _ => Ok(Payload::Unreadable),
    }
}

impl Entry {
    pub fn name(&self) -> &'static str {
        self.key.name
    }

    pub fn misused<T>(&self, errors: &mut Errors) -> Option<T> {
        let more = if matches!(self.payload, Payload::Unreadable) {
            ", with a comma before the next key"
        } else {
            ""
        };
        errors.at(&self.ident, format!("write this as `{}`{more}", self.key.usage));
        None
    }

    pub fn is_bare(&self) -> bool {
        matches!(self.payload, Payload::Nothing)
    }

    pub fn flag(&self, errors: &mut Errors) -> bool {
        self.is_bare() || self.misused::<()>(errors).is_some()
    }

    pub fn expr(&self, errors: &mut Errors) -> Option<Expr> {
        match &self.payload {
            Payload::Value(expr) => Some((**expr).clone()),
            _ => self.misused(errors),
        }
    }

    /// A string literal, or a constant or macro that gives a `&str`.
    pub fn text(&self, errors: &mut Errors) -> Option<Expr> {
        self.checked_text(self.expr(errors)?, errors)
    }

    pub fn checked_text(&self, expr: Expr, errors: &mut Errors) -> Option<Expr> {
        match (literal::string(&expr), peeled(&expr)) {
            (Some(text), _) if text.value().trim().is_empty() => {
                errors.at(text, format!("`{}` is empty; write it or remove it", self.name()));
                None
            }
            (Some(_), _) | (None, Expr::Path(_) | Expr::Macro(_)) => Some(expr),
            _ => self.misused(errors),
        }
    }

    pub fn string(&self, errors: &mut Errors) -> Option<LitStr> {
        literal::string(&self.expr(errors)?).cloned().or_else(|| self.misused(errors))
    }

    pub fn path(&self, errors: &mut Errors) -> Option<Path> {
        let expr = self.expr(errors)?;
        match (peeled(&expr), literal::string(&expr)) {
            (Expr::Path(path), _) => Some(path.path.clone()),
            (_, Some(quoted)) => errors.keep(quoted.parse()),
            _ => self.misused(errors),
        }
    }

    pub fn list<T>(
        &self,
        errors: &mut Errors,
        parser: impl FnOnce(ParseStream) -> syn::Result<T>,
    ) -> Option<T> {
        match &self.payload {
            Payload::List(tokens) if !tokens.is_empty() => {
                let explained = |error: syn::Error| {
                    syn::Error::new(error.span(), format!("{error}; write `{}`", self.key.usage))
                };
                errors.keep(parser.parse2(tokens.clone()).map_err(explained))
            }
            _ => self.misused(errors),
        }
    }

    pub fn texts(&self, errors: &mut Errors) -> Vec<Expr> {
        let exprs =
            self.list(errors, |input| input.parse_terminated(<Expr as syn::parse::Parse>::parse, Token![,]));
        exprs.into_iter().flatten().filter_map(|expr| self.checked_text(expr, errors)).collect()
    }
}
