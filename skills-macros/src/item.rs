//! The two items that can hold skills: a function, and an `impl` block.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Generics, ImplItem, Meta, Path, Token, Type, braced, parse_quote};

use crate::errors::Errors;
use crate::parse::function::{Function, is_skill, keys_of};
use crate::parse::keys::{self, CRATE};
use crate::parse::{self, Owner, cfg};
use crate::{check, expand};

/// What `#[skills]` leaves in a method's `#[skill]`, so that the user's import of it stays in use.
const HANDLED: &str = "__expanded";

pub fn function(krate: &Path, keys: &TokenStream, item: TokenStream) -> TokenStream {
    if keys.to_string() == HANDLED {
        return item;
    }
    let Ok(mut function) = syn::parse2::<Function>(item.clone()) else {
        let message = "`#[skill]` goes on a function with a body; on an `impl` block, write `#[skills]`";
        let error = syn::Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#item #error);
    };
    function.attrs.insert(0, parse_quote!(#[skill(#keys)]));
    let declaration = declare(krate, &function, None);
    function.remove_helpers(|_| None);
    quote!(#function #declaration)
}

/// The skill's static data and its mistakes, once for each way in which its `cfg`s can fall.
fn declare(krate: &Path, function: &Function, owner: Option<&Owner>) -> TokenStream {
    cfg::each_variant(function, &mut |function| {
        let keys: Vec<_> = function.attrs.iter().filter(|attr| is_skill(&attr.meta)).map(keys_of).collect();
        if keys.is_empty() {
            return TokenStream::new();
        }
        let mut errors = Errors::default();
        let mut skill = parse::skill(krate, keys, function, owner, &mut errors);
        check::skill(&mut skill, &mut errors);
        let data = skill.is_callable.then(|| expand::skill(&skill));
        quote!(#errors #data)
    })
}

pub fn block(krate: &Path, keys: TokenStream, item: &TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let entries = keys::parse(keys, "skills", &[CRATE], &mut errors);
    let krate = entries.first().and_then(|entry| entry.path(&mut errors)).unwrap_or_else(|| krate.clone());
    let expanded = (|input: ParseStream| expand_block(input, &krate, &mut errors)).parse2(item.clone());
    let expanded = expanded.unwrap_or_else(|_| {
        let message = "`#[skills]` goes on an `impl` block; on a function, write `#[skill]`";
        let error = syn::Error::new(Span::call_site(), message).into_compile_error();
        quote!(#item #error)
    });
    quote!(#expanded #errors)
}

fn expand_block(input: ParseStream, krate: &Path, errors: &mut Errors) -> syn::Result<TokenStream> {
    let attrs = input.call(Attribute::parse_outer)?;
    let keyword: Token![impl] = input.parse()?;
    let mut generics: Generics = input.parse()?;
    let first: Type = input.parse()?;
    let (ty, of_trait) = match input.parse::<Option<Token![for]>>()? {
        Some(_) => (input.parse()?, Some(first)),
        None => (first, None),
    };
    generics.where_clause = input.parse()?;
    let owner = Owner { ty, of_trait };
    let is_generic = !generics.params.is_empty();
    if is_generic {
        let message = "a generic `impl` cannot hold skills; write it for one concrete type, such as `impl Shop<Postgres>`";
        errors.at(&generics.params, message);
    }

    let content;
    let brace = braced!(content in input);
    let (mut items, mut declarations) = (TokenStream::new(), TokenStream::new());
    items.extend(content.call(Attribute::parse_inner)?.iter().map(ToTokens::to_token_stream));
    while !content.is_empty() {
        if content.fork().parse::<Function>().is_ok() {
            let mut function: Function = content.parse()?;
            if function.has_skill_attribute() {
                declarations.extend((!is_generic).then(|| declare(krate, &function, Some(&owner))));
                let handled = syn::Ident::new(HANDLED, Span::call_site());
                function.remove_helpers(|path| -> Option<Meta> { Some(parse_quote!(#path(#handled))) });
            }
            function.to_tokens(&mut items);
        } else if content.fork().parse::<ImplItem>().is_ok() {
            content.parse::<ImplItem>()?.to_tokens(&mut items);
        } else {
            // Half-typed: the compiler explains it better.
            items.extend(content.parse::<TokenStream>()?);
        }
    }

    let Owner { ty, of_trait } = &owner;
    let (of_trait, where_clause) = (of_trait.iter(), &generics.where_clause);
    let mut tokens = quote!(#(#attrs)* #keyword #generics #(#of_trait for)* #ty #where_clause);
    brace.surround(&mut tokens, |tokens| tokens.extend(items));
    Ok(quote!(#tokens #declarations))
}
