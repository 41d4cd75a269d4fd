//! From lines of JSON to rows.

use std::borrow::Cow;
use std::io;

use serde::Deserialize;
use skills_runtime::__shared::{Brief, digest};
use skills_runtime::{ErrorClass, Record, RecordKind};

use super::Skipped;
use super::names::{Interner, Name};
use super::source::Chunk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Succeeded,
    Failed(ErrorClass),
    /// A task that still runs, or a call whose process died.
    Unfinished,
}

/// One call. Each `u64` but `offset` and `latency` is a digest, or 0 for none.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub time: i64,
    pub offset: u64,
    pub id: u64,
    pub latency: u64,
    pub task: u64,
    /// Its agent, user and conversation.
    pub stream: u64,
    pub arguments: u64,
    pub result: u64,
    pub skill: Name,
    pub version: Name,
    pub agent: Name,
    pub reason: Name,
    /// Where its own are among all mentions.
    pub mentions: [u32; 2],
    pub ending: Ending,
    pub has_run: bool,
    pub has_conversation: bool,
    pub is_empty: bool,
}

/// A parameter that was repaired or refused.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub path: Name,
    pub kind: Name,
    pub is_repair: bool,
}

impl Row {
    /// A call that started a task went as the task did.
    pub fn take_ending(&mut self, ending: Option<&Self>) {
        match ending {
            Some(end) => {
                (self.ending, self.reason, self.latency, self.is_empty) =
                    (end.ending, end.reason, end.latency, end.is_empty);
            }
            None if self.ending == Ending::Succeeded => self.ending = Ending::Unfinished,
            None => {}
        }
        // Each answer names a new task.
        self.result = 0;
    }
}

#[derive(Default)]
pub(super) struct Parsed {
    pub rows: Vec<Row>,
    pub endings: Vec<Row>,
    pub mentions: Vec<Mention>,
    pub skipped: Option<Skipped>,
    /// Also those before the time that was asked for.
    pub records: usize,
    lines: usize,
}

impl Parsed {
    pub fn append(&mut self, mut later: Self) {
        let before = index(&self.mentions);
        self.rows.extend(
            later.rows.iter().map(|row| Row { mentions: row.mentions.map(|at| at + before), ..*row }),
        );
        self.endings.append(&mut later.endings);
        self.mentions.append(&mut later.mentions);
        if let Some(skipped) = later.skipped {
            self.skip(Skipped { first_line: self.lines + skipped.first_line, ..skipped });
        }
        (self.lines, self.records) = (self.lines + later.lines, self.records + later.records);
    }

    fn skip(&mut self, more: Skipped) {
        match &mut self.skipped {
            Some(skipped) => (skipped.lines, skipped.is_torn) = (skipped.lines + more.lines, false),
            None => self.skipped = Some(more),
        }
    }

    fn push(&mut self, brief: &Brief<'_>, offset: u64, name: &mut impl FnMut(&str) -> Name) {
        let (first, [stream, arguments, result]) = (index(&self.mentions), brief.digests);
        for (mentions, is_repair) in [(&brief.repairs, true), (&brief.faults, false)] {
            self.mentions.extend(mentions.iter().map(|(kind, path)| Mention {
                path: name(&without_indexes(&path.0)),
                kind: name(kind),
                is_repair,
            }));
        }
        let row = Row {
            time: brief.time,
            offset,
            id: digest(&brief.id),
            latency: brief.latency_us,
            task: brief.task.as_ref().map_or(0, digest),
            stream,
            arguments,
            result,
            skill: name(&brief.skill.0),
            version: name(brief.version.unwrap_or_default()),
            agent: name(&brief.agent.0),
            reason: name(brief.reason.unwrap_or_default()),
            mentions: [first, index(&self.mentions)],
            ending: if brief.kind == RecordKind::Start {
                Ending::Unfinished
            } else {
                brief.class.map_or(Ending::Succeeded, Ending::Failed)
            },
            has_run: brief.has_run,
            has_conversation: brief.has_conversation,
            is_empty: brief.is_empty,
        };
        if brief.kind == RecordKind::TaskEnd { self.endings.push(row) } else { self.rows.push(row) }
    }
}

fn index(mentions: &[Mention]) -> u32 {
    mentions.len().try_into().unwrap_or(u32::MAX)
}

/// `lines[2].sku` counts as `lines[].sku`.
fn without_indexes(path: &str) -> Cow<'_, str> {
    if !path.contains('[') {
        return path.into();
    }
    let piece = |piece: &'_ str| {
        piece
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(']')
            .map_or(piece.into(), |rest| format!("]{rest}"))
    };
    path.split('[').map(piece).collect::<Vec<String>>().join("[").into()
}

pub(super) fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii()
}

fn read(line: &[u8], is_brief: bool) -> Result<Brief<'_>, String> {
    let text =
        std::str::from_utf8(line).ok().filter(|text| !text.starts_with('\0')).ok_or("it is not UTF-8")?;
    if is_brief {
        serde_json::from_str(text).map_err(|error| error.to_string())
    } else {
        Brief::of_record(text)
    }
}

pub(super) fn id_of(record: &[u8]) -> Option<u64> {
    read(record, false).ok().map(|brief| digest(brief.id))
}

pub(super) fn chunk(chunk: &Chunk, from: i64, interner: &Interner) -> io::Result<Parsed> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(alias = "f")]
        format_version: u32,
    }
    let (mut parsed, mut name, mut start) = (Parsed::default(), interner.local(), 0);
    let unended = (!chunk.bytes.ends_with(b"\n")).then_some(chunk.bytes.len());
    for end in memchr::memchr_iter(b'\n', &chunk.bytes).chain(unended) {
        let (text, offset) = (trimmed(&chunk.bytes[start..end]), chunk.offset + start as u64);
        (start, parsed.lines) = (end + 1, parsed.lines + 1);
        if text.is_empty() {
            continue;
        }
        let line = read(text, chunk.has_briefs);
        let versioned = || serde_json::from_slice(text).map_or(0, |line: Versioned| line.format_version);
        let version = line.as_ref().map_or_else(|_| versioned(), |brief| brief.format_version);
        if version > Record::FORMAT_VERSION {
            let newest = Record::FORMAT_VERSION;
            return Err(io::Error::other(format!(
                "it has records of format {version}, and this release reads up to {newest}; upgrade it"
            )));
        }
        match line {
            Ok(brief) => {
                parsed.records += 1;
                if brief.time >= from {
                    parsed.push(&brief, offset, &mut name);
                }
            }
            Err(cause) => {
                let cause = if text.contains(&b'\r') { "its lines end in CR alone".into() } else { cause };
                let is_cut =
                    serde_json::from_slice::<serde::de::IgnoredAny>(text).is_err_and(|error| error.is_eof());
                let is_torn = unended == Some(end) && text.starts_with(b"{") && is_cut;
                parsed.skip(Skipped { lines: 1, first_line: parsed.lines, cause, is_torn });
            }
        }
    }
    Ok(parsed)
}
