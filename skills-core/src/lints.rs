//! The warnings that `#[skill(allow(..))]` can name. A misspelt one is then an unknown constant.

#![allow(non_upper_case_globals)]

macro_rules! lints {
    ($($name:ident = $code:literal;)*) => {
        $(pub const $name: &str = $code;)*
        pub const ALL: &[&str] = &[$($code),*];
    };
}

lints! {
    no_trigger = "no-trigger";
    no_negative = "no-negative";
    undocumented_parameter = "undocumented-parameter";
    meaningless_name = "meaningless-name";
    no_default = "no-default";
    date_format = "date-format";
    no_limit = "no-limit";
    overlap = "overlap";
    long_name = "long-name";
    long_description = "long-description";
    unknown_format = "unknown-format";
    not_strict = "not-strict";
    recursion = "recursion";
}
