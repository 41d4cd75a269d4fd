//! The codes of warnings and notes. In `#[skill(allow(..))]`, a misspelt one is an unknown constant.

#![allow(non_upper_case_globals)]

macro_rules! lints {
    ($($name:ident = $code:literal;)* @general $($other:ident = $other_code:literal;)*) => {
        $(pub const $name: &str = $code;)*
        /// Those that no skill can allow for itself.
        pub mod general {
            $(pub const $other: &str = $other_code;)*
        }
        pub const ALL: &[&str] = &[$($code,)* $($other_code),*];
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
    @general
    default = "default";
    example = "example";
    panic_abort = "panic-abort";
    too_many_tools = "too-many-tools";
    unlinked = "unlinked";
}
