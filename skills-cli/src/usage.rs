//! `usage`.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use skills_inspector::usage::{Calls, Filter, Source, Stats, Usage};
use skills_runtime::{Registry, Severity};

use crate::cli::{self, Common, Exit, Records};
use crate::terminal::{self, BOLD, harmless};

const MAX_SKILLS: usize = 50;
const END_OF_9999_MS: u64 = 253_402_300_799_000;
const MAX_TREND: usize = 24;

#[allow(clippy::unused_async, reason = "only with the feature `hub` is there a file to read")]
pub async fn source(records: &Records, common: &Common) -> Result<Option<Source>> {
    #[cfg(feature = "hub")]
    if let (None, Some(path)) = (&records.from, &common.config) {
        return Ok(Some(Source::new(skills_hub::Hub::store_of(path).await?)));
    }
    Ok(records.from.as_ref().or(common.audit.as_ref()).map(Source::new))
}

pub async fn run(registry: &Registry, common: &Common, options: cli::Usage) -> Result<Exit> {
    anyhow::ensure!(
        common.user.is_none(),
        "a report cannot be narrowed to one user; see --agent and --skill"
    );
    let source = source(&options.records, common)
        .await?
        .context("say where the records are, as in --from audit.jsonl")?;
    let calls =
        Calls::read(&source, options.last.and_then(|last| SystemTime::now().checked_sub(last))).await?;
    let usage = calls.polling(registry).usage(&Filter {
        skill: options.skill,
        agent: common.agent.clone(),
        ..Filter::default()
    });
    match &usage.skipped {
        Some(skipped) if skipped.is_torn => {
            terminal::tell(Severity::Note, "the last line is cut short, and was passed over");
        }
        Some(skipped) => {
            let text = format!(
                "lines that are no records were passed over: {}. Line {}: {}",
                skipped.lines, skipped.first_line, skipped.cause
            );
            terminal::tell(Severity::Warning, &text);
        }
        None => {}
    }
    terminal::print(|out| {
        Ok(if common.json {
            terminal::json(&serde_json::to_string(&usage)?, out)
        } else {
            write(&usage, out)
        }?)
    })?;
    Ok(Exit::Done)
}

fn write(usage: &Usage, out: &mut impl Write) -> io::Result<()> {
    if usage.total.calls == 0 {
        return writeln!(out, "There are no such calls.");
    }
    let until = usage.from_ms + usage.period_ms * i64::try_from(usage.over_time.len()).unwrap_or_default();
    writeln!(out, "From {} to {}", time(usage.from_ms), time(until))?;
    let row = |name: &str, version: &str, stats: &Stats, over_time: &[Stats]| {
        let counts = [stats.arguments, stats.business, stats.internal, stats.unfinished, stats.repaired]
            .map(|count| count.to_string());
        let opening = [name.into(), version.into(), stats.calls.to_string(), success(stats)];
        [&opening[..], &counts, &[latency(stats.p50_us), latency(stats.p99_us), trend(over_time)]].concat()
    };
    let skills = usage
        .skills
        .iter()
        .take(MAX_SKILLS)
        .map(|skill| row(&skill.skill, &skill.version, &skill.total, &skill.over_time));
    let all = [row("(all)", "", &usage.total, &usage.over_time)].into_iter().chain(skills);
    table(
        out,
        "Skill|Version|>Calls|>Success|>Arguments|>Business|>Internal|>Unfinished|>Repaired|>p50|>p99|Calls over time",
        all,
    )?;
    if let Some(more @ 1..) = usage.skills.len().checked_sub(MAX_SKILLS) {
        writeln!(out, "and {more} more; see --skill and --json")?;
    }
    table(
        out,
        "Failure|>Calls",
        usage.reasons.iter().map(|(reason, count)| vec![reason.clone(), count.to_string()]),
    )?;
    let parameters = usage.parameters.iter().map(|found| {
        let path = if found.path.is_empty() { "(the whole text)" } else { &found.path };
        vec![
            path.into(),
            found.skill.clone(),
            found.repaired.to_string(),
            found.refused.to_string(),
            found.mostly.clone(),
        ]
    });
    table(out, "Parameter|Skill|>Repaired|>Refused|Mostly", parameters)?;
    let loops = usage
        .loops
        .iter()
        .map(|found| vec![found.skill.clone(), found.count.to_string(), found.longest.to_string()]);
    table(out, "Loop|>Times|>Longest", loops)?;
    let surges = usage.surges.iter().map(|found| {
        vec![found.skill.clone(), time(found.from_ms), found.peak.to_string(), found.usual.to_string()]
    });
    table(out, "Surge|From|>Calls a minute|>Usual", surges)?;
    let picks = usage.wrong_picks.iter().map(|found| {
        let picked = format!("{}{}", found.picked, if found.is_unknown { " (not offered)" } else { "" });
        vec![picked, found.instead.clone().unwrap_or_default(), found.count.to_string()]
    });
    table(out, "Likely wrong pick|Then used|>Times", picks)
}

/// A heading that starts with `>` has its column on the right. A table with no rows is left out.
fn table(out: &mut impl Write, headings: &str, rows: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    let cell = |text: &String| harmless(text).replace(['\n', '\t'], " ");
    let mut lines = vec![
        headings.split('|').map(|heading| heading.trim_start_matches('>').to_owned()).collect::<Vec<_>>(),
    ];
    lines.extend(rows.map(|row| row.iter().map(cell).collect()));
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default();
    let columns: Vec<_> = headings
        .split('|')
        .enumerate()
        .map(|(column, heading)| (width(column), heading.starts_with('>')))
        .collect();
    for (index, line) in lines.iter().enumerate().filter(|_| lines.len() > 1) {
        let padded = line.iter().zip(&columns).map(|(text, &(width, is_right))| {
            if is_right { format!("{text:>width$}") } else { format!("{text:width$}") }
        });
        let text = padded.collect::<Vec<_>>().join("  ");
        if index == 0 {
            writeln!(out, "\n{BOLD}{}{BOLD:#}", text.trim_end())
        } else {
            writeln!(out, "{}", text.trim_end())
        }?;
    }
    Ok(())
}

fn time(millis: i64) -> String {
    humantime::format_rfc3339_seconds(
        SystemTime::UNIX_EPOCH + Duration::from_millis(millis.unsigned_abs().min(END_OF_9999_MS)),
    )
    .to_string()
}

/// Rounded down, so that only a clean record reads 100.
fn success(stats: &Stats) -> String {
    let tenths = (1000 * stats.succeeded).checked_div(stats.calls - stats.unfinished);
    tenths.map_or_else(String::new, |tenths| format!("{}.{}%", tenths / 10, tenths % 10))
}

fn latency(micros: Option<u64>) -> String {
    match micros {
        None => String::new(),
        Some(micros @ ..1000) => format!("{micros}µs"),
        Some(micros) => format!("{:.1?}", Duration::from_micros(micros)),
    }
}

fn trend(over_time: &[Stats]) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let groups = over_time.chunks(over_time.len().div_ceil(MAX_TREND).max(1));
    let counts: Vec<usize> = groups.map(|periods| periods.iter().map(|stats| stats.calls).sum()).collect();
    let highest = counts.iter().copied().max().unwrap_or_default().max(1);
    counts.into_iter().map(|count| BARS[(8 * count).div_ceil(highest)]).collect()
}
