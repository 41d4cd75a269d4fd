//! Argument text against a schema.
//!
//! The input is a schema, a zero byte and the text. A schema that is no JSON seeds a random one,
//! and text that starts with `=` seeds arguments for it, into which the rest of the text is spliced.

#![no_main]

#[path = "../../tests/suite/random.rs"]
mod random;

use std::hash::{DefaultHasher, Hash, Hasher};

use jsonschema::json::cmp::equal;
use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Caller, Dispatcher, DynamicSkill, ErrorClass, FaultKind, Manifest, Provider, Registry};

fn seeded(text: &str) -> fastrand::Rng {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    fastrand::Rng::with_seed(hasher.finish())
}

fn arguments(text: &str, schema: &Value, is_generated: bool) -> String {
    let Some((seed, splice)) =
        text.strip_prefix('=').filter(|_| is_generated).and_then(|rest| rest.split_once('='))
    else {
        return text.into();
    };
    let mut random = seeded(seed);
    let mut text = random::value(&mut random, schema, schema, 7).to_string();
    let at = random.usize(..text.len());
    text.replace_range(at..(at + random.usize(..=splice.len())).min(text.len()), splice);
    text
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\0').unwrap_or(("", input));
    let given = serde_json::from_str::<Value>(source).ok();
    let schema = match &given {
        Some(schema) => schema.clone(),
        None if source.is_empty() => json!({ "additionalProperties": true }),
        None => random::parameters(&mut seeded(source)),
    };
    let text = arguments(text, &schema, given.is_none());
    let spec = SkillSpec::new("echo", "Echo.", schema.clone());
    let echo = DynamicSkill::new(spec.clone(), |arguments, _| async { Ok(arguments) });
    let Ok(registry) = Registry::new().with(echo) else { return };
    if given.is_some() {
        let manifest = Manifest::new(vec![spec]);
        drop((manifest.tools(Provider::OpenAi.strict()), manifest.tools(Provider::Gemini)));
    }
    let (dispatcher, caller) = (Dispatcher::builder(registry).build().unwrap(), Caller::new("fuzz"));
    let outcome = dispatcher.call_blocking(&caller, "echo", &text);
    assert_ne!(outcome.error_class(), Some(ErrorClass::Internal), "{outcome:?}");
    assert!(outcome.faults().len() <= 20);

    let sent = serde_json::from_str::<Value>(&text).ok();
    let Some(got) = outcome.json() else {
        // What serde_json reads, we read, but for repeated keys and our depth limit.
        let fault = &outcome.faults()[0];
        let is_unread = [FaultKind::Unreadable, FaultKind::CutOff].contains(&fault.kind);
        assert!(sent.is_none() || !is_unread || fault.to_string().contains("twice"), "{fault}");
        return;
    };
    // What ran meets the declared schema, and needs no second repair.
    let got: Value = serde_json::from_str(got).unwrap();
    let validator = || jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    assert!(given.is_some() || validator().is_valid(&got), "{schema} {got}");
    let again = dispatcher.call_blocking(&caller, "echo", got.to_string());
    assert!(again.json() == outcome.json() && again.repairs().is_empty(), "{schema} {text} {got} {again:?}");
    if let Some(sent) = sent.filter(|_| outcome.repairs().is_empty() && !text.contains("null")) {
        assert!(equal(&sent, &got), "{sent} became {got}");
    }
});
