//! The three error classes, and what each lets the model see.

use std::collections::HashMap;

use anyhow::Context;
use skills_runtime::{Classify, Dispatcher, Error, ErrorClass, OrReject, skill};

use crate::support::{call, caller, only};

const INTERNAL: &str = "postgres://10.0.0.7";

enum Classed {
    Shown,
    Hidden,
}

impl Classify for Classed {
    fn classify(self) -> Error {
        match self {
            Self::Shown => Error::rejected("out of stock").retryable(),
            Self::Hidden => Error::internal(INTERNAL),
        }
    }
}

#[derive(Debug)]
struct OnlyDebug(#[allow(dead_code)] &'static str);

struct Opaque;

macro_rules! failing {
    ($($name:ident($($key:ident)?) -> $ty:ty = $body:expr;)*) => {$(
        /// Fail.
        #[skill($($key)?)]
        async fn $name() -> Result<u32, $ty> {
            $body
        }
    )*};
}

failing! {
    fails_invalid() -> Error = Err(Error::invalid("must be after `from`").at("to"));
    fails_rejected() -> Error = Err(Error::rejected("out of stock"));
    fails_or_reject() -> Error = "x".parse().or_reject();
    fails_str() -> &'static str = Err("out of stock");
    fails_str_by_question_mark() -> Error = Ok(None.ok_or("out of stock")?);
    fails_classed_shown() -> Classed = Err(Classed::Shown);
    fails_shown(show_errors) -> anyhow::Error = Err(anyhow::anyhow!("disk full")).context("cannot save");
    fails_classed_hidden() -> Classed = Err(Classed::Hidden);
    fails_string() -> String = Err(INTERNAL.into());
    fails_anyhow() -> anyhow::Error = Err(anyhow::anyhow!(INTERNAL));
    fails_anyhow_by_question_mark() -> Error = Ok(Err(anyhow::anyhow!(INTERNAL))?);
    fails_io() -> std::io::Error = Err(std::io::Error::other(INTERNAL));
    fails_boxed() -> Box<dyn std::error::Error> = Err(INTERNAL.into());
    fails_debug() -> OnlyDebug = Err(OnlyDebug(INTERNAL));
    fails_opaque() -> Opaque = Err(Opaque);
    fails_panicking(show_errors) -> Error = panic!("{INTERNAL}");
}

#[test]
fn a_skill_can_refuse_its_arguments() {
    let outcome = call("fails_invalid", "{}");
    assert_eq!(outcome.error_class(), Some(ErrorClass::Arguments));
    assert_eq!(
        outcome.text(),
        "`fails_invalid` refused its arguments. Fix the following and call it again:\n- to: must be after `from`"
    );
}

#[test]
fn business_errors_are_told_in_the_authors_words() {
    for (name, text) in [
        ("fails_rejected", "Not done: out of stock. Repeating this call will not help."),
        ("fails_str", "Not done: out of stock. Repeating this call will not help."),
        ("fails_str_by_question_mark", "Not done: out of stock. Repeating this call will not help."),
        ("fails_or_reject", "Not done: invalid digit found in string. Repeating this call will not help."),
        ("fails_classed_shown", "Not done: out of stock. Trying again later may help."),
        ("fails_shown", "Not done: cannot save: disk full."),
    ] {
        let outcome = call(name, "{}");
        assert_eq!((outcome.error_class(), outcome.text()), (Some(ErrorClass::Business), text), "{name}");
    }
}

#[test]
fn any_other_cause_goes_to_the_host_alone() {
    let mut references = std::collections::HashSet::new();
    for name in [
        "classed_hidden",
        "string",
        "anyhow",
        "anyhow_by_question_mark",
        "io",
        "boxed",
        "debug",
        "opaque",
        "panicking",
    ] {
        let outcome = call(&format!("fails_{name}"), "{}");
        let cause = if name == "opaque" { "Opaque" } else { INTERNAL };
        assert_eq!(outcome.error_class(), Some(ErrorClass::Internal), "{name}");
        assert!(outcome.cause().unwrap().to_string().contains(cause), "{outcome:?}");
        assert!(
            !outcome.text().contains(cause) && outcome.text().contains("not the user's fault"),
            "{outcome:?}"
        );
        assert!(outcome.text().ends_with(outcome.reference().unwrap()));
        assert!(references.insert(outcome.reference().unwrap().to_owned()));
    }
}

/// Return what JSON cannot hold.
#[skill(show_errors)]
fn unwritable() -> HashMap<Vec<u8>, u8> {
    [(vec![1], 1)].into()
}

#[test]
fn a_result_with_no_json_form_is_an_internal_error() {
    assert_eq!(call("unwritable", "{}").error_class(), Some(ErrorClass::Internal));
}

/// Get the weather.
#[skill]
fn get_weather() {}

#[test]
fn an_unknown_name_gets_near_ones() {
    let dispatcher = Dispatcher::builder(only(&["get_weather", "unwritable"])).build().unwrap();
    let call = |name| dispatcher.call_blocking(&caller(), name, "{}");
    for name in ["get_wether", "GetWeather", "weather_get"] {
        assert_eq!(
            call(name).text(),
            format!("There is no tool named \"{name}\". Did you mean `get_weather`?")
        );
    }
    assert_eq!(call("fly").text(), "There is no tool named \"fly\". Use only the tools that you were given.");
    assert_eq!((call("fly").error_class(), call("fly").skill()), (Some(ErrorClass::Arguments), None));
    assert!(call(&"x\n".repeat(100_000)).text().len() < 300);
}
