//! What can be wrong with a set of skills, read from their data alone.

mod lint;
mod overlap;
mod providers;
mod report;
mod values;

use std::collections::HashMap;
use std::fmt::Display;

use semver::Version;
use skills_core::__private::{Declared, Problem};
use skills_core::Schema;
use skills_core::spec::{Limit, Limits, Location, Rate, SkillSpec};

use crate::arguments::Contract;
use crate::arguments::shape::Shapes;
use crate::manifest::{Manifest, NameRule};
use crate::{redaction, schema};
pub(crate) use overlap::overlaps;
pub use overlap::{Overlap, OverlapSide};
pub use report::{Finding, Report, Severity};

pub(crate) fn name(name: &str, location: Option<&Location>) -> Option<Finding> {
    let rule = NameRule::PORTABLE;
    (!rule.allows(name)).then(|| {
        Finding::error("name", "some providers refuse this name")
            .about(name, location)
            .help(format!("use {rule}"))
    })
}

pub(crate) fn version(spec: &SkillSpec) -> Result<Version, Box<Finding>> {
    Version::parse(&spec.version).map_err(|error| {
        let finding =
            Finding::error("version", format!("the version {:?} is invalid: {error}", spec.version));
        finding.on(spec).help(r#"write three numbers, as in "1.2.0""#).into()
    })
}

pub(crate) fn duplicate(
    name: &str,
    version: impl Display,
    first: Option<&Location>,
    second: Option<&Location>,
) -> Finding {
    Finding::error("duplicate", format!("version {version} is declared twice"))
        .about(name, second)
        .also_at(first)
        .help("rename one, give it another version, or give its crate a prefix in `registry![..]`")
}

pub(crate) fn contract(
    spec: &SkillSpec,
    make: fn(&Schema) -> Result<Contract, String>,
) -> Result<Contract, Box<Finding>> {
    redaction::check(spec)?;
    limits(spec)?;
    make(&spec.parameters).map_err(|cause| {
        Finding::error("schema", format!("the schema of its parameters is invalid: {cause}")).on(spec).into()
    })
}

/// What the macro refuses in a compiled skill.
fn limits(spec: &SkillSpec) -> Result<(), Box<Finding>> {
    let Limits { timeout_ms, rate, cache_ms, .. } = spec.limits;
    let period = rate.and_then(Option::<Rate>::from).map(|rate| Limit::Of(rate.per_ms));
    let problem = if [timeout_ms, cache_ms, period].contains(&Some(Limit::Of(0))) {
        "a time in its limits is zero"
    } else if matches!(cache_ms, Some(Limit::Of(_))) && (!spec.effects.read_only || spec.handling.background)
    {
        "it has a cache, which only a read-only skill that is waited for can have"
    } else {
        return Ok(());
    };
    Err(Finding::error("limit", problem).on(spec).into())
}

/// A rule under a misspelt name would protect nothing.
pub(crate) fn parameter_rules(spec: &SkillSpec, contract: &Contract) -> Result<(), Box<Finding>> {
    for (name, rules) in &spec.parameter_rules {
        let shapes = contract.shapes();
        let forms = || shapes[Shapes::ROOT].forms.iter().map(|form| &shapes[*form]);
        let property = forms().find_map(|form| form.property(name));
        let problem = match (&rules.inject, property) {
            (Some(_), _) if forms().any(|form| form.member(name).is_some()) => {
                "is injected, so the schema must not allow it"
            }
            (None, None) => "has a rule, and is no parameter",
            (None, Some(property)) if property.required && rules.default_from.is_some() => {
                "has `default_from`, so the schema must not require it"
            }
            _ => continue,
        };
        return Err(Finding::error("parameters", format!("`{name}` {problem}")).on(spec).into());
    }
    Ok(())
}

fn finding(problem: &Problem, spec: &SkillSpec) -> Finding {
    Finding::error(&problem.code, &problem.message).on(spec).help(&problem.help)
}

/// Brings a compiled skill's spec into the form that a manifest holds.
pub(crate) fn finish(spec: &mut SkillSpec, problems: &[Problem]) -> Result<Contract, Box<Finding>> {
    if let Some(problem) = problems.iter().find(|problem| problem.code == Problem::PARAMETERS) {
        return Err(finding(problem, spec).into());
    }
    let contract = contract(spec, Contract::generated)?;
    spec.parameters = contract.schema().clone();
    if let Some(output) = spec.output.take() {
        let invalid = |cause| {
            Finding::error("schema", format!("the schema of its result is invalid: {cause}")).on(spec)
        };
        spec.output = Some(schema::for_result(output.as_value()).map_err(invalid)?.into());
    }
    for example in &mut spec.examples {
        if let Some(sendable) = contract.as_sent(&example.arguments) {
            example.arguments = sendable;
        }
    }
    Ok(contract)
}

/// A skill that was not compiled here.
pub(crate) fn given(spec: SkillSpec) -> Declared {
    Declared { location: spec.location.clone(), spec, krate: None, problems: Vec::new() }
}

pub(crate) fn all(mut skills: Vec<Declared>) -> Report {
    let mut findings = Vec::new();
    let mut providers = providers::Providers::new();
    for skill in &mut skills {
        let before = findings.len();
        let Declared { spec, location, krate, problems } = skill;
        spec.location.clone_from(location);
        findings.extend(name(&spec.name, spec.location.as_ref()));
        findings.extend(version(spec).err().map(|finding| *finding));
        findings.extend(problems.iter().map(|problem| finding(problem, spec)));
        match if krate.is_some() { finish(spec, problems) } else { contract(spec, Contract::given) } {
            Ok(contract) => {
                if spec.description.trim().is_empty() {
                    let finding = Finding::error("description", "it has no description").on(spec);
                    findings
                        .push(finding.help("say what it does; in a doc comment, before any heading or code"));
                }
                values::check(spec, &contract, krate.is_some(), &mut findings);
                lint::check(spec, contract.shapes(), &mut findings);
                providers.check(spec, &contract, &mut findings);
            }
            Err(finding) if !findings[before..].contains(&finding) => findings.push(*finding),
            Err(_) => {}
        }
        let own = findings.split_off(before);
        findings
            .extend(own.into_iter().filter(|finding| {
                finding.severity == Severity::Error || !spec.allow.contains(&finding.code)
            }));
    }
    clashes(&skills, &mut findings);
    let manifest = Manifest::new(skills.into_iter().map(|skill| skill.spec).collect());
    let offered: Vec<_> = manifest.offered().collect();
    findings.extend(providers.limits(offered.len()));
    findings.extend(overlaps(&offered).into_iter().map(|overlap| overlap.finding));
    Report::new(findings)
}

pub(crate) fn clashes(skills: &[Declared], findings: &mut Vec<Finding>) {
    let mut by_name: HashMap<&str, Vec<&Declared>> = HashMap::new();
    for skill in skills {
        let (spec, earlier) = (&skill.spec, by_name.entry(&skill.spec.name).or_default());
        if let Some(twin) = earlier.iter().find(|other| other.spec.version == spec.version) {
            findings.push(duplicate(
                &spec.name,
                &spec.version,
                twin.location.as_ref(),
                skill.location.as_ref(),
            ));
        } else if let Some(krate) = &skill.krate
            && let Some(other) =
                earlier.iter().find(|other| other.krate.as_ref().is_some_and(|other| other != krate))
        {
            let message = format!(
                "the crates `{}` and `{krate}` both use this name, so one hides the other",
                other.krate.as_deref().unwrap_or_default()
            );
            let finding = Finding::error("name-clash", message).on(spec).also_at(other.location.as_ref());
            findings.push(finding.help("rename one, or give its crate a prefix in `registry![..]`"));
        }
        earlier.push(skill);
    }
}
