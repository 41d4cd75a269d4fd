//! Reading the audit table.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use sqlx::AnyPool;

use crate::connect::{Engine, Target, in_time};
use crate::statement::{Bound, Statement, column, since_epoch};

const AT_ONCE: usize = 2;

/// The audit records of a database, as JSON Lines. It only reads, so a role with `SELECT` is enough.
#[derive(Clone)]
pub struct Records {
    engine: Engine,
    pool: AnyPool,
}

impl Records {
    /// Opens a `postgres://` URL, or a SQLite file.
    ///
    /// # Errors
    /// When it is out of reach, or has no table of records.
    pub async fn open(location: impl AsRef<Path>) -> io::Result<Self> {
        let target = Target::new(location.as_ref())?;
        let records = Self { engine: target.engine, pool: target.pool() };
        target.named(in_time(target.plain_connection()).await)?;
        target.named(records.first::<i64>("SELECT time FROM skills_records LIMIT 1", []).await)?;
        Ok(records)
    }

    /// Those of the calls that began at this time or later, from the oldest, a few thousand at a time.
    pub fn since(&self, time: SystemTime) -> impl Stream<Item = io::Result<String>> + Send + use<> {
        self.column_since("record", time)
    }

    /// The same, cut down to what a usage report needs.
    #[doc(hidden)]
    pub fn briefs_since(&self, time: SystemTime) -> impl Stream<Item = io::Result<String>> + Send + use<> {
        self.column_since("brief", time)
    }

    fn column_since(
        &self,
        column: &'static str,
        time: SystemTime,
    ) -> impl Stream<Item = io::Result<String>> + Send + use<> {
        let spans =
            stream::try_unfold((self.clone(), Some(since_epoch(time))), |(records, from)| async move {
                let Some(from) = from else { return Ok(None) };
                let next =
                    "SELECT time FROM skills_records WHERE time > $1 ORDER BY time LIMIT 1 OFFSET 4000";
                let until = records.first::<i64>(next, [from.into()]).await?;
                io::Result::Ok(Some(((records.clone(), from, until.unwrap_or(i64::MAX)), (records, until))))
            });
        spans
            .map_ok(move |(records, from, until)| async move { records.between(column, from, until).await })
            .try_buffered(AT_ONCE)
            .boxed()
    }

    /// Those of the calls that began in this very microsecond.
    pub async fn at(&self, time: SystemTime) -> io::Result<String> {
        self.between("record", since_epoch(time), since_epoch(time) + 1).await
    }

    async fn between(&self, column: &str, from: i64, until: i64) -> io::Result<String> {
        // Joined by the database, since a row costs sqlx more than its text does.
        let joined = format!(
            "SELECT coalesce(string_agg({column}, $3), '')
             FROM (SELECT {column} FROM skills_records WHERE time >= $1 AND time < $2 ORDER BY time) AS chunk"
        );
        Ok(self.first(&joined, [from.into(), until.into(), "\n".into()]).await?.unwrap_or_default())
    }

    async fn first<T>(&self, sql: &str, values: impl IntoIterator<Item = Bound>) -> io::Result<Option<T>>
    where
        T: for<'r> sqlx::Decode<'r, sqlx::Any> + sqlx::Type<sqlx::Any>,
    {
        let rows = in_time(Statement::new(self.engine, sql, values).run(&self.pool)).await?;
        rows.first().map(|row| column(row, 0)).transpose()
    }
}

impl std::fmt::Debug for Records {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Records").field("engine", &self.engine).finish_non_exhaustive()
    }
}
