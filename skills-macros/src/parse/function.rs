//! A function whose body is never parsed, so that a half-typed one is the compiler's business.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, FnArg, Ident, Meta, Path, Signature, Visibility, parse_quote};

use super::cfg;

#[derive(Clone)]
pub struct Function {
    pub attrs: Vec<Attribute>,
    vis: Visibility,
    pub sig: Signature,
    body: Group,
    /// Parameters that a `cfg` has removed, which an example may still name.
    pub switched_off: Vec<Ident>,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (attrs, vis, sig) = (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        // A `$body:block` from `macro_rules!` comes without visible braces.
        let body = input.step(|cursor| match cursor.token_tree() {
            Some((proc_macro2::TokenTree::Group(body), rest))
                if matches!(body.delimiter(), Delimiter::Brace | Delimiter::None) =>
            {
                Ok((body, rest))
            }
            _ => Err(cursor.error("expected the function's body")),
        })?;
        Ok(Self { attrs, vis, sig, body, switched_off: Vec::new() })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, body, .. } = self;
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}

impl Function {
    pub fn has_skill_attribute(&self) -> bool {
        let mut found = false;
        rewrite(&mut self.attrs.clone(), &mut |meta| {
            found |= is_skill(&meta);
            None
        });
        found
    }

    /// Takes off what only this macro understands. `replace` may leave something for a `#[skill]`.
    pub fn remove_helpers(&mut self, replace: impl Fn(&Path) -> Option<Meta>) {
        rewrite(&mut self.attrs, &mut |meta| if is_skill(&meta) { replace(meta.path()) } else { Some(meta) });
        for input in &mut self.sig.inputs {
            rewrite(attrs_mut(input), &mut |meta| {
                (!meta.path().is_ident("param") && !meta.path().is_ident("doc")).then_some(meta)
            });
        }
    }
}

pub fn attrs_mut(input: &mut FnArg) -> &mut Vec<Attribute> {
    match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    }
}

/// Maps every attribute, those inside a `cfg_attr` too.
fn rewrite(attrs: &mut Vec<Attribute>, map: &mut dyn FnMut(Meta) -> Option<Meta>) {
    fn rewritten(meta: Meta, map: &mut dyn FnMut(Meta) -> Option<Meta>) -> Option<Meta> {
        let Some((predicate, inner)) = cfg::split_cfg_attr(&meta) else { return map(meta) };
        let inner: Vec<_> = inner.into_iter().filter_map(|meta| rewritten(meta, map)).collect();
        (!inner.is_empty()).then(|| parse_quote!(cfg_attr(#predicate, #(#inner),*)))
    }
    *attrs = (std::mem::take(attrs).into_iter())
        .filter_map(|attr| Some(Attribute { meta: rewritten(attr.meta, map)?, ..attr }))
        .collect();
}

pub fn is_skill(meta: &Meta) -> bool {
    meta.path().segments.last().is_some_and(|segment| segment.ident == "skill")
}

/// What is between an attribute's parentheses.
pub fn keys_of(attr: &Attribute) -> TokenStream {
    match &attr.meta {
        Meta::Path(_) => TokenStream::new(),
        Meta::List(list) => list.tokens.clone(),
        Meta::NameValue(pair) => pair.value.to_token_stream(),
    }
}

/// The lines of a doc comment: literals, or macros such as `include_str!`.
pub fn docs(attrs: &[Attribute]) -> Vec<Expr> {
    let pairs = attrs.iter().filter_map(|attr| attr.meta.require_name_value().ok());
    pairs.filter(|pair| pair.path.is_ident("doc")).map(|pair| pair.value.clone()).collect()
}
