//! `manifest`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use skills_runtime::{Dialect, Manifest, Severity};

use crate::cli::{Export, Format};
use crate::{Verdict, output};

pub fn run(
    options: &Export,
    manifest: impl FnOnce() -> Result<Manifest>,
    out: &mut impl Write,
) -> Result<Verdict> {
    let provider = options.format.provider();
    ensure!(!options.strict || provider.is_some(), "--strict needs a provider's format");
    let manifest = manifest()?;
    let save = |path: &Path, saved: io::Result<()>| {
        saved.with_context(|| format!("cannot write {}", path.display()))
    };
    let Some(provider) = provider else {
        match (options.format, &options.out) {
            (Format::SkillMd, Some(path)) => save(path, manifest.save_skill_folders(path))?,
            (Format::Markdown, Some(path)) => save(path, manifest.save_markdown(path))?,
            (Format::Markdown, None) => write!(out, "{}", manifest.to_markdown())?,
            (_, Some(path)) => save(path, manifest.save(path))?,
            (_, None) => output::json(&manifest.to_string(), out)?,
        }
        return Ok(Verdict::Fine);
    };
    let manifest = if options.no_built_ins { manifest.built_ins(false) } else { manifest };
    let tools = manifest.tools(if options.strict { provider.strict() } else { Dialect::from(provider) });
    match &options.out {
        Some(path) => save(path, tools.save(path))?,
        None => output::json(&format!("{tools:#}"), out)?,
    }
    let (report, mut stderr) = (tools.report(), io::BufWriter::new(anstream::stderr()));
    // The errors last, where they are seen.
    let (errors, others) = report
        .findings()
        .split_at(report.findings().partition_point(|finding| finding.severity == Severity::Error));
    output::findings(others, &mut stderr)?;
    output::findings(errors, &mut stderr)?;
    if errors.is_empty() {
        return Ok(Verdict::Fine);
    }
    writeln!(
        stderr,
        "{}: the list was written without the {} refused",
        output::label(Severity::Error),
        errors.len()
    )?;
    Ok(Verdict::Errors)
}
