//! The attribute macros that `skills-core` and `skills-runtime` re-export. Use them from there.
//!
//! An item is parsed into a model that remembers its tokens, checked, and expanded to static data.
//! Mistakes are gathered, and the item is always emitted beside them.

mod check;
mod errors;
mod expand;
mod item;
mod parse;
mod skill_type;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;
use syn::parse_quote;

/// An attribute macro has no `$crate`, so each crate that re-exports these has its own entry points.
macro_rules! entry_points {
    ($krate:ident: $skill:ident $skills:ident $skill_type:ident) => {
        #[doc = include_str!("skill.md")]
        #[proc_macro_attribute]
        pub fn $skill(keys: TokenStream, item: TokenStream) -> TokenStream {
            item::function(&parse_quote!(::$krate), &keys.into(), item.into()).into()
        }

        /// Lets the methods of an `impl` block be skills.
        ///
        /// Mark each with `#[skill]`. Its `&self` is the state of that type, which the dispatcher
        /// must be given. With a renamed dependency, write `#[skills(crate = name)]`.
        #[proc_macro_attribute]
        pub fn $skills(keys: TokenStream, item: TokenStream) -> TokenStream {
            item::block(&parse_quote!(::$krate), keys.into(), &item.into()).into()
        }

        /// Derives `Serialize`, `Deserialize` and `JsonSchema`, with no dependency on serde or schemars.
        ///
        /// Put it above any `#[serde]` and `#[schemars]` attributes. `#[skill_type(input)]` leaves
        /// out `Serialize`, and `#[skill_type(output)]` leaves out `Deserialize`. With a renamed
        /// dependency, add `crate = name`.
        #[proc_macro_attribute]
        pub fn $skill_type(keys: TokenStream, item: TokenStream) -> TokenStream {
            skill_type::expand(&parse_quote!(::$krate), keys.into(), &item.into()).into()
        }
    };
}

entry_points!(skills_core: core_skill core_skills core_skill_type);
entry_points!(skills_runtime: runtime_skill runtime_skills runtime_skill_type);
