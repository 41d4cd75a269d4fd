//! The little that has to be read from a type's spelling: references, lifetimes and `Self`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, Generics, PathArguments, PathSegment, Type, TypeReference};

/// Stands for `Self` in the static data, which is outside the `impl` block.
pub const SELF_ALIAS: &str = "__SkillSelf";

/// How the decoded value is passed. Text with escapes cannot be borrowed from the arguments, so a
/// reference is decoded as an owned value and lent.
#[derive(Clone, Copy)]
pub enum Passing {
    Moved,
    Lent,
    OptionAsRef,
    OptionAsDeref,
}

pub fn peeled(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peeled(&group.elem),
        Type::Paren(paren) => peeled(&paren.elem),
        _ => ty,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match peeled(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

pub fn is_spelled(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|segment| segment.ident == name)
}

pub fn is_plain_data(ty: &Type) -> bool {
    const NAMES: [&str; 12] =
        ["str", "String", "bool", "u8", "u32", "u64", "usize", "i32", "i64", "f64", "Vec", "Option"];
    last_segment(referent(ty)).is_some_and(|segment| NAMES.contains(&segment.ident.to_string().as_str()))
}

/// Without its `&`.
pub fn referent(ty: &Type) -> &Type {
    if let Type::Reference(reference) = peeled(ty) { &reference.elem } else { ty }
}

pub fn first_argument(ty: &Type) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &last_segment(ty)?.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(ty) => Some(peeled(ty)),
        _ => None,
    }
}

/// The type to decode, and how to pass it on.
pub fn decoded(ty: &Type) -> syn::Result<(TokenStream, Passing)> {
    if let Some(keyword) = find_word(ty.to_token_stream(), "impl") {
        let message =
            "a skill's parameter cannot be `impl Trait`; name a concrete type, which gives the schema";
        return Err(syn::Error::new(keyword.span(), message));
    }
    let (owned, passing) = match (peeled(ty), first_argument(ty)) {
        (Type::Reference(reference), _) => (owned(reference)?.0, Passing::Lent),
        (_, Some(Type::Reference(reference))) if is_spelled(ty, "Option") => {
            let (owned, passing) = owned(reference)?;
            (quote_spanned!(ty.span()=> ::core::option::Option<#owned>), passing)
        }
        _ => (ty.to_token_stream(), Passing::Moved),
    };
    // In a function's type, or in state that lives for ever, a reference borrows nothing from us.
    let may_borrow = || ["dyn", "fn", "State"].iter().all(|word| find_word(owned.clone(), word).is_none());
    if owned.to_string().contains('&') && may_borrow() {
        let message = "only `&T` and `Option<&T>` can be borrowed; inside another type, own the value, as in `Vec<String>`";
        return Err(syn::Error::new_spanned(ty, message));
    }
    Ok((owned, passing))
}

fn owned(reference: &TypeReference) -> syn::Result<(TokenStream, Passing)> {
    if reference.mutability.is_some() {
        let message = "a skill cannot take `&mut`; take the value, or put a lock inside the state";
        return Err(syn::Error::new_spanned(reference, message));
    }
    if let Some(lifetime) = reference.lifetime.as_ref().filter(|lifetime| lifetime.ident == "static") {
        return Err(syn::Error::new_spanned(
            lifetime,
            "an argument lives only as long as its call; remove `'static`",
        ));
    }
    let span = reference.elem.span();
    let owned = match peeled(&reference.elem) {
        Type::Slice(slice) => {
            let item = &slice.elem;
            quote_spanned!(span=> ::std::vec::Vec<#item>)
        }
        ty if is_spelled(ty, "str") => quote_spanned!(span=> ::std::string::String),
        // `Box` serves the standard library's unsized `Path` and a user's own alike.
        ty if is_spelled(ty, "Path") => quote_spanned!(span=> ::std::boxed::Box<#ty>),
        ty => return Ok((ty.to_token_stream(), Passing::OptionAsRef)),
    };
    Ok((owned, Passing::OptionAsDeref))
}

pub fn find_word(tokens: TokenStream, word: &str) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) if ident == word => Some(ident),
        TokenTree::Group(group) => find_word(group.stream(), word),
        _ => None,
    })
}

/// The tokens as they must read outside the function: without `Self` and its own lifetimes.
pub fn detached(tokens: TokenStream, generics: &Generics) -> TokenStream {
    let mut after_tick = false;
    let detach = |token| {
        let is_lifetime = std::mem::replace(
            &mut after_tick,
            matches!(&token, TokenTree::Punct(sign) if sign.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(ident) if ident == "Self" => Ident::new(SELF_ALIAS, ident.span()).into(),
            TokenTree::Ident(ident)
                if is_lifetime && generics.lifetimes().any(|own| own.lifetime.ident == ident) =>
            {
                Ident::new("_", ident.span()).into()
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), detached(group.stream(), generics));
                inner.set_span(group.span());
                inner.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(detach).collect()
}
