//! A dispatcher's audit records, tasks, result pages and rate limits in SQLite or PostgreSQL.
//!
//! A call with effects is recorded before it runs, and refused if it cannot be. After a crash, an
//! idempotent task is resumed and any other is reported as interrupted. Processes that share a
//! database answer for each other.
//!
//! ```no_run
//! use skills_runtime::{Dispatcher, Registry};
//! use skills_store::Database;
//!
//! # async fn start() -> Result<(), Box<dyn std::error::Error>> {
//! let database = Database::open("skills.db").await?;
//! let dispatcher = database.attach(Dispatcher::builder(Registry::linked()?)).build()?;
//! # Ok(())
//! # }
//! ```

mod connect;
mod reading;
mod records;
mod retention;
mod schema;
mod statement;
mod store;
mod writer;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use skills_runtime::DispatcherBuilder;
use sqlx::AnyPool;

use connect::{Engine, Target};
pub use reading::Records;
use writer::Writer;

/// An open database. Clones share it.
#[derive(Clone)]
pub struct Database(Arc<Inner>);

struct Inner {
    engine: Engine,
    pool: AnyPool,
    writer: Writer,
    settings: Settings,
}

/// How a [`Database`] is used. By default nothing is ever deleted.
///
/// ```no_run
/// # async fn start() -> std::io::Result<()> {
/// use std::time::Duration;
///
/// let settings = skills_store::Settings { keep_pages: Some(Duration::from_secs(3600)), ..Default::default() };
/// let database = settings.open("postgres://skills@db.example.com/skills").await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// For how long audit records are kept.
    pub keep_records: Option<Duration>,
    /// For how long tasks are kept once they have ended.
    pub keep_tasks: Option<Duration>,
    /// For how long the rest of a long result is kept.
    pub keep_pages: Option<Duration>,
    /// After so long without a sign of life, a process's tasks are taken over: 15 seconds by default.
    /// Every process on one database should have the same.
    pub lease: Duration,
    /// Whether this process takes those tasks over, as by default.
    pub takes_over: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            keep_records: None,
            keep_tasks: None,
            keep_pages: None,
            lease: Duration::from_secs(15),
            takes_over: true,
        }
    }
}

impl Settings {
    /// Like [`Database::open`], with these settings.
    pub async fn open(self, location: impl AsRef<std::path::Path>) -> io::Result<Database> {
        if self.lease < Duration::from_millis(100) {
            return Err(io::Error::other("a lease must be at least 100 ms"));
        }
        let target = Target::new(location.as_ref())?;
        if target.engine == Engine::Sqlite {
            connect::create_private(location.as_ref())?;
        }
        let mut connection = target.named(target.first_connection().await)?;
        target.named(schema::migrate(&mut connection, target.engine).await)?;
        let (engine, pool) = (target.engine, target.pool());
        let database = Database(Arc::new(Inner {
            engine,
            pool,
            writer: Writer::new(target, connection),
            settings: self,
        }));
        tokio::spawn(retention::sweep_regularly(Arc::downgrade(&database.0)));
        Ok(database)
    }
}

impl Database {
    /// Opens a `postgres://` URL, or else a SQLite file, and brings its tables up to date. A missing
    /// file is made, readable by its owner alone.
    ///
    /// # Errors
    /// When it is out of reach, or was written by a later release.
    pub async fn open(location: impl AsRef<std::path::Path>) -> io::Result<Self> {
        Settings::default().open(location).await
    }

    /// Makes it the dispatcher's store and one of its audit sinks.
    pub fn attach(&self, builder: DispatcherBuilder) -> DispatcherBuilder {
        builder.store(self.clone()).audit(self.clone())
    }
}

impl std::fmt::Debug for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Database").field("engine", &self.0.engine).finish_non_exhaustive()
    }
}
