//! A skill's description as a model reads it: what it does, then when and how to use it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use skills_core::__private::keywords::sentence;
use skills_core::__private::sorted_text;
use skills_core::spec::{Example, Relation, RelationKind, SkillSpec};

/// The skills of one list. A hint names only those, since the model can call no others.
pub(crate) struct Neighbours<'a> {
    names: HashSet<&'a str>,
    /// For each skill, those that are preferred over it.
    betters: HashMap<&'a str, Vec<(&'a str, &'a Relation)>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(specs: impl Iterator<Item = &'a SkillSpec>) -> Self {
        let mut neighbours = Self { names: HashSet::new(), betters: HashMap::new() };
        for spec in specs {
            neighbours.names.insert(&spec.name);
            for relation in spec.relations.iter().filter(|relation| relation.kind == RelationKind::PreferOver)
            {
                neighbours.betters.entry(&relation.skill).or_default().push((&spec.name, relation));
            }
        }
        neighbours
    }

    /// One line for each piece of guidance.
    pub fn guidance(&self, spec: &SkillSpec) -> Vec<String> {
        let condition = |relation: &Relation| {
            relation.when.as_ref().map(|when| format!(" when {when}")).unwrap_or_default()
        };
        let mut lines = Vec::new();
        for (label, cases) in [("Use when", &spec.when), ("Do not use when", &spec.not_when)] {
            let cases: Vec<_> = cases.iter().map(|case| case.trim().trim_end_matches(['.', '。'])).collect();
            lines.extend((!cases.is_empty()).then(|| format!("{label}: {}", cases.join("; "))));
        }
        for relation in spec.relations.iter().filter(|relation| self.names.contains(relation.skill.as_str()))
        {
            let other = &relation.skill;
            lines.push(match relation.kind {
                RelationKind::Requires => format!("Call `{other}` first"),
                RelationKind::PairsWith => format!("Often used with `{other}`"),
                RelationKind::PreferOver => format!("Prefer this over `{other}`{}", condition(relation)),
            });
        }
        let betters = self.betters.get(spec.name.as_str()).into_iter().flatten();
        lines.extend(
            betters.map(|(better, relation)| format!("Prefer `{better}` over this{}", condition(relation))),
        );
        lines.iter().map(|line| sentence(line)).collect()
    }

    /// Without `with_arguments`, an example is only its utterance: the provider has a field for the rest.
    pub fn describe(&self, spec: &SkillSpec, examples: &[Example], with_arguments: bool) -> String {
        let quoted = |text: &str| Value::from(text).to_string();
        let mut lines =
            Vec::from_iter(Some(spec.description.trim().to_owned()).filter(|text| !text.is_empty()));
        lines.extend(self.guidance(spec));
        lines.extend(examples.iter().map(|Example { utterance, arguments }| {
            let arguments =
                if with_arguments { format!(" -> {}", sorted_text(arguments)) } else { String::new() };
            format!("Example: {}{arguments}", quoted(utterance))
        }));
        lines.extend(spec.counter_examples.iter().map(|utterance| format!("Not for: {}", quoted(utterance))));
        lines.join("\n")
    }
}
