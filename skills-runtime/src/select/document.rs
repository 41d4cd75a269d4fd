//! What of a skill speaks for it. No negative constraint does, even in a description's own sentences.

use serde_json::Value;
use skills_core::spec::{RelationKind, SkillSpec};

use super::Lexicon;
use crate::text::{sides, words};

fn favouring(description: &str) -> impl Iterator<Item = &str> {
    sides(description).map(|(favouring, _)| favouring)
}

fn triggers(spec: &SkillSpec) -> impl Iterator<Item = &str> {
    let preferences = spec.relations.iter().filter(|relation| relation.kind == RelationKind::PreferOver);
    spec.when.iter().chain(preferences.filter_map(|relation| relation.when.as_ref())).map(String::as_str)
}

/// A term is repeated as often as its place weighs.
pub(super) fn terms(spec: &SkillSpec, lexicon: &mut Lexicon) -> Vec<u32> {
    let mut terms = Vec::new();
    let mut add = |text: &str, weight: usize| terms.extend(lexicon.learn(text).repeat(weight));
    [&spec.name].into_iter().chain(&spec.keywords).for_each(|text| add(text, 3));
    favouring(&spec.description)
        .chain(spec.title.as_deref())
        .chain(triggers(spec))
        .for_each(|text| add(text, 2));
    spec.examples.iter().for_each(|example| add(&example.utterance, 1));
    let schema = spec.parameters.as_value();
    // Some callers must not learn of a parameter with a scope, not even from what is selected.
    let is_open = |name: &str| spec.parameter_rules.get(name).is_none_or(|rules| rules.scope.is_none());
    let mut pending: Vec<_> = members(&schema["properties"]).filter(|(name, _)| is_open(name)).collect();
    pending.extend(members(&schema["$defs"]).map(|(_, definition)| ("", definition)));
    while let Some((name, schema)) = pending.pop() {
        let values = schema["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&schema["const"]])
            .filter_map(Value::as_str);
        let description = favouring(schema["description"].as_str().unwrap_or_default());
        [name].into_iter().chain(description).chain(values).for_each(|text| add(text, 1));
        let branches =
            ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
        pending.extend(
            members(&schema["properties"])
                .chain(branches.chain(schema.get("items")).map(|inner| ("", inner))),
        );
    }
    terms
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, member)| (name.as_str(), member))
}

/// For a model to read, with what matters most first, since it may read only so much.
pub(super) fn prose(spec: &SkillSpec) -> String {
    let name = format!("{}:", words(&spec.name).join(" "));
    let examples = spec.examples.iter().map(|example| example.utterance.as_str());
    let pieces = [name.as_str()].into_iter().chain(favouring(&spec.description)).chain(triggers(spec));
    let pieces = pieces.chain(spec.keywords.iter().map(String::as_str)).chain(examples);
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ")
}
