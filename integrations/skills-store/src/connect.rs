//! From a path or URL to connections.

use std::fs::OpenOptions;
use std::io;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions};
use tokio::time::{sleep, timeout};

/// For anything that is asked of the database, the wait for a connection included.
const PATIENCE: Duration = Duration::from_secs(10);
/// The pool tries a refused connection again for this long.
const POOL_PATIENCE: Duration = Duration::from_secs(3);
const POOL_SIZE: u32 = 8;
const ATTEMPTS_TO_OPEN: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Engine {
    Sqlite,
    Postgres,
}

pub(crate) struct Target {
    pub engine: Engine,
    options: AnyConnectOptions,
    /// Without a password.
    name: String,
}

pub(crate) async fn in_time<T>(asked: impl Future<Output = sqlx::Result<T>>) -> io::Result<T> {
    let late =
        |_| io::Error::new(io::ErrorKind::TimedOut, format!("the database did not answer in {PATIENCE:?}"));
    timeout(PATIENCE, asked).await.map_err(late)?.map_err(|error| io::Error::other(error.to_string()))
}

impl Target {
    pub fn new(location: &Path) -> io::Result<Self> {
        sqlx::any::install_default_drivers();
        let text = location.to_str().ok_or_else(|| io::Error::other("the database's path is not Unicode"))?;
        let parse = |url: &str| {
            let options =
                url.trim().parse::<AnyConnectOptions>().map(ConnectOptions::disable_statement_logging);
            options.map_err(|error| io::Error::other(format!("the database's URL is invalid: {error}")))
        };
        match text.split_once("://").map(|(scheme, _)| scheme.trim().to_lowercase()).as_deref() {
            Some("postgres" | "postgresql") => {
                let options = parse(text)?;
                let url = &options.database_url;
                let name =
                    format!("the PostgreSQL database {}{}", url.host_str().unwrap_or_default(), url.path());
                Ok(Self { engine: Engine::Postgres, options, name })
            }
            Some(other) => Err(io::Error::other(format!(
                "a database is a postgres:// URL or the path of a SQLite file, and this starts with {other}://"
            ))),
            None => {
                // Absolute, so that SQLite gives no meaning to `:memory:` or `file:`.
                let path = std::path::absolute(location)?;
                let url =
                    format!("sqlite:{}", utf8_percent_encode(&path.to_string_lossy(), NON_ALPHANUMERIC));
                Ok(Self { engine: Engine::Sqlite, options: parse(&url)?, name: text.into() })
            }
        }
    }

    pub fn named<T>(&self, opened: io::Result<T>) -> io::Result<T> {
        opened.map_err(|error| io::Error::new(error.kind(), format!("cannot open {}: {error}", self.name)))
    }

    /// Unlike the pool, this says why it fails.
    pub async fn plain_connection(&self) -> sqlx::Result<AnyConnection> {
        self.options.connect().await
    }

    /// The connection that writes. A commit is on the disk before it is acknowledged.
    pub async fn connection(&self) -> sqlx::Result<AnyConnection> {
        let mut connection = self.plain_connection().await?;
        if self.engine == Engine::Sqlite {
            let pragmas =
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864";
            sqlx::raw_sql(pragmas).execute(&mut connection).await?;
        }
        Ok(connection)
    }

    /// SQLite does not wait for another process that is setting the same new file up.
    pub async fn first_connection(&self) -> io::Result<AnyConnection> {
        for _ in 1..ATTEMPTS_TO_OPEN {
            match in_time(self.connection()).await {
                Err(error) if error.to_string().contains("locked") => sleep(Duration::from_millis(50)).await,
                settled => return settled,
            }
        }
        in_time(self.connection()).await
    }

    pub fn pool(&self) -> AnyPool {
        let pool = AnyPoolOptions::new().max_connections(POOL_SIZE).acquire_timeout(POOL_PATIENCE);
        pool.test_before_acquire(self.engine == Engine::Postgres).connect_lazy_with(self.options.clone())
    }
}

pub(crate) fn create_private(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Only a new file, since closing one that is in use would drop this process's locks on it.
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            Err(io::Error::new(error.kind(), format!("cannot create {}: {error}", path.display())))
        }
        _ => Ok(()),
    }
}
