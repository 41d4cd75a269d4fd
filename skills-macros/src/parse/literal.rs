//! What an expression's spelling tells about its value.

use std::cmp::Ordering;

use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, LitStr, Token, UnOp};

/// Without parentheses, nor the invisible ones of `macro_rules!`.
pub fn peeled(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => peeled(&group.expr),
        Expr::Paren(paren) => peeled(&paren.expr),
        _ => expr,
    }
}

pub fn string(expr: &Expr) -> Option<&LitStr> {
    match peeled(expr) {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}

pub fn is_word(expr: &Expr, word: &str) -> bool {
    matches!(peeled(expr), Expr::Path(path) if path.path.is_ident(word))
}

/// The `x` of `Some(x)`.
pub fn inside_some(expr: &Expr) -> Option<&Expr> {
    match peeled(expr) {
        Expr::Call(call) if is_word(&call.func, "Some") && call.args.len() == 1 => call.args.first(),
        _ => None,
    }
}

/// The items of `[a, b]`, `&[a, b]` or `vec![a, b]`.
pub fn items(expr: &Expr) -> Option<Punctuated<Expr, Token![,]>> {
    match peeled(expr) {
        Expr::Array(array) => Some(array.elems.clone()),
        Expr::Reference(reference) => items(&reference.expr),
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            call.mac.parse_body_with(Punctuated::parse_terminated).ok()
        }
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    #[allow(clippy::cast_precision_loss, reason = "used only beside a float")]
    fn as_float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(&b),
            _ => self.as_float().partial_cmp(&other.as_float()).unwrap_or(Ordering::Equal),
        }
    }

    /// Both casts, as the runtime's `Bound` holds them.
    #[allow(clippy::cast_possible_truncation, reason = "the float is kept beside it")]
    pub fn casts(self) -> (i128, f64) {
        match self {
            Self::Integer(value) => (value, self.as_float()),
            Self::Float(value) => (value as i128, value),
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
        }
    }
}

/// Whether it is arithmetic on integers that have no suffix, which the compiler would take for `i32`.
pub fn is_untyped_integer(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(value), .. }) => value.suffix().is_empty(),
        Expr::Unary(unary) => is_untyped_integer(&unary.expr),
        Expr::Binary(binary) => is_untyped_integer(&binary.left) && is_untyped_integer(&binary.right),
        _ => false,
    }
}

pub fn number(expr: &Expr) -> Option<Number> {
    match peeled(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(value), .. }) => value.base10_parse().ok().map(Number::Integer),
        Expr::Lit(ExprLit { lit: Lit::Float(value), .. }) => {
            value.base10_parse().ok().filter(|value: &f64| value.is_finite()).map(Number::Float)
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match number(&unary.expr)? {
            Number::Integer(value) => Some(Number::Integer(-value)),
            Number::Float(value) => Some(Number::Float(-value)),
        },
        _ => None,
    }
}
