//! The mistakes that tokens alone reveal. Those that depend on types are in `expand::assertions`.
//!
//! A part that is found wrong is taken out of the model, so that it causes no second error.

mod constraints;
pub mod formats;

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use crate::errors::{Errors, suggest};
use crate::parse::{Param, Skill, literal};

pub fn skill(skill: &mut Skill<'_>, errors: &mut Errors) {
    description(skill, errors);
    name_and_version(skill, errors);
    contradictions(skill, errors);
    wire_names(&skill.params, errors);
    for param in &mut skill.params {
        exclusions(param, errors);
        constraints::declared(&mut param.keys, errors);
        for value in param.keys.default.iter().chain(&param.keys.examples) {
            constraints::value(value, &param.keys, errors);
        }
    }
    examples(skill, errors);
}

fn text_of(expr: &Expr) -> Option<String> {
    literal::string(expr).map(|text| text.value().trim().to_owned())
}

fn description(skill: &Skill<'_>, errors: &mut Errors) {
    // What follows these is not shown to the model.
    let ends_summary = |line: &str| {
        ["```", "# Example", "# Errors", "# Panics", "# Safety", "# Arguments", "# Parameters"]
            .iter()
            .any(|mark| line.starts_with(mark))
    };
    let first = skill.docs.iter().map(text_of).find(|line| line.as_ref().is_none_or(|line| !line.is_empty()));
    let has_docs = first.is_some_and(|line| line.is_none_or(|line| !ends_summary(&line)));
    if !has_docs && skill.keys.description.is_none() && !skill.keys.may_describe {
        let message = "a skill needs a description, which is how a model knows what it does; write a `///` comment above it";
        errors.at(&skill.function.sig.ident, message);
    }
}

/// Whether every provider takes the name, which may also hold the characters in `extra`.
pub fn is_portable(name: &str, extra: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
}

fn name_and_version(skill: &Skill<'_>, errors: &mut Errors) {
    let name = skill.name();
    if !is_portable(&name, "_-") {
        let rule = "a name is 1 to 64 ASCII letters, digits, `_` and `-`, and starts with a letter or `_`";
        let mended = name.replace(['.', ':', ' ', '/'], "_");
        match &skill.keys.name {
            Some(given) if is_portable(&mended, "_-") => {
                errors.at(given, format!("some providers refuse this name; write \"{mended}\""));
            }
            Some(given) => errors.at(given, format!("some providers refuse this name: {rule}")),
            None => {
                errors.at(&skill.function.sig.ident, format!("{rule}; add `name = \"..\"` to `#[skill]`"));
            }
        }
    }
    if let Some(version) = &skill.keys.version
        && semver::Version::parse(&version.value()).is_err()
    {
        errors.at(version, r#"a version has three numbers, as in "1.2.0" or "2.0.0-beta.1""#);
    }
}

fn contradictions(skill: &Skill<'_>, errors: &mut Errors) {
    let keys = &skill.keys;
    if let (Some(_), Some(destructive)) = (keys.flag("read_only"), keys.flag("destructive")) {
        errors.at(
            destructive,
            "a skill cannot be both `read_only` and `destructive`; remove the one that is untrue",
        );
    }
    if let Some(cache) = keys.cache.as_ref().filter(|cache| cache.value.is_some()) {
        if keys.flag("read_only").is_none() {
            errors.at(&cache.key, "a cached call does not run, so its effects would be lost; add `read_only` if it has none, or remove `cache`");
        } else if keys.flag("background").is_some() {
            errors.at(
                &cache.key,
                "a `background` skill answers with a new task, which cannot be cached; remove one of them",
            );
        }
    }
    if let Some(inline) = keys.flag("inline") {
        if keys.flag("background").is_some() {
            errors.at(
                inline,
                "`inline` is for quick functions and `background` for slow ones; remove one of them",
            );
        } else if skill.function.sig.asyncness.is_some() {
            errors.at(
                inline,
                "`inline` is for sync functions, and an `async fn` runs on the executor anyway; remove it",
            );
        } else if let Some(timeout) = keys.timeout.as_ref().filter(|timeout| timeout.value.is_some()) {
            errors.at(&timeout.key, "an `inline` skill cannot be timed out; remove `inline` or `timeout`");
        }
    }
    let when: Vec<_> = keys.when.iter().filter_map(text_of).collect();
    let utterances: Vec<_> = keys.examples.iter().filter_map(|example| text_of(&example.utterance)).collect();
    for (negatives, positives, key) in
        [(&keys.not_when, when, "when"), (&keys.counter_examples, utterances, "example")]
    {
        for negative in
            negatives.iter().filter(|text| text_of(text).is_some_and(|text| positives.contains(&text)))
        {
            errors.at(negative, format!("the same words are also in `{key}`; remove one of them"));
        }
    }
    let own = &skill.function.sig.ident;
    let own_path = if skill.owner.is_some() { format!("Self :: {own}") } else { own.to_string() };
    for relation in
        keys.relations.iter().filter(|relation| relation.target.to_token_stream().to_string() == own_path)
    {
        errors.at(&relation.target, "a skill cannot be related to itself; name the other skill's function");
    }
}

fn wire_names(params: &[Param], errors: &mut Errors) {
    for (index, param) in params.iter().enumerate() {
        let name = param.wire_name();
        let guilty =
            param.keys.rename.as_ref().map_or_else(|| param.pattern.clone(), ToTokens::to_token_stream);
        let is_twin = |other: &Param| other.has_own_key() && other.wire_name() == name;
        if param.keys.rename.is_some() && !is_portable(&name, "_-.") {
            let rule = "1 to 64 ASCII letters, digits, `_`, `-` and `.`, starting with a letter or `_`";
            errors.at(guilty, format!("some providers refuse this name; use {rule}"));
        } else if !name.is_empty() && param.has_own_key() && params[..index].iter().any(is_twin) {
            errors.at(guilty, format!("two parameters are both sent as `{name}`; rename one of them"));
        }
    }
}

/// The keys that rule others out.
fn exclusions(param: &mut Param, errors: &mut Errors) {
    let keys = &mut param.keys;
    for (owner, allowed, why) in [
        (
            "flatten",
            &["secret", "check"][..],
            "a flattened parameter has no entry of its own, so annotate the struct's fields",
        ),
        (
            "inject",
            &["secret", "default", "check"],
            "an injected parameter is in no schema, so remove one of them",
        ),
    ] {
        if keys.key(owner).is_some() {
            for key in
                keys.given.iter().filter(|key| *key != owner && !allowed.iter().any(|name| *key == name))
            {
                errors.at(key, format!("`{key}` does not go with `{owner}`: {why}"));
            }
            return keys.constraints.clear();
        }
    }
    if let (Some(_), Some(default)) = (keys.key("secret"), keys.key("default")) {
        errors.at(
            default,
            "a default is shown to the model, so a secret cannot have one; use `default_from` or `inject`",
        );
    }
}

fn examples(skill: &mut Skill<'_>, errors: &mut Errors) {
    let mut examples = std::mem::take(&mut skill.keys.examples);
    for example in &mut examples {
        let is_off = |name: &Ident| skill.function.switched_off.iter().any(|off| off.unraw() == name.unraw());
        example.arguments.retain(|(name, _)| skill.position(name).is_some() || !is_off(name));
        let mut seen = Vec::new();
        for (name, value) in &example.arguments {
            let Some(position) = skill.position(name) else {
                let names: Vec<_> =
                    skill.params.iter().filter_map(|param| Some(param.ident.as_ref()?.to_string())).collect();
                let advice =
                    suggest(&name.unraw().to_string(), &names.iter().map(String::as_str).collect::<Vec<_>>());
                errors.at(name, format!("this skill has no parameter `{name}`; {advice}"));
                continue;
            };
            if seen.contains(&position) {
                errors.at(name, format!("this example gives `{name}` twice; remove one"));
            }
            if skill.params[position].keys.inject.is_some() {
                errors
                    .at(name, "the host provides this parameter and the model never sends it; leave it out");
            }
            seen.push(position);
            constraints::value(value, &skill.params[position].keys, errors);
        }
        example.is_incomplete = seen.len() < example.arguments.len();
    }
    skill.keys.examples = examples;
}
