//! A macro sees `cfg` and `cfg_attr` on parameters and methods before the compiler decides them.
//! So a skill is declared once for each way that they can fall, under the matching `cfg`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, Meta, Pat, Token};

use super::function::{Function, attrs_mut};

pub fn each_variant(function: &Function, declare: &mut dyn FnMut(&Function) -> TokenStream) -> TokenStream {
    let inputs = function.sig.inputs.iter().flat_map(|input| match input {
        FnArg::Receiver(receiver) => &receiver.attrs,
        FnArg::Typed(typed) => &typed.attrs,
    });
    let Some(predicate) = function.attrs.iter().chain(inputs).find_map(|attr| predicate_of(&attr.meta))
    else {
        return declare(function);
    };
    let [on, off] = [true, false].map(|holds| {
        decided(function, &predicate.to_string(), holds).map(|function| each_variant(&function, declare))
    });
    quote! {
        #[cfg(#predicate)]
        const _: () = { #on };
        #[cfg(not(#predicate))]
        const _: () = { #off };
    }
}

fn predicate_of(meta: &Meta) -> Option<TokenStream> {
    match meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(list.tokens.clone()),
        _ => split_cfg_attr(meta).map(|(predicate, _)| predicate),
    }
}

pub fn split_cfg_attr(meta: &Meta) -> Option<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"))?;
    let parser = |input: ParseStream| {
        let mut predicate = TokenStream::new();
        while input.parse::<Option<Token![,]>>()?.is_none() {
            predicate.extend([input.parse::<TokenTree>()?]);
        }
        Ok((predicate, Punctuated::parse_terminated(input)?))
    };
    parser.parse2(list.tokens.clone()).ok()
}

/// The function as it is when the predicate does or does not hold; `None` if that removes it.
fn decided(function: &Function, predicate: &str, holds: bool) -> Option<Function> {
    let mut function = function.clone();
    if !decide(&mut function.attrs, predicate, holds) {
        return None;
    }
    for mut input in std::mem::take(&mut function.sig.inputs) {
        if decide(attrs_mut(&mut input), predicate, holds) {
            function.sig.inputs.push(input);
        } else if let FnArg::Typed(typed) = input
            && let Pat::Ident(pattern) = *typed.pat
        {
            function.switched_off.push(pattern.ident);
        }
    }
    Some(function)
}

/// Applies the verdict to the attributes, and says whether what they are on remains.
fn decide(attrs: &mut Vec<Attribute>, predicate: &str, holds: bool) -> bool {
    for attr in std::mem::take(attrs) {
        if predicate_of(&attr.meta).is_none_or(|own| own.to_string() != predicate) {
            attrs.push(attr);
        } else if let Some((_, inner)) = split_cfg_attr(&attr.meta) {
            attrs.extend(inner.into_iter().filter(|_| holds).map(|meta| Attribute { meta, ..attr.clone() }));
        } else if !holds {
            return false;
        }
    }
    true
}
