//! The audit table: one row for each call.

use std::io;

use skills_runtime::__shared::Brief;
use skills_runtime::{AuditSink, Record, RecordKind};

use crate::Database;
use crate::connect::Engine;
use crate::statement::{Bound, Statement, json, placeholders, since_epoch};

/// Each number of rows up to this is a prepared statement of its own.
const MAX_ROWS: usize = 64;
const COLUMNS: usize = 7;

pub(crate) struct RecordRow {
    time: i64,
    id: String,
    is_start: bool,
    rest: [Bound; 5],
}

impl AuditSink for Database {
    const WRITES_AHEAD: bool = true;

    async fn write(&self, record: &Record) -> io::Result<()> {
        let kind = serde_json::to_value(record.kind)?;
        let [kind, agent, skill] =
            [kind.as_str().unwrap_or_default(), &record.agent, &record.skill].map(Bound::from);
        let (time, is_start) = (since_epoch(record.time), record.kind == RecordKind::Start);
        let whole = serde_json::to_string(record)?;
        let brief = json(&Brief::of_record(&whole).map_err(io::Error::other)?)?;
        let row = RecordRow {
            time,
            id: record.id.clone(),
            is_start,
            rest: [kind, agent, skill, brief, Bound::Text(whole)],
        };
        self.0.writer.record(row).await
    }
}

/// A call's record replaces its start, in whichever order they come, and nothing replaces that.
pub(crate) fn inserts(engine: Engine, mut rows: Vec<RecordRow>) -> impl Iterator<Item = Statement> {
    rows.sort_unstable_by(|a, b| (a.time, &a.id, a.is_start).cmp(&(b.time, &b.id, b.is_start)));
    rows.dedup_by(|later, earlier| later.id == earlier.id);
    let mut rows = rows.into_iter();
    std::iter::from_fn(move || {
        let count = Some(rows.len().min(MAX_ROWS)).filter(|count| *count > 0)?;
        let sql = format!(
            "INSERT INTO skills_records (time, id, kind, agent, skill, brief, record) VALUES {}
             ON CONFLICT (time, id) DO UPDATE SET kind = excluded.kind, brief = excluded.brief, record = excluded.record
             WHERE skills_records.kind = 'start'",
            placeholders(1, count, COLUMNS)
        );
        let values = rows
            .by_ref()
            .take(count)
            .flat_map(|row| [row.time.into(), Bound::Text(row.id)].into_iter().chain(row.rest));
        Some(Statement::new(engine, &sql, values))
    })
}
