//! The mistakes that depend on types, as constants that fail to evaluate. `cargo check` runs them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{at, casts, values};
use crate::check::is_portable;
use crate::parse::param_keys::Constraint;
use crate::parse::{Param, Skill, literal};

pub fn all(skill: &Skill<'_>) -> TokenStream {
    let mut tokens: TokenStream = skill.params.iter().map(param).collect();
    for example in &skill.keys.examples {
        for (position, param) in skill.params.iter().enumerate() {
            let (probe, name) =
                (probe(param), param.ident.as_ref().map_or_else(|| param.wire_name(), ToString::to_string));
            let given = example.arguments.iter().find(|(name, _)| skill.position(name) == Some(position));
            if let Some((name, value)) = given
                && !matches!(literal::peeled(value), syn::Expr::Lit(_))
            {
                let message = "the host provides this parameter and the model never sends it; leave it out";
                tokens.extend(assert(name.span(), &quote!(!#probe::KIND.is_injected()), message));
            }
            if let Some((_, none)) = given.filter(|(_, value)| literal::is_word(value, "None")) {
                let typed = values::typed(none, param);
                tokens.extend(quote!(const _: fn() = || { let _ = #typed; };));
            }
            let keys = &param.keys;
            let may_be_omitted = param.is_plainly_omissible
                || keys.default.as_ref().or(keys.inject.as_ref()).or(keys.default_from.as_ref()).is_some()
                || param.is_flattened();
            if given.is_none()
                && !may_be_omitted
                && !keys.is_incomplete
                && !example.is_incomplete
                && !name.is_empty()
            {
                let message =
                    format!("this example leaves out `{name}`, which is required; add `{name} = ..`");
                tokens.extend(assert(
                    example.key.span(),
                    &quote!(#probe::IS_OPTION || #probe::KIND.is_injected()),
                    &message,
                ));
            }
        }
    }
    tokens
}

fn constant(span: Span, check: &TokenStream) -> TokenStream {
    quote_spanned!(at(span)=> const _: () = #check;)
}

fn assert(span: Span, condition: &TokenStream, message: &str) -> TokenStream {
    constant(span, &quote_spanned!(at(span)=> __skills::require(#condition, #message)))
}

/// Calls a method of the type's `Kind`.
fn ask(param: &Param, key: &Ident, method: &str, argument: Option<&TokenStream>) -> TokenStream {
    let (span, ty) = (at(key.span()), &param.decoded);
    let method = Ident::new(method, span);
    constant(key.span(), &quote_spanned!(span=> __skills::Probe::<#ty>::KIND.#method(#argument)))
}

fn bound(value: &syn::Expr) -> TokenStream {
    let casts = casts(value);
    quote!(__skills::Bound #casts)
}

fn probe(param: &Param) -> TokenStream {
    let ty = &param.decoded;
    quote!(__skills::Probe::<#ty>)
}

fn param(param: &Param) -> TokenStream {
    let (keys, mut tokens) = (&param.keys, TokenStream::new());
    let needs_name = keys.rename.is_none() && !param.is_flattened() && !keys.is_incomplete;
    let lacks_name = needs_name && !is_portable(&param.wire_name(), "_");
    if keys.given.is_empty() && !lacks_name {
        return tokens;
    }
    let probe = probe(param);
    if let Some(first) = keys.given.first().filter(|_| !param.is_plainly_sent) {
        tokens.extend(ask(param, first, "takes_keys", None));
    }
    if lacks_name {
        let message = "the model needs an ASCII name for this parameter; add `#[param(rename = \"..\")]`";
        tokens.extend(assert(param.pattern.span(), &quote!(#probe::KIND.is_injected()), message));
    }
    if let Some(flatten) = keys.key("flatten") {
        let message =
            "only a struct can be flattened, and not inside an `Option`; make its fields optional instead";
        tokens.extend(assert(
            flatten.span(),
            &quote!(#probe::KIND.may_be_struct() && !#probe::IS_OPTION),
            message,
        ));
    }
    if let Some(scope) = keys.key("scope").filter(|_| keys.default.is_none() && !keys.is_incomplete) {
        let message =
            "callers without the scope cannot send this; make it an `Option` or give it a `default`";
        tokens.extend(assert(scope.span(), &quote!(#probe::IS_OPTION), message));
    }
    let unsure = keys.constraints.iter().filter(|constraint| !plainly_fits(constraint, param));
    tokens.extend(unsure.map(|Constraint { key, value }| match key.to_string().as_str() {
        "min" | "max" => ask(param, key, "takes_bound", Some(&bound(value))),
        "min_len" | "max_len" => ask(param, key, "takes_length", None),
        _ => ask(param, key, "takes_pattern", None),
    }));
    for (low, high) in [("min", "max"), ("min_len", "max_len")] {
        if let (Some(min), Some(max)) = (keys.constraint(low), keys.constraint(high))
            && literal::number(&min.value).and(literal::number(&max.value)).is_none()
        {
            let (least, most) = (bound(&min.value), bound(&max.value));
            let message = format!("`{low}` is above `{high}`, so no value can pass; swap them");
            tokens.extend(assert(min.key.span(), &quote!(!#least.exceeds(#most)), &message));
        }
    }
    tokens
}

/// The commonest constraints, whose spelling shows that they fit. Each constant costs build time.
fn plainly_fits(Constraint { key, value }: &Constraint, param: &Param) -> bool {
    let name = param.decoded.clone().into_iter().last().map(|token| token.to_string()).unwrap_or_default();
    if key == "min" || key == "max" {
        ["u32", "u64", "usize", "i32", "i64", "f64"].contains(&name.as_str())
            && matches!(literal::number(value), Some(literal::Number::Integer(0..=65_535)))
    } else {
        name == "String"
    }
}
