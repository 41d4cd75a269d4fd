//! Where records are read from: a log, or a database.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::task::spawn_blocking;

use super::parse::{Row, id_of, trimmed};

const CHUNK_BYTES: u64 = 1 << 20;
/// A record may hold arguments of 4 MiB, with every byte escaped.
const MAX_LINE_BYTES: u64 = 32 << 20;
const SQLITE: &[u8; 16] = b"SQLite format 3\0";

/// A JSON Lines log; or with the feature `store`, a SQLite file or a `postgres://` URL.
#[derive(Clone)]
pub struct Source(PathBuf);

/// Whole lines.
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    /// Where they start in a log.
    pub offset: u64,
    /// Whether they are briefs, as a database gives them, and not whole records.
    pub has_briefs: bool,
}

pub(super) enum Reader {
    Log(PathBuf),
    #[cfg(feature = "store")]
    Database(skills_store::Records),
}

impl Source {
    /// Nothing is read yet, and nothing is ever written.
    pub fn new(location: impl Into<PathBuf>) -> Self {
        Self(location.into())
    }

    fn is_url(&self) -> bool {
        self.0.to_string_lossy().contains("://")
    }

    /// Without a URL, which may hold a password.
    pub(super) fn named(&self, cause: &impl std::fmt::Display) -> io::Error {
        let name = if self.is_url() { "the database".into() } else { self.0.to_string_lossy() };
        io::Error::other(format!("cannot read {name}: {cause}"))
    }

    pub(super) async fn open(&self) -> io::Result<Reader> {
        let path = self.0.clone();
        if !self.is_url()
            && !spawn_blocking(move || is_sqlite(&path)).await?.map_err(|error| self.named(&error))?
        {
            return Ok(Reader::Log(self.0.clone()));
        }
        #[cfg(feature = "store")]
        return skills_store::Records::open(&self.0).await.map(Reader::Database);
        #[cfg(not(feature = "store"))]
        Err(self.named(
            &"it is a database, which needs skills-inspector's feature `store`, or skills-cli's `hub`",
        ))
    }

    #[allow(unused_variables, reason = "only a database can leave older records out")]
    pub(super) async fn chunks(
        &self,
        since: Option<SystemTime>,
    ) -> io::Result<BoxStream<'static, io::Result<Chunk>>> {
        Ok(match self.open().await? {
            Reader::Log(path) => {
                let (sender, mut chunks) = tokio::sync::mpsc::channel(2);
                spawn_blocking(move || {
                    if let Err(error) = read_log(&path, |chunk| sender.blocking_send(Ok(chunk)).is_ok()) {
                        drop(sender.blocking_send(Err(error)));
                    }
                });
                stream::poll_fn(move |cx| chunks.poll_recv(cx)).boxed()
            }
            #[cfg(feature = "store")]
            Reader::Database(records) => {
                let chunk = |text: String| Chunk { bytes: text.into(), offset: 0, has_briefs: true };
                records
                    .briefs_since(since.unwrap_or(SystemTime::UNIX_EPOCH))
                    .map(move |text| text.map(chunk))
                    .boxed()
            }
        })
    }
}

/// A pipe is a log, and must not lose its first bytes here.
fn is_sqlite(path: &Path) -> io::Result<bool> {
    if !path.metadata()?.is_file() {
        return Ok(false);
    }
    let mut head = Vec::new();
    // SQLite's locks are on the file, and closing any descriptor of it would drop this process's.
    if path.with_file_name([path.file_name().unwrap_or_default(), "-shm".as_ref()].join("".as_ref())).exists()
    {
        return Ok(true);
    }
    File::open(path)?.take(SQLITE.len() as u64).read_to_end(&mut head)?;
    Ok(head == SQLITE)
}

fn read_log(path: &Path, mut send: impl FnMut(Chunk) -> bool) -> io::Result<()> {
    let (mut file, mut offset) = (BufReader::new(File::open(path)?), 0);
    loop {
        let mut bytes = Vec::with_capacity(usize::try_from(CHUNK_BYTES).unwrap_or_default() + 4096);
        (&mut file).take(CHUNK_BYTES).read_to_end(&mut bytes)?;
        if (&mut file).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? as u64 == MAX_LINE_BYTES {
            return Err(io::Error::other("it has a line of over 32 MiB, which is no record"));
        }
        let length = bytes.len() as u64;
        if length == 0 || !send(Chunk { bytes, offset, has_briefs: false }) {
            return Ok(());
        }
        offset += length;
    }
}

impl Reader {
    /// `None` if it is gone, as after a log's rotation.
    pub async fn record(&self, row: &Row) -> io::Result<Option<String>> {
        let lines = match self {
            Self::Log(path) => {
                let (path, offset) = (path.clone(), row.offset);
                let line = move || {
                    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
                    file.seek(SeekFrom::Start(offset))?;
                    file.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map(|_| line)
                };
                spawn_blocking(line).await??
            }
            #[cfg(feature = "store")]
            Self::Database(records) => records
                .at(SystemTime::UNIX_EPOCH + std::time::Duration::from_micros(row.time.unsigned_abs()))
                .await?
                .into(),
        };
        let own = lines.split(|byte| *byte == b'\n').map(trimmed).find(|line| id_of(line) == Some(row.id));
        Ok(own.map(|line| String::from_utf8_lossy(line).into()))
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}
