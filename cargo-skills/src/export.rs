//! `manifest`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use skills_runtime::{Dialect, Severity};

use crate::cli::{Export, Format, Source};
use crate::source::Skills;
use crate::{Verdict, terminal};

pub fn run(options: &Export, source: &Source, out: &mut impl Write) -> Result<Verdict> {
    let provider = options.format.provider();
    ensure!(!options.strict || provider.is_some(), "--strict needs a provider's format");
    let skills = Skills::load(source)?;
    let (program, manifest) = (options.program.clone().or_else(|| skills.program()), skills.into_manifest()?);
    let save = |path: &Path, saved: io::Result<()>| {
        saved.with_context(|| format!("cannot write {}", path.display()))
    };
    let Some(provider) = provider else {
        match (options.format, &options.out) {
            (Format::SkillMd, Some(path)) => {
                save(path, manifest.save_skill_folders(path, program.as_deref()))?;
            }
            (Format::Markdown, Some(path)) => save(path, manifest.save_markdown(path))?,
            (Format::Markdown, None) => write!(out, "{}", manifest.to_markdown())?,
            (_, Some(path)) => save(path, manifest.save(path))?,
            (_, None) => terminal::json(&manifest.to_string(), out)?,
        }
        return Ok(Verdict::Fine);
    };
    let manifest = if options.no_built_ins { manifest.built_ins(false) } else { manifest };
    let tools = manifest.tools(if options.strict { provider.strict() } else { Dialect::from(provider) });
    match &options.out {
        Some(path) => save(path, tools.save(path))?,
        None => terminal::json(&format!("{tools:#}"), out)?,
    }
    let (report, mut stderr) = (tools.report(), io::BufWriter::new(anstream::stderr()));
    // The errors last, where they are seen.
    let (errors, others) = report
        .findings()
        .split_at(report.findings().partition_point(|finding| finding.severity == Severity::Error));
    terminal::findings(others, &mut stderr)?;
    terminal::findings(errors, &mut stderr)?;
    if errors.is_empty() {
        return Ok(Verdict::Fine);
    }
    writeln!(
        stderr,
        "{}: the list was written without the {} refused",
        terminal::label(Severity::Error),
        errors.len()
    )?;
    Ok(Verdict::Errors)
}
