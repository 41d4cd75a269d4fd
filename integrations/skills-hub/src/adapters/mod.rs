//! Skills that need no compiling: an HTTP endpoint, and a command.

mod command;
mod endpoint;
mod request;
mod words;

use serde_json::value::RawValue;
use skills_runtime::__private::CAUTION;
use skills_runtime::{Answer, Error, ErrorClass};

pub(crate) use command::{Command, CommandEntry, INHERITED, Program};
pub(crate) use endpoint::Endpoint;
pub(crate) use request::EndpointEntry;

const MAX_OUTPUT: usize = 4 << 20;
/// Of an error's body or a command's standard error.
const MAX_COMPLAINT: usize = 2000;

#[derive(Clone, Copy)]
pub(crate) struct Manner {
    pub is_read_only: bool,
    /// Whether the model may read what the endpoint or command said of a failure.
    pub shows_errors: bool,
}

impl Manner {
    /// For a failure that may have come halfway.
    fn failure(self, what: &str, complaint: &str) -> Error {
        let told = format!("{what}: {}", complaint.trim());
        if !self.shows_errors {
            return Error::unsettled(told);
        }
        let caution = if self.is_read_only { "" } else { CAUTION };
        Error::relayed(ErrorClass::Business, format!("The tool failed.{caution} The cause is that {told}"))
    }
}

/// The note comes first, since a model may never read the end.
fn too_long(head: &str) -> Answer {
    format!(
        "[The output is longer than {} MiB. Only that much follows, and the rest is lost.]\n{head}",
        MAX_OUTPUT >> 20
    )
    .into()
}

/// Cut between words, since half a secret would not be hidden.
fn opening(text: &str) -> &str {
    match text.char_indices().nth(MAX_COMPLAINT) {
        Some((end, _)) => text[..end].trim_end_matches(|c: char| !c.is_whitespace() && c != '"'),
        None => text,
    }
    .trim()
}

fn json(text: &str) -> serde_json::Result<Answer> {
    serde_json::from_str::<&RawValue>(text.trim_start_matches('\u{FEFF}')).map(Into::into)
}
