//! Defaults and examples as expressions of their parameter's type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use super::at;
use crate::parse::types::Passing;
use crate::parse::{Param, literal};

/// For the commonest values, whose spelling shows that they fit, a library function that gives them
/// as JSON. Each closure and conversion costs build time.
fn plainly_shown(value: &Expr, param: &Param) -> Option<TokenStream> {
    let Expr::Lit(ExprLit { lit, .. }) = value else { return None };
    match (lit, param.decoded.to_string().as_str()) {
        (Lit::Bool(flag), "bool") => Some(quote!(__skills::show_flag::<#flag>)),
        (Lit::Int(count), "u16" | "u32" | "u64" | "usize" | "i32" | "i64") if count.suffix().is_empty() => {
            count.base10_parse::<u16>().ok().map(|count| quote!(__skills::show_count::<#count>))
        }
        _ => None,
    }
}

pub fn typed(value: &Expr, param: &Param) -> TokenStream {
    if plainly_shown(value, param).is_some() {
        return quote!(#value);
    }
    let value = match (literal::peeled(value), param.passing) {
        (Expr::Reference(reference), Passing::Lent) => &reference.expr,
        _ => value,
    };
    let (ty, converted) = (&param.decoded, converted(value));
    quote_spanned!(at(value.span())=> ::core::convert::identity::<#ty>(#converted))
}

/// A function that gives the value as JSON.
pub fn shown(value: &Expr, param: &Param) -> TokenStream {
    if let Some(function) = plainly_shown(value, param) {
        return function;
    }
    let typed = typed(value, param);
    // These two say nothing about the type inside, which then need not be `Serialize`.
    let stand_in = if literal::is_word(value, "None") {
        quote!(())
    } else if literal::items(value).is_some_and(|items| items.is_empty()) {
        quote!([(); 0])
    } else {
        return quote_spanned!(at(value.span())=> || __skills::Showable::show(#typed));
    };
    quote!(|| { let _ = #typed; __skills::Showable::show(#stand_in) })
}

fn converted(value: &Expr) -> TokenStream {
    let span = at(value.span());
    if let Some(inner) = literal::inside_some(value) {
        let inner = converted(inner);
        return quote_spanned!(span=> ::core::option::Option::Some(#inner));
    }
    if let Some(items) = literal::items(value) {
        let items = items.iter().map(converted);
        return quote_spanned!(span=> __skills::AcceptsList::accept_list([#(#items),*]));
    }
    if takes_its_type_from_outside(value) {
        return quote!(#value);
    }
    quote_spanned!(span=> __skills::Accepts::accept(#value))
}

/// A conversion around such an expression would leave its type open.
fn takes_its_type_from_outside(value: &Expr) -> bool {
    match literal::peeled(value) {
        Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => {
            takes_its_type_from_outside(&call.receiver)
        }
        Expr::MethodCall(call) => {
            call.turbofish.is_none()
                && ["into", "try_into", "parse", "collect"].iter().any(|name| call.method == name)
        }
        Expr::Call(call) => matches!(&*call.func, Expr::Path(function)
            if function.path.segments.iter().rev().nth(1).is_some_and(|owner| owner.ident == "Default")),
        value => literal::is_word(value, "None"),
    }
}
