//! `#[skill_type]`: the three derives, pointed at our re-exports.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use crate::errors::Errors;
use crate::parse::keys::{self, CRATE, Key};

const KEYS: [Key; 3] = [Key::once("input", "input"), Key::once("output", "output"), CRATE];

pub fn expand(krate: &Path, keys: TokenStream, item: &TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (mut krate, mut input, mut output) = (krate.clone(), false, false);
    for entry in keys::parse(keys, "skill_type", &KEYS, &mut errors) {
        match entry.name() {
            "input" => input = entry.flag(&mut errors),
            "output" => output = entry.flag(&mut errors),
            _ => krate = entry.path(&mut errors).unwrap_or(krate),
        }
    }
    let serialize = (output || !input).then(|| quote!(#krate::serde::Serialize,));
    let deserialize = (input || !output).then(|| quote!(#krate::serde::Deserialize,));
    let (serde, schemars) = (quote!(#krate::serde).to_string(), quote!(#krate::schemars).to_string());
    quote! {
        #[derive(#serialize #deserialize #krate::schemars::JsonSchema)]
        #[serde(crate = #serde)]
        #[schemars(crate = #schemars)]
        #item
        #errors
    }
}
