//! The tables, as migrations that both engines run. A released one is never edited: add the next.

use std::io;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, SqlSafeStr};

use crate::connect::Engine;

/// Times are microseconds since 1970. They stand here and not in files, whose line ends a checkout
/// may change, and with them the checksums.
const MIGRATIONS: [(&str, &str); 1] = [(
    "records, tasks, pages, rates and notes",
    "CREATE TABLE skills_records (
        time BIGINT NOT NULL,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        agent TEXT NOT NULL,
        skill TEXT NOT NULL,
        brief TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (time, id)
    );
    CREATE TABLE skills_tasks (
        id TEXT NOT NULL PRIMARY KEY,
        ended BIGINT,
        lease_until BIGINT NOT NULL,
        is_interrupted BIGINT NOT NULL,
        is_asked_to_stop BIGINT NOT NULL DEFAULT 0,
        progress TEXT,
        task TEXT NOT NULL
    );
    CREATE INDEX skills_tasks_by_end ON skills_tasks (ended);
    CREATE TABLE skills_pages (
        id TEXT NOT NULL,
        number BIGINT NOT NULL,
        time BIGINT NOT NULL,
        page TEXT NOT NULL,
        PRIMARY KEY (id, number)
    );
    CREATE INDEX skills_pages_by_time ON skills_pages (time);
    CREATE TABLE skills_rates (id TEXT NOT NULL PRIMARY KEY, full_at BIGINT NOT NULL);
    CREATE TABLE skills_notes (id TEXT NOT NULL PRIMARY KEY, expires BIGINT NOT NULL, note TEXT NOT NULL);",
)];

pub(crate) async fn migrate(connection: &mut AnyConnection, engine: Engine) -> io::Result<()> {
    let migration = |(version, (title, sql)): (i64, (&'static str, &'static str))| {
        Migration::new(version, title.into(), MigrationType::Simple, sql.into_sql_str(), false)
    };
    let mut migrator = Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect());
    // The database may be shared with an application that has migrations of its own.
    migrator.dangerous_set_table_name("skills_migrations");
    let mut ran = migrator.run(&mut *connection).await;
    // sqlx takes no lock on SQLite, so another process may just have done the same.
    for _ in MIGRATIONS.iter().filter(|_| engine == Engine::Sqlite) {
        if let Err(MigrateError::ExecuteMigration(..) | MigrateError::Execute(_)) = ran {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
            ran = migrator.run(&mut *connection).await;
        }
    }
    ran.map_err(|error| match error {
        MigrateError::VersionMissing(version) => io::Error::other(format!(
            "it has format {version}, and this release reads up to {}; upgrade it",
            MIGRATIONS.len()
        )),
        other => io::Error::other(other.to_string()),
    })
}
