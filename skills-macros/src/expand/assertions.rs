//! The mistakes that depend on types, as constants that fail to evaluate. `cargo check` runs them.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{at, bound};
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
                tokens.extend(assert(name.span(), &quote!(!#probe::INJECTED), message));
            }
            let keys = &param.keys;
            let may_be_omitted = param.is_plainly_omissible || keys.default.is_some() || param.is_flattened();
            if given.is_none() && !may_be_omitted && !keys.is_incomplete && !name.is_empty() {
                let message =
                    format!("this example leaves out `{name}`, which is required; add `{name} = ..`");
                tokens.extend(assert(
                    example.key.span(),
                    &quote!(#probe::IS_OPTION || #probe::INJECTED),
                    &message,
                ));
            }
        }
    }
    tokens
}

fn assert(span: Span, condition: &TokenStream, message: &str) -> TokenStream {
    quote_spanned!(at(span)=> const _: () = ::core::assert!(#condition, "{}", #message);)
}

fn probe(param: &Param) -> TokenStream {
    let ty = &param.decoded;
    quote!(__skills::Probe::<#ty>)
}

fn param(param: &Param) -> TokenStream {
    let (probe, keys) = (probe(param), &param.keys);
    let mut tokens = TokenStream::new();
    if let Some(first) = keys.given.first() {
        let message = "the host provides this parameter and the model never sees it; remove `#[param]`";
        tokens.extend(assert(first.span(), &quote!(!#probe::INJECTED), message));
    }
    let needs_name = keys.rename.is_none() && !param.is_flattened() && !keys.is_incomplete;
    if needs_name && !is_portable(&param.wire_name(), "_") {
        let message = "the model needs an ASCII name for this parameter; add `#[param(rename = \"..\")]`";
        tokens.extend(assert(param.pattern.span(), &quote!(#probe::INJECTED), message));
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
    tokens.extend(keys.constraints.iter().map(|constraint| fits(constraint, &probe)));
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

fn fits(Constraint { key, value }: &Constraint, probe: &TokenStream) -> TokenStream {
    let kind = quote!(#probe::KIND);
    match key.to_string().as_str() {
        "min" | "max" => {
            let wrong_type =
                format!("`{key}` is for numbers; for the length of a text or a list, write `{key}_len`");
            let (bound, outside) = (
                bound(value),
                "this bound is not a value of the parameter's type; change the bound or the type",
            );
            let mut tokens = assert(key.span(), &quote!(#kind.may_be_number()), &wrong_type);
            tokens.extend(assert(value.span(), &quote!(#kind.holds(#bound)), outside));
            tokens
        }
        name @ ("min_len" | "max_len") => {
            let message =
                format!("`{key}` is for text, lists and maps; for a number, write `{}`", &name[..3]);
            assert(key.span(), &quote!(#kind.may_have_length()), &message)
        }
        _ => {
            let message = format!(
                "`{key}` is for text; remove it, or for a list put it on a type of its own for the items"
            );
            assert(key.span(), &quote!(#kind.may_be_text()), &message)
        }
    }
}
