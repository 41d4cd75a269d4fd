//! Pages, tasks, rates and notes. Each change is one statement, so replicas need no locks.

use std::io;
use std::time::{Duration, SystemTime};

use data_encoding::HEXLOWER;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use skills_runtime::ProgressUpdate;
use skills_runtime::spec::Rate;
use skills_runtime::store::{Claim, KeptPage, Store, Stored, Task, TaskStatus};
use sqlx::any::AnyRow;

use crate::Database;
use crate::statement::{Bound, column, json, micros, placeholders, since_epoch};

#[derive(Serialize, Deserialize)]
struct Page {
    claim: Claim,
    text: String,
    is_last: bool,
}

fn parsed<T: DeserializeOwned>(row: &AnyRow) -> io::Result<T> {
    Ok(serde_json::from_str(column(row, 0)?)?)
}

fn task(row: &AnyRow) -> io::Result<Task> {
    let mut task: Task = parsed(row)?;
    if let Some(progress) = column::<Option<&str>>(row, 1)? {
        task.progress = serde_json::from_str(progress)?;
    }
    Ok(task)
}

fn first<T>(rows: &[AnyRow], read: impl Fn(&AnyRow) -> io::Result<T>) -> io::Result<Option<T>> {
    rows.first().map(read).transpose()
}

impl Database {
    async fn read(&self, sql: &str, values: impl IntoIterator<Item = Bound>) -> io::Result<Vec<AnyRow>> {
        self.0.read(self.0.sql(sql, values)).await
    }

    async fn change(&self, sql: &str, values: impl IntoIterator<Item = Bound>) -> io::Result<Vec<AnyRow>> {
        self.0.write(self.0.sql(sql, values)).await
    }

    fn lease_span(&self) -> Bound {
        self.0.settings.lease.into()
    }
}

impl Store for Database {
    fn save_pages<'a>(&'a self, id: &'a str, claim: Claim, pages: Vec<String>) -> Stored<'a, ()> {
        Box::pin(async move {
            let (count, time, mut values) = (pages.len(), since_epoch(SystemTime::now()), Vec::new());
            for (index, text) in pages.into_iter().enumerate() {
                let page = json(&Page { claim: claim.clone(), text, is_last: index + 1 == count })?;
                values.extend([id.into(), i64::try_from(index)?.into(), time.into(), page]);
            }
            let sql = format!(
                "INSERT INTO skills_pages (id, number, time, page) VALUES {}",
                placeholders(1, count, 4)
            );
            Ok(self.0.write(self.0.sql(&sql, values).once()).await.map(drop)?)
        })
    }

    fn page<'a>(&'a self, id: &'a str, index: usize) -> Stored<'a, Option<KeptPage>> {
        Box::pin(async move {
            let sql = "SELECT page FROM skills_pages WHERE id = $1 AND number = $2";
            let rows = self.read(sql, [id.into(), i64::try_from(index).unwrap_or(-1).into()]).await?;
            Ok(first(&rows, parsed)?.map(|Page { claim, text, is_last }| KeptPage { claim, text, is_last }))
        })
    }

    fn save_task<'a>(&'a self, task: &'a Task) -> Stored<'a, ()> {
        Box::pin(async move {
            let sql = "INSERT INTO skills_tasks (id, ended, lease_until, is_interrupted, task) VALUES ($1, $2, NOW + $3, $4, $5)
                       ON CONFLICT (id) DO UPDATE SET ended = excluded.ended, lease_until = excluded.lease_until,
                           is_interrupted = excluded.is_interrupted, progress = NULL, task = excluded.task
                       WHERE skills_tasks.ended IS NULL OR (skills_tasks.is_interrupted = 1 AND excluded.ended IS NOT NULL)";
            let is_interrupted = i64::from(matches!(task.status, TaskStatus::Interrupted(_)));
            let ended = Bound::Integer(task.ended.map(since_epoch));
            let values =
                [task.id.as_str().into(), ended, self.lease_span(), is_interrupted.into(), json(task)?];
            Ok(self.change(sql, values).await.map(drop)?)
        })
    }

    fn save_progress<'a>(&'a self, id: &'a str, progress: ProgressUpdate) -> Stored<'a, ()> {
        Box::pin(async move {
            let sql = "UPDATE skills_tasks SET progress = $2 WHERE id = $1 AND ended IS NULL";
            Ok(self.change(sql, [id.into(), json(&progress)?]).await.map(drop)?)
        })
    }

    fn task<'a>(&'a self, id: &'a str) -> Stored<'a, Option<Task>> {
        Box::pin(async move {
            Ok(first(
                &self.read("SELECT task, progress FROM skills_tasks WHERE id = $1", [id.into()]).await?,
                task,
            )?)
        })
    }

    /// A row says when its key has the whole allowance back, and each call puts that off.
    fn spend<'a>(&'a self, key: &'a str, rate: Rate) -> Stored<'a, Option<Duration>> {
        Box::pin(async move {
            let id = HEXLOWER.encode(&Sha256::digest(format!("{}/{} {key}", rate.calls, rate.per_ms)));
            let calls = i64::from(rate.calls.get());
            let interval = micros(Duration::from_millis(rate.per_ms)) / calls;
            let slack = interval * (calls - 1);
            let sql = "INSERT INTO skills_rates (id, full_at) VALUES ($1, NOW + $2)
                       ON CONFLICT (id) DO UPDATE
                       SET full_at = CASE WHEN skills_rates.full_at > NOW THEN skills_rates.full_at ELSE NOW END + $2
                       WHERE skills_rates.full_at - NOW <= $3 RETURNING id";
            if !self.change(sql, [id.as_str().into(), interval.into(), slack.into()]).await?.is_empty() {
                return Ok(None);
            }
            let rows = self
                .read("SELECT full_at - NOW FROM skills_rates WHERE id = $1", [id.as_str().into()])
                .await?;
            let wait = first(&rows, |row| column::<i64>(row, 0))?.unwrap_or_default() - slack;
            Ok(Some(Duration::from_micros(wait.max(1).unsigned_abs())))
        })
    }

    fn save_note<'a>(&'a self, key: &'a str, text: &'a str, lifetime: Duration) -> Stored<'a, ()> {
        Box::pin(async move {
            let sql = "INSERT INTO skills_notes (id, expires, note) VALUES ($1, NOW + $2, $3)
                       ON CONFLICT (id) DO UPDATE SET expires = excluded.expires, note = excluded.note";
            Ok(self.change(sql, [key.into(), lifetime.into(), json(&text)?]).await.map(drop)?)
        })
    }

    fn note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        Box::pin(async move {
            let sql = "SELECT note FROM skills_notes WHERE id = $1 AND expires > NOW";
            Ok(first(&self.read(sql, [key.into()]).await?, parsed)?)
        })
    }

    fn take_note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        Box::pin(async move {
            let sql = "DELETE FROM skills_notes WHERE id = $1 AND expires > NOW RETURNING note";
            Ok(first(&self.change(sql, [key.into()]).await?, parsed)?)
        })
    }

    fn lease(&self) -> Option<Duration> {
        Some(self.0.settings.lease)
    }

    fn renew<'a>(&'a self, ids: &'a [String]) -> Stored<'a, Vec<String>> {
        Box::pin(async move {
            let sql = format!(
                "UPDATE skills_tasks SET lease_until = NOW + $1 WHERE ended IS NULL AND id IN {} RETURNING id, is_asked_to_stop",
                placeholders(2, 1, ids.len() + 1)
            );
            // With an id that no task has, since a list cannot be empty.
            let values =
                [self.lease_span(), "".into()].into_iter().chain(ids.iter().map(|id| id.as_str().into()));
            let mut asked = Vec::new();
            for row in self.0.write(self.0.sql(&sql, values).once()).await? {
                asked.extend((column::<i64>(&row, 1)? == 1).then_some(column::<String>(&row, 0)?));
            }
            Ok(asked)
        })
    }

    fn adopt(&self, limit: usize) -> Stored<'_, Vec<Task>> {
        Box::pin(async move {
            if !self.0.settings.takes_over {
                return Ok(Vec::new());
            }
            // PostgreSQL checks the outer condition again on a row that another replica has just taken.
            let sql = "UPDATE skills_tasks SET lease_until = NOW + $1 WHERE ended IS NULL AND lease_until < NOW AND id IN
                       (SELECT id FROM skills_tasks WHERE ended IS NULL AND lease_until < NOW ORDER BY lease_until LIMIT $2)
                       RETURNING task, progress";
            let rows = self.change(sql, [self.lease_span(), i64::try_from(limit)?.into()]).await?;
            let readable =
                |row| task(row).inspect_err(|cause| tracing::error!(%cause, "a task cannot be read")).ok();
            Ok(rows.iter().filter_map(readable).collect())
        })
    }

    fn ask_to_stop<'a>(&'a self, id: &'a str) -> Stored<'a, ()> {
        Box::pin(async move {
            let sql = "UPDATE skills_tasks SET is_asked_to_stop = 1 WHERE id = $1 AND ended IS NULL";
            Ok(self.change(sql, [id.into()]).await.map(drop)?)
        })
    }
}
