use quote::quote;
use syn::parse_quote;

use crate::check::formats;
use crate::item;

fn readable(tokens: proc_macro2::TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).unwrap())
}

#[test]
fn a_bare_skill_expands_to_little() {
    let function = quote! {
        /// Add two integers.
        fn add(a: i64, b: i64) -> i64 { a + b }
    };
    insta::assert_snapshot!(readable(item::function(&parse_quote!(::skills_core), &quote!(), function)));
}

#[test]
fn a_method_with_every_kind_of_key() {
    let block = quote! {
        impl Shop {
            /// Look up one order.
            #[skill(when = "asked", example("Order 1?", id = "1"), requires(Self::log_in), read_only, timeout = "5s")]
            async fn order_get(
                &self,
                /// The order's id.
                #[param(pattern = r"^\d+$")]
                id: &str,
                #[param(default = 20, max = 100)] limit: u32,
            ) -> Result<Order, Error> {
                self.find(id, limit).await
            }
        }
    };
    insta::assert_snapshot!(readable(item::block(&parse_quote!(::skills_core), quote!(), &block)));
}

#[test]
fn no_literal_is_refused_that_the_validator_takes() {
    let mut random = fastrand::Rng::with_seed(7);
    let alphabet: Vec<_> = "0123456789-:.TZtzPSWD+@/ %af[]é".chars().collect();
    for format in formats::NAMES {
        let options =
            jsonschema::options().should_validate_formats(true).should_ignore_unknown_formats(false);
        let validator = options.build(&serde_json::json!({ "format": format })).unwrap();
        let Some(sample) = formats::broken(format, "( ") else {
            assert_eq!(format, "uri-template");
            continue;
        };
        assert!(validator.is_valid(&sample.into()), "{sample}");
        for _ in 0..5_000 {
            let mut text: Vec<_> = sample.chars().collect();
            for _ in 0..random.usize(..3) {
                let at = random.usize(..text.len());
                text.splice(
                    at..at + random.usize(..2),
                    random.choice(&alphabet).copied().filter(|_| random.u8(..4) > 0),
                );
            }
            let text = String::from_iter(text);
            assert!(
                formats::broken(format, &text).is_none() || !validator.is_valid(&text.as_str().into()),
                "{format}: {text}"
            );
        }
    }
}
