//! SQL with its values, in the one dialect that both engines read.

use std::io;
use std::time::{Duration, SystemTime};

use sqlx::any::AnyRow;
use sqlx::{Any, AssertSqlSafe, Executor, Row};

use crate::Inner;
use crate::connect::{Engine, in_time};

/// A thousand years, which keeps sums of times within 64 bits.
const LONGEST: i64 = 1000 * 365 * 86_400 * 1_000_000;

pub(crate) struct Statement {
    sql: String,
    values: Vec<Bound>,
    is_reused: bool,
}

pub(crate) enum Bound {
    Integer(Option<i64>),
    Text(String),
}

impl From<i64> for Bound {
    fn from(integer: i64) -> Self {
        Self::Integer(Some(integer))
    }
}

impl From<Duration> for Bound {
    fn from(span: Duration) -> Self {
        micros(span).into()
    }
}

/// PostgreSQL refuses a NUL. JSON has none, and no id or key of ours does.
impl From<&str> for Bound {
    fn from(text: &str) -> Self {
        Self::Text(text.replace('\0', "\u{FFFD}"))
    }
}

pub(crate) fn json(value: &impl serde::Serialize) -> io::Result<Bound> {
    Ok(Bound::Text(serde_json::to_string(value)?))
}

pub(crate) fn micros(span: Duration) -> i64 {
    span.as_micros().try_into().unwrap_or(LONGEST).min(LONGEST)
}

/// As a brief has it, since a record is found again by its brief's time.
pub(crate) fn since_epoch(time: SystemTime) -> i64 {
    skills_runtime::__shared::micros(time).min(LONGEST)
}

/// `count` rows of placeholders such as `($1, $2), ($3, $4)`, numbered on from `first`.
pub(crate) fn placeholders(first: usize, count: usize, width: usize) -> String {
    let row = |row| {
        (0..width).map(|column| format!("${}", first + row * width + column)).collect::<Vec<_>>().join(", ")
    };
    (0..count).map(|index| format!("({})", row(index))).collect::<Vec<_>>().join(", ")
}

pub(crate) fn column<'r, T: sqlx::Decode<'r, Any> + sqlx::Type<Any>>(
    row: &'r AnyRow,
    index: usize,
) -> io::Result<T> {
    row.try_get(index).map_err(io::Error::other)
}

impl Statement {
    /// `sql` is our own text. `NOW` in it is the database's clock, which replicas share.
    pub fn new(engine: Engine, sql: &str, values: impl IntoIterator<Item = Bound>) -> Self {
        let now = match engine {
            Engine::Sqlite => "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
            Engine::Postgres => "CAST(extract(epoch FROM statement_timestamp()) * 1000000 AS BIGINT)",
        };
        Self { sql: sql.replace("NOW", now), values: values.into_iter().collect(), is_reused: true }
    }

    /// For a statement whose text varies, and would crowd out the prepared ones.
    pub fn once(self) -> Self {
        Self { is_reused: false, ..self }
    }

    pub async fn run<'c>(&self, executor: impl Executor<'c, Database = Any>) -> sqlx::Result<Vec<AnyRow>> {
        let query = sqlx::query(AssertSqlSafe(self.sql.as_str())).persistent(self.is_reused);
        let query = self.values.iter().fold(query, |query, value| match value {
            Bound::Integer(integer) => query.bind(*integer),
            Bound::Text(text) => query.bind(text.as_str()),
        });
        query.fetch_all(executor).await
    }
}

impl Inner {
    pub fn sql(&self, sql: &str, values: impl IntoIterator<Item = Bound>) -> Statement {
        Statement::new(self.engine, sql, values)
    }

    pub async fn read(&self, statement: Statement) -> io::Result<Vec<AnyRow>> {
        in_time(statement.run(&self.pool)).await
    }

    /// SQLite has one writer at a time, so its writes share commits. Replicas of PostgreSQL that
    /// did so would deadlock on each other's rows.
    pub async fn write(&self, statement: Statement) -> io::Result<Vec<AnyRow>> {
        match self.engine {
            Engine::Sqlite => self.writer.run(statement).await,
            Engine::Postgres => self.read(statement).await,
        }
    }
}
