//! Writing messages on a thread of its own. What piles up during one write goes out in the next.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use rmcp::model::ServerJsonRpcMessage;
use skills_runtime::Cancellation;
use tokio::sync::Notify;

use super::streams::write_without_waiting;
use crate::gap::Gap;

/// Some clients write all their requests before they read. Past this, no more are taken until they do.
const MAX_UNREAD: usize = 64 << 20;
const KEPT_CAPACITY: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Output {
    queue: Mutex<Queue>,
    filled: Condvar,
    emptied: Notify,
    /// Everything is written, or the client has gone.
    pub ended: Cancellation,
}

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    is_closed: bool,
    is_writing: bool,
    direct: Option<File>,
}

impl Output {
    pub fn spawn(mut stream: Box<dyn Write + Send>, direct: Option<File>) -> io::Result<Arc<Self>> {
        let output = Arc::new(Self::default());
        output.queue.lock().direct = direct;
        let shared = Arc::clone(&output);
        std::thread::Builder::new().name("mcp-output".into()).spawn(move || {
            if let Err(cause) = shared.pump(&mut stream) {
                tracing::warn!(%cause, "the client no longer reads");
            }
            drop((stream, shared.queue.lock().direct.take()));
            shared.ended.cancel();
        })?;
        Ok(output)
    }

    fn pump(&self, stream: &mut dyn Write) -> io::Result<()> {
        let mut bytes = Vec::new();
        loop {
            let mut queue = self.queue.lock();
            queue.is_writing = false;
            self.filled.wait_while(&mut queue, |queue| queue.bytes.is_empty() && !queue.is_closed);
            queue.is_writing = true;
            std::mem::swap(&mut bytes, &mut queue.bytes);
            drop(queue);
            if bytes.is_empty() {
                return Ok(());
            }
            self.emptied.notify_one();
            stream.write_all(&bytes)?;
            stream.flush()?;
            bytes.clear();
            bytes.shrink_to(KEPT_CAPACITY);
        }
    }

    /// A message that no other is about to follow skips the thread if it can: waking it takes longer than a call.
    pub fn push(&self, message: &ServerJsonRpcMessage, gap: Option<&Gap>, is_last: bool) -> io::Result<()> {
        let Queue { bytes, is_writing, direct, .. } = &mut *self.queue.lock();
        let start = bytes.len();
        serde_json::to_writer(&mut *bytes, message).inspect_err(|_| bytes.truncate(start))?;
        if let Some(gap) = gap {
            gap.fill(bytes, start);
        }
        bytes.push(b'\n');
        if let Some(direct) = direct.as_ref().filter(|_| is_last && start == 0 && !*is_writing) {
            bytes.drain(..write_without_waiting(direct, bytes));
        }
        if !bytes.is_empty() {
            self.filled.notify_one();
        }
        Ok(())
    }

    pub async fn room(&self) {
        while self.queue.lock().bytes.len() > MAX_UNREAD {
            self.emptied.notified().await;
        }
    }

    pub fn close(&self) {
        self.queue.lock().is_closed = true;
        self.filled.notify_one();
    }
}
