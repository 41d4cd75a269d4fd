//! `list` and `show`.

use std::io::Write;

use anyhow::{Result, bail};
use serde_json::json;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Manifest, Provider};

use crate::terminal::{self, BOLD, harmless};

pub fn list(manifest: &Manifest, json: bool, out: &mut impl Write) -> Result<()> {
    let skills = manifest.skills();
    if json {
        let row = |spec: &SkillSpec| json!({ "name": spec.name, "version": spec.version, "effects": spec.effects, "summary": spec.summary(), "location": spec.location });
        terminal::json(&skills.iter().map(row).collect::<serde_json::Value>().to_string(), out)?;
        return Ok(());
    }
    let width = |cell: fn(&SkillSpec) -> &String| {
        skills.iter().map(|spec| cell(spec).len()).max().unwrap_or(0).min(64)
    };
    let (names, versions) = (width(|spec| &spec.name), width(|spec| &spec.version));
    for spec in skills {
        let effects = if spec.effects.read_only { "read " } else { "write" };
        let [name, version, summary] = [&spec.name, &spec.version, spec.summary()].map(harmless);
        writeln!(out, "{BOLD}{name:names$}{BOLD:#}  {version:versions$}  {effects}  {summary}")?;
    }
    Ok(())
}

pub fn show(manifest: &Manifest, name: &str, json: bool, out: &mut impl Write) -> Result<()> {
    let Some(spec) = manifest.offered().find(|spec| spec.name == name) else {
        let likeness = |spec: &&SkillSpec| strsim::jaro_winkler(name, &spec.name);
        match manifest.offered().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) => bail!("there is no skill `{name}`; the nearest is `{}`", nearest.name),
            None => bail!("there are no skills"),
        }
    };
    if json {
        terminal::json(&serde_json::to_string_pretty(spec)?, out)?;
        return Ok(());
    }
    writeln!(out, "{BOLD}{}{BOLD:#} {} ({})", harmless(name), harmless(&spec.version), spec.effects)?;
    spec.location.iter().try_for_each(|location| writeln!(out, "  --> {location}"))?;
    if !spec.access.is_open() {
        writeln!(out, "  {}", harmless(&spec.access.to_string()))?;
    }
    // With its relations' other ends, so that the description is the one that a model gets.
    let is_related = |other: &&SkillSpec| {
        let points = |from: &SkillSpec, to: &SkillSpec| {
            from.relations.iter().any(|relation| relation.skill == to.name)
        };
        other.name == name || points(spec, other) || points(other, spec)
    };
    let tools = Manifest::new(manifest.offered().filter(is_related).cloned().collect())
        .tools(Provider::Mcp)
        .to_value();
    let sent = tools.as_array().and_then(|tools| tools.iter().find(|tool| tool["name"] == name));
    writeln!(
        out,
        "\n{}",
        harmless(sent.and_then(|tool| tool["description"].as_str()).unwrap_or(&spec.description))
    )?;
    for (heading, schema) in [("Parameters", Some(&spec.parameters)), ("Result", spec.output.as_ref())] {
        if let Some(schema) = schema {
            writeln!(out, "\n{BOLD}{heading}{BOLD:#}\n{}", harmless(&serde_json::to_string_pretty(schema)?))?;
        }
    }
    Ok(())
}
