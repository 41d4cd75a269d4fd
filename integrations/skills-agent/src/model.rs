//! What the loop needs of a model.

use std::fmt;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use skills_runtime::{Provider, Reply, Report};

use crate::{Event, RunOptions};

/// Something that answers a conversation in one provider's format.
pub trait Model: Send + Sync {
    /// The format of its messages, tools and replies.
    fn provider(&self) -> Provider;

    /// Whether its thinking is bound to all that came before, as Anthropic's can be. Then the tool
    /// list and the history never change, and further tools are Anthropic's deferred ones.
    fn binds_prefix(&self) -> bool {
        false
    }

    /// Its next reply, after any retries.
    fn complete(&self, request: Request<'_>) -> impl Future<Output = Result<Reply, Error>> + Send;
}

/// One question to a [`Model`], in its provider's format.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The system prompt.
    pub system: Option<&'a str>,
    /// The conversation so far.
    pub messages: &'a [Value],
    /// The JSON array of tools, if there are any.
    pub tools: Option<&'a RawValue>,
    pub(crate) options: Option<&'a RunOptions>,
}

impl<'a> Request<'a> {
    /// A question with no system prompt.
    pub fn new(messages: &'a [Value], tools: Option<&'a RawValue>) -> Self {
        Self { system: None, messages, tools, options: None }
    }

    /// A user's words as a message.
    pub fn user_message(provider: Provider, text: &str) -> Value {
        match provider {
            Provider::Gemini => json!({ "role": "user", "parts": [{ "text": text }] }),
            Provider::Bedrock => json!({ "role": "user", "content": [{ "text": text }] }),
            _ => json!({ "role": "user", "content": text }),
        }
    }

    /// Tells the user interface, such as of a retry.
    pub fn tell(&self, event: Event<'_>) {
        self.options.iter().for_each(|options| options.tell(event));
    }
}

/// Why a turn could not go on. The conversation is sound, and keeps every call that ran.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The provider refused, or could not be reached or understood.
    Model {
        /// The HTTP status, if there was one.
        status: Option<u16>,
        /// What went wrong, in the provider's words where it had some.
        message: String,
    },
    /// The provider would refuse the list of tools.
    Tools(Report),
}

impl Error {
    /// A failure of a model, with no status.
    pub fn model(message: impl Into<String>) -> Self {
        Self::Model { status: None, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model { status: Some(status), message } => {
                write!(f, "the model's provider answered {status}: {message}")
            }
            Self::Model { message, .. } => f.write_str(message),
            Self::Tools(report) => report.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<Report> for Error {
    fn from(report: Report) -> Self {
        Self::Tools(report)
    }
}
