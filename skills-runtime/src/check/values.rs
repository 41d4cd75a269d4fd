//! Examples, defaults and constraints, at every depth of a schema.

use std::cmp::Ordering;

use serde_json::Value;
use skills_core::__private::keywords::list;
use skills_core::__private::lints::{self, general};
use skills_core::__private::sorted_text;
use skills_core::spec::SkillSpec;

use super::Finding;
use crate::Fault;
use crate::arguments::shape::{Shapes, Types};
use crate::arguments::{Contract, words};
use crate::schema::{compare_numbers, is_known_format};

const BOUNDS: [(&str, &str); 4] = [
    ("minimum", "maximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
];

pub(super) fn check(spec: &SkillSpec, contract: &Contract, is_compiled: bool, findings: &mut Vec<Finding>) {
    let mut report = |finding: Finding| findings.push(finding.on(spec));
    for example in &spec.examples {
        if let Err(faults) = contract.settled(Shapes::ROOT, &example.arguments) {
            let message = format!(
                "the example {} would be refused: {}",
                words::quoted(&example.utterance),
                joined(&faults)
            );
            report(Finding::error(general::example, message).help("change the example or the constraint"));
        }
    }
    // Only a compiled skill's defaults are ever used as values.
    let misfit = if is_compiled { Finding::error } else { Finding::warning };
    let shapes = contract.shapes();
    for id in shapes.ids() {
        let (own, place) = (&shapes[id].own, || shapes[id].place());
        let defaults = own
            .get("default")
            .filter(|default| !default.is_null())
            .map(|default| (general::default, default));
        for (code, value) in
            defaults.into_iter().chain(list(own, "examples").iter().map(|value| (general::example, value)))
        {
            if let Err(faults) = contract.settled(id, value) {
                let value = words::clipped(&sorted_text(value), 60);
                let message =
                    format!("the {code} {value} of `{}` would be refused: {}", place(), joined(&faults));
                report(misfit(code, message).help(format!("change the {code} or the constraint")));
            }
        }
        for (low, high) in BOUNDS {
            if compare_numbers(&own[low], &own[high]) == Some(Ordering::Greater) {
                let message = format!(
                    "no value fits `{}`: its {low} {} is above its {high} {}",
                    place(),
                    own[low],
                    own[high]
                );
                report(Finding::error("constraint", message).help("swap them, or widen the type"));
            }
        }
        if let Value::String(format) = &own["format"]
            && shapes[id].types.has(Types::STRING)
            && !is_known_format(format)
        {
            let finding = Finding::warning(
                lints::unknown_format,
                format!("the format {format:?} of `{}` is not enforced", place()),
            );
            report(finding.help("use one of JSON Schema's formats, or add a pattern"));
        }
    }
}

fn joined(faults: &[Fault]) -> String {
    faults.iter().map(ToString::to_string).collect::<Vec<_>>().join(". ")
}
