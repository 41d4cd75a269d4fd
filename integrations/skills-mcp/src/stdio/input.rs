//! Reading messages, one to a line, on a thread of its own.

use std::io::{self, BufRead, BufReader, Read};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::mpsc;

use crate::envelope::Envelope;

const MAX_LINE: usize = 16 << 20;
const BUFFER: usize = 64 << 10;
/// Each batch is what one read brought.
const MAX_QUEUED_BATCHES: usize = 2;

/// A message, or the error that its line gets.
pub(super) type Line = Result<ClientJsonRpcMessage, (ErrorData, Option<RequestId>)>;

pub(super) fn spawn(input: Box<dyn Read + Send>) -> io::Result<mpsc::Receiver<Vec<Line>>> {
    let (sender, batches) = mpsc::channel(MAX_QUEUED_BATCHES);
    std::thread::Builder::new().name("mcp-input".into()).spawn(move || {
        if let Err(cause) = read(&mut BufReader::with_capacity(BUFFER, input), &sender) {
            tracing::error!(%cause, "the client's messages could not be read");
        }
    })?;
    Ok(batches)
}

fn read(input: &mut BufReader<impl Read>, sender: &mpsc::Sender<Vec<Line>>) -> io::Result<()> {
    let (mut line, mut batch) = (Vec::new(), Vec::new());
    while input.take(MAX_LINE as u64).read_until(b'\n', &mut line)? > 0 {
        if line.len() == MAX_LINE && !line.ends_with(b"\n") {
            batch.push(Err(too_long(&line, input)?));
        } else {
            batch.extend(parse(&line));
        }
        line.clear();
        line.shrink_to(BUFFER);
        if !input.buffer().contains(&b'\n') && sender.blocking_send(std::mem::take(&mut batch)).is_err() {
            break;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Outline {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
}

/// `None` for a blank line, and for a notification that cannot be read, which must get no answer.
fn parse(line: &[u8]) -> Option<Line> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return None;
    }
    if let Some(call) = Envelope::read(line) {
        return Some(Ok(call.into_message()));
    }
    let error = match serde_json::from_slice(line) {
        Ok(message) => return Some(Ok(message)),
        Err(error) => error,
    };
    let invalid = |words: &'static str, id| Some(Err((ErrorData::invalid_request(words, None), id)));
    match serde_json::from_slice::<Outline>(line) {
        _ if line.starts_with(b"[") => invalid("batches are not taken; send one message on each line", None),
        Ok(Outline { id: None, method: Some(_) }) => None,
        Ok(Outline { id, method }) => invalid("this is no JSON-RPC 2.0 message of MCP", method.and(id)),
        Err(_) if error.is_data() => invalid("this is no JSON-RPC 2.0 message of MCP", None),
        Err(_) => Some(Err((ErrorData::parse_error(format!("this is not JSON: {error}"), None), None))),
    }
}

/// Skips the rest of the line, and finds its id on the way, so that the client does not wait in vain.
fn too_long(start: &[u8], input: &mut impl BufRead) -> io::Result<(ErrorData, Option<RequestId>)> {
    let mut rest = RestOfLine { input, has_ended: false };
    let outline = serde_json::from_reader::<_, Outline>(BufReader::new(start.chain(&mut rest)));
    io::copy(&mut rest, &mut io::sink())?;
    let error = ErrorData::invalid_request(
        format!("the message is longer than the limit of {} MiB", MAX_LINE >> 20),
        None,
    );
    Ok((error, outline.ok().and_then(|outline| outline.method.and(outline.id))))
}

struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, mut into: &mut [u8]) -> io::Result<usize> {
        let mut piece = Vec::new();
        if !self.has_ended {
            self.input.take(into.len() as u64).read_until(b'\n', &mut piece)?;
            self.has_ended = piece.ends_with(b"\n");
        }
        io::Write::write(&mut into, &piece)
    }
}
