//! The closure that binds the arguments, calls the function and hands over its result.
//!
//! A type that lacks a trait is named in more than one place here. Each mention is spelled alike
//! and has the same span, so the compiler reports it once.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ReturnType;
use syn::spanned::Spanned;

use super::{at, values};
use crate::parse::Skill;
use crate::parse::types::{self, Passing};

pub fn function(skill: &Skill<'_>) -> TokenStream {
    let ident = &skill.function.sig.ident;
    match skill.owner {
        None => quote!(#ident),
        Some(owner) => {
            let (ty, of_trait) = (&owner.ty, owner.of_trait.iter());
            quote!(<#ty #(as #of_trait)*>::#ident)
        }
    }
}

/// A `Probe` of the return type, and its `Encoder`.
fn returned(skill: &Skill<'_>) -> (TokenStream, TokenStream) {
    let (ty, span) = match &skill.function.sig.output {
        ReturnType::Default => (quote!(()), Span::call_site()),
        ReturnType::Type(_, ty) => {
            // The spelling only aims the error; the probe decides what is a `Result`.
            let value = types::first_argument(ty).filter(|_| types::is_spelled(ty, "Result"));
            (quote!(#ty), value.unwrap_or(ty).span())
        }
    };
    let probe = quote!(__skills::Probe::<#ty>::NEW);
    let encoder = syn::Ident::new("skill_encoder", span);
    (probe.clone(), quote!(#probe.skill_value().#encoder()))
}

pub fn output(skill: &Skill<'_>) -> TokenStream {
    let (_, encoder) = returned(skill);
    quote!(|| #encoder.schema)
}

pub fn bind(skill: &Skill<'_>) -> TokenStream {
    let span = at(skill.function.sig.ident.span());
    let (mut bindings, mut arguments) = (Vec::new(), Vec::new());
    for (index, param) in skill.params.iter().enumerate() {
        let (local, ty) =
            (format_ident!("__argument{index}", span = at(param.pattern.span())), &param.decoded);
        let mut value = quote_spanned!(span=> <#ty as __skills::Arg>::take(__call, #index)?);
        if let Some(default) = &param.keys.default {
            let default = values::typed(default, param);
            value = quote_spanned!(span=> if __call.lacks(#index) { #default } else { #value });
        }
        bindings.push(quote_spanned!(span=> let #local = #value;));
        arguments.push(match param.passing {
            Passing::Moved => quote!(#local),
            Passing::Lent => quote!(&#local),
            Passing::OptionAsRef => quote!(#local.as_ref()),
            Passing::OptionAsDeref => quote!(#local.as_deref()),
        });
    }
    let (function, (probe, encoder)) = (function(skill), returned(skill));
    let wait = skill.function.sig.asyncness.map(|_| quote_spanned!(span=> .await));
    quote_spanned! {span=>
        |__call| {
            #(#bindings)*
            __skills::job(async move {
                let __returned = #function(#(#arguments),*) #wait;
                __skills::finish(#probe.skill_result(__returned), #encoder, (&&&&&#probe.skill_error()).skill_classifier())
            })
        }
    }
}
