//! The closure that binds the arguments, calls the function and hands over its result.
//!
//! A type that lacks a trait is named in more than one place here. Each mention is spelled alike
//! and has the same span, so the compiler reports it once.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ReturnType;
use syn::spanned::Spanned;

use super::{at, values};
use crate::parse::types::{self, Passing};
use crate::parse::{Param, Skill};

/// The runtime has `take1` to `take8`.
const TAKEN_AT_ONCE: usize = 8;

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

/// The parts of the return type, and the method that gives its value's `Encoder`.
fn returned(skill: &Skill<'_>) -> (TokenStream, syn::Ident) {
    let (ty, span) = match &skill.function.sig.output {
        ReturnType::Default => (quote!(()), Span::call_site()),
        ReturnType::Type(_, ty) => {
            // The spelling only aims the error; the probe decides what is a `Result`.
            let value = types::first_argument(ty).filter(|_| types::is_spelled(ty, "Result"));
            (quote!(#ty), value.unwrap_or(ty).span())
        }
    };
    (quote!(__skills::Probe::<#ty>::skill_parts()), syn::Ident::new("skill_encoder", span))
}

pub fn output(skill: &Skill<'_>) -> TokenStream {
    let (parts, encoder) = returned(skill);
    quote!(|| #parts.1.#encoder().schema)
}

/// Early returns, closures and `async` blocks are what take the compiler longest here, so there
/// are as few as can be.
pub fn bind(skill: &Skill<'_>) -> TokenStream {
    let span = at(skill.function.sig.ident.span());

    let (mut takes, mut defaults, mut checks, mut arguments) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, param) in skill.params.iter().enumerate() {
        let (local, ty) =
            (format_ident!("__argument{index}", span = at(param.pattern.span())), &param.decoded);
        let method = if param.keys.default.is_some() { quote!(take_if_sent) } else { quote!(take) };
        takes.push((local.clone(), quote_spanned!(span=> <#ty as __skills::Arg>::#method)));
        defaults.extend(param.keys.default.iter().map(|default| {
            let default = values::typed(default, param);
            quote_spanned!(span=> let #local = match #local { __skills::Some(__sent) => __sent, __skills::None => #default };)
        }));
        let argument = match param.passing {
            Passing::Moved => quote!(#local),
            Passing::Lent => quote!(&#local),
            Passing::OptionAsRef => quote!(#local.as_ref()),
            Passing::OptionAsDeref => quote!(#local.as_deref()),
        };
        checks.extend(param.keys.check.iter().map(|check| {
            let lend = matches!(param.passing, Passing::Moved).then(|| quote_spanned!(local.span()=> &));
            let caller = quote_spanned!(span=> __call.caller);
            let verdict = quote_spanned!(at(check.span())=> #check(#lend #argument, #caller));
            quote_spanned!(span=> if __call.objects(#index, #verdict) { return __skills::None; })
        }));
        arguments.push(argument);
    }
    let (function, (parts, encoder)) = (function(skill), returned(skill));
    let call = quote_spanned!(span=> #function(#(#arguments),*));
    let parts = quote_spanned!(span=> let __parts = #parts;);
    let finisher =
        quote_spanned!(span=> __parts.0, __parts.1.#encoder(), (&&&&&__parts.2).skill_classifier());

    // A block must own what is lent. Around state, it also keeps one that is not `Sync` to one error.
    let needs_block = |param: &Param| {
        !matches!(param.passing, Passing::Moved) || types::find_word(param.decoded.clone(), "State").is_some()
    };
    let job = if skill.function.sig.asyncness.is_none() {
        quote_spanned!(span=> __skills::sync_job(move || { #parts __skills::finish(#call, #finisher) }))
    } else if skill.params.iter().any(needs_block) {
        quote_spanned!(span=> __skills::job(async move { #parts __skills::finish(#call.await, #finisher) }))
    } else {
        quote_spanned!(span=> #parts __skills::async_job(#call, #finisher))
    };
    let mut body = quote!({ #(#defaults)* #(#checks)* #job });
    for (chunk, takes) in takes.chunks(TAKEN_AT_ONCE).enumerate().rev() {
        let (take, first) = (format_ident!("take{}", takes.len()), chunk * TAKEN_AT_ONCE);
        let (locals, takes): (Vec<_>, Vec<_>) = takes.iter().cloned().unzip();
        body = quote_spanned! {span=>
            match __skills::#take(__call, #first, #(#takes),*) {
                __skills::Some((#(#locals,)*)) => #body,
                __skills::None => __skills::None,
            }
        };
    }
    quote_spanned!(span=> |__call| #body)
}
