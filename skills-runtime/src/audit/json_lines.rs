//! Records as lines of JSON.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use parking_lot::Mutex;

use super::{AuditSink, Record};

/// Writes each record as one line of JSON, in the calling task, before the call returns.
pub struct JsonLines(Mutex<Log>);

struct Log {
    writer: Box<dyn Write + Send>,
    /// The last line may lack its end, and the next must not be joined to it.
    is_torn: bool,
}

impl JsonLines {
    /// Appends to a file. On Unix, a new one is readable by its owner alone.
    pub fn append(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let path = path.as_ref();
        let mut file = (options.read(true).append(true).create(true).open(path)).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot open {}: {error}", path.display()))
        })?;
        let mut last = *b"\n";
        if file.metadata()?.len() > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        Ok(Self(Mutex::new(Log { writer: Box::new(file), is_torn: last != *b"\n" })))
    }

    /// Writes to anything else, such as standard error.
    pub fn new(writer: impl Write + Send + 'static) -> Self {
        Self(Mutex::new(Log { writer: Box::new(writer), is_torn: false }))
    }
}

impl AuditSink for JsonLines {
    async fn write(&self, record: &Record) -> io::Result<()> {
        let mut line = Vec::with_capacity(1024);
        line.push(b'\n');
        serde_json::to_writer(&mut line, record)?;
        line.push(b'\n');
        let log = &mut *self.0.lock();
        let start = usize::from(!std::mem::replace(&mut log.is_torn, true));
        log.writer.write_all(&line[start..])?;
        log.is_torn = false;
        log.writer.flush()
    }
}

impl std::fmt::Debug for JsonLines {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("JsonLines").finish_non_exhaustive()
    }
}
