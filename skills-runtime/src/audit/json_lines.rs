//! Records as lines of JSON.

use std::collections::HashSet;
use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use parking_lot::Mutex;

use super::{AuditSink, Record};

/// Writes each record as one line of JSON, in the calling task, before the call returns.
pub struct JsonLines(Mutex<Log>);

struct Log {
    writer: Box<dyn Write + Send>,
    /// What the writer has not taken yet, so that a failed write goes on where it stopped.
    unwritten: Vec<u8>,
    /// The records that are in there or written, and will be asked for again.
    failed: HashSet<String>,
}

impl Log {
    fn drain(&mut self) -> io::Result<()> {
        while !self.unwritten.is_empty() {
            match self.writer.write(&self.unwritten)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                taken => drop(self.unwritten.drain(..taken)),
            }
        }
        self.writer.flush()
    }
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
        let mut log = Self::new(file);
        // A crash may have torn the last line, and the next must not be joined to it.
        log.0.get_mut().unwritten.extend((last != *b"\n").then_some(b'\n'));
        Ok(log)
    }

    /// Writes to anything else, such as standard error.
    pub fn new(writer: impl Write + Send + 'static) -> Self {
        Self(Mutex::new(Log { writer: Box::new(writer), unwritten: Vec::new(), failed: HashSet::new() }))
    }
}

impl AuditSink for JsonLines {
    async fn write(&self, record: &Record) -> io::Result<()> {
        let mut line = Vec::with_capacity(1024);
        serde_json::to_writer(&mut line, record)?;
        line.push(b'\n');
        let log = &mut *self.0.lock();
        if !log.failed.remove(&record.id) {
            log.unwritten.append(&mut line);
        }
        log.drain().inspect_err(|_| _ = log.failed.insert(record.id.clone()))
    }
}

impl std::fmt::Debug for JsonLines {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("JsonLines").finish_non_exhaustive()
    }
}
