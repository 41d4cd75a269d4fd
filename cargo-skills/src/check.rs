//! `check` and `diff`.

use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::json;
use skills_runtime::__private::lints;
use skills_runtime::{Diff, Finding, Manifest, Severity};

use crate::cli::{Check, Source};
use crate::source::{self, Skills};
use crate::{Verdict, terminal};

pub fn run(options: &Check, source: &Source, out: &mut impl Write) -> Result<Verdict> {
    let allowed = options.allow.iter().map(|entry| allowance(entry)).collect::<Result<Vec<_>>>()?;
    let checked_in = options.against.as_deref().map(source::read).transpose()?;
    let skills = Skills::load(source)?;
    let report = skills.check()?;
    let is_allowed = |finding: &Finding| {
        let matches = |(code, skill): &(String, Option<&str>)| {
            *code == finding.code && skill.is_none_or(|skill| finding.skill.as_deref() == Some(skill))
        };
        finding.severity != Severity::Error && allowed.iter().any(matches)
    };
    let findings: Vec<_> = report.findings().iter().filter(|finding| !is_allowed(finding)).cloned().collect();
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);
    // Where there is no manifest to compare, the findings say why.
    let diff = checked_in.and_then(|old| Some(old.diff(&skills.into_manifest().ok()?)));

    if options.json {
        terminal::json(&json!({ "findings": findings, "changes": diff }).to_string(), out)?;
    } else {
        terminal::findings(&findings, out)?;
        writeln!(out, "errors: {errors}, warnings: {warnings}, notes: {notes}")?;
        if let Some((diff, path)) = diff.as_ref().zip(options.against.as_ref()) {
            changes(diff, out)?;
            if !diff.changes().is_empty() {
                writeln!(
                    out,
                    "To accept these changes, run: cargo skills manifest --out {}",
                    path.display()
                )?;
            }
        }
    }
    Ok(match diff {
        Some(diff) if diff.breaks_silently() => Verdict::Broken,
        _ if errors > 0 || (options.deny_warnings && warnings > 0) => Verdict::Errors,
        Some(diff) if !diff.changes().is_empty() => Verdict::Stale,
        _ => Verdict::Fine,
    })
}

fn allowance(entry: &str) -> Result<(String, Option<&str>)> {
    let (code, skill) = entry.split_once(':').map_or((entry, None), |(code, skill)| (code, Some(skill)));
    let (code, known) = (code.to_lowercase().replace('_', "-"), lints::ALL);
    ensure!(
        known.contains(&code.as_str()),
        "there is no warning `{code}` to allow; there are: {}",
        known.join(", ")
    );
    Ok((code, skill))
}

pub fn diff(old: &Manifest, new: &Manifest, json: bool, out: &mut impl Write) -> Result<Verdict> {
    let diff = old.diff(new);
    if json {
        terminal::json(&serde_json::to_string(&diff)?, out)?;
    } else {
        changes(&diff, out)?;
    }
    Ok(if diff.breaks_silently() { Verdict::Broken } else { Verdict::Fine })
}

fn changes(diff: &Diff, out: &mut impl Write) -> Result<()> {
    for change in diff.changes() {
        writeln!(out, "{}", terminal::harmless(&change.to_string()))?;
    }
    if diff.breaks_silently() {
        writeln!(out, "{}: a breaking change has no major version bump", terminal::label(Severity::Error))?;
    } else if diff.changes().is_empty() {
        writeln!(out, "No changes.")?;
    }
    Ok(())
}
