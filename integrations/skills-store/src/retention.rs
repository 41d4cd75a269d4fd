//! Deleting what has expired, and what is older than the settings keep.

use std::io;
use std::sync::Weak;
use std::time::Duration;

use crate::Inner;

const INTERVAL: Duration = Duration::from_mins(1);
/// So that no call waits long behind a deletion.
const AT_ONCE: usize = 500;

pub(crate) async fn sweep_regularly(inner: Weak<Inner>) {
    while let Some(inner) = inner.upgrade() {
        if let Err(cause) = sweep(&inner).await {
            tracing::warn!(%cause, "old rows could not be deleted");
        }
        drop(inner);
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn sweep(inner: &Inner) -> io::Result<()> {
    let tables = [
        ("skills_records", "time, id", "time", inner.settings.keep_records),
        ("skills_tasks", "id", "ended", inner.settings.keep_tasks),
        ("skills_pages", "id, number", "time", inner.settings.keep_pages),
        ("skills_rates", "id", "full_at", Some(Duration::ZERO)),
        ("skills_notes", "id", "expires", Some(Duration::ZERO)),
    ];
    for (table, key, time, kept) in tables {
        let Some(kept) = kept else { continue };
        let is_old = format!("{time} < NOW - $1");
        let sql = format!(
            "DELETE FROM {table} WHERE {is_old} AND ({key}) IN (SELECT {key} FROM {table} WHERE {is_old} LIMIT {AT_ONCE})
             RETURNING id"
        );
        while inner.write(inner.sql(&sql, [kept.into()])).await?.len() == AT_ONCE {}
    }
    Ok(())
}
