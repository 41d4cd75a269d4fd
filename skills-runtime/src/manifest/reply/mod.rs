//! A model's reply: the calls in it, and the messages that answer them.

mod read;
mod write;

use std::fmt;

use serde_json::Value;

use crate::{Arguments, Outcome, Provider};

/// One call that a model asked for.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// What its result must be sent back under. Gemini may give none.
    pub id: Option<String>,
    /// The skill's name.
    pub name: String,
    /// A string is the model's own text; anything else was parsed by the provider.
    pub arguments: Value,
}

impl ToolCall {
    /// A call that came from somewhere else than a [`Reply`].
    pub fn new(name: impl Into<String>, arguments: impl Into<Value>) -> Self {
        Self { id: None, name: name.into(), arguments: arguments.into() }
    }

    /// The arguments as JSON, with their syntax repaired, if they can be read at all.
    pub fn parsed_arguments(&self) -> Option<Value> {
        Arguments::from(self).to_value()
    }
}

/// Without the arguments, which may hold secrets.
impl fmt::Debug for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolCall").field("id", &self.id).field("name", &self.name).finish_non_exhaustive()
    }
}

impl<'a> From<&'a ToolCall> for Arguments<'a> {
    fn from(call: &'a ToolCall) -> Self {
        call.arguments.as_str().map_or_else(|| (&call.arguments).into(), Into::into)
    }
}

/// A provider's whole, unstreamed reply. [`Dispatcher::answer`](crate::Dispatcher::answer) runs its calls.
///
/// ```
/// use skills_runtime::{Provider, Reply};
///
/// let body = r#"{"stop_reason": "max_tokens", "content": [{"type": "tool_use", "id": "t1", "name": "purge", "input": {}}]}"#;
/// let reply = Reply::parse(Provider::Anthropic, body)?;
/// assert_eq!((reply.calls().len(), reply.cut_off()), (1, Some("max_tokens")));
/// # Ok::<(), skills_runtime::ReplyError>(())
/// ```
#[derive(Clone)]
pub struct Reply {
    provider: Provider,
    /// The model's turn as it came, with its reasoning and signatures.
    turn: Vec<Value>,
    calls: Vec<ToolCall>,
    text: String,
    cut_off: Option<String>,
    is_paused: bool,
}

impl Reply {
    /// Reads the body of an HTTP response.
    pub fn parse(provider: Provider, body: impl AsRef<[u8]>) -> Result<Self, ReplyError> {
        let body = serde_json::from_slice(body.as_ref())
            .map_err(|error| ReplyError(format!("the reply is not JSON: {error}")))?;
        Self::from_value(provider, &body)
    }

    /// Reads a body that is already parsed.
    pub fn from_value(provider: Provider, body: &Value) -> Result<Self, ReplyError> {
        read::read(provider, body)
    }

    /// The calls, in order. With none, the model has answered.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// What the model said, without its reasoning.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The provider's reason, if the model did not finish. Such a reply's calls must not be run.
    pub fn cut_off(&self) -> Option<&str> {
        self.cut_off.as_deref()
    }

    /// Whether the model goes on if the conversation is sent again, with this reply at its end.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// What to append to the conversation: the model's turn, then a result for each call.
    ///
    /// # Panics
    /// Unless there is one outcome for each call.
    pub fn messages(&self, outcomes: &[Outcome]) -> Vec<Value> {
        self.written(outcomes, false)
    }

    /// The same messages for later turns, with a note in place of each ephemeral result.
    ///
    /// # Panics
    /// Unless there is one outcome for each call.
    pub fn messages_for_later(&self, outcomes: &[Outcome]) -> Vec<Value> {
        self.written(outcomes, true)
    }

    fn written(&self, outcomes: &[Outcome], is_later: bool) -> Vec<Value> {
        assert_eq!(outcomes.len(), self.calls.len(), "each call needs its outcome");
        let mut messages = self.turn.clone();
        if !messages.is_empty() && !outcomes.is_empty() {
            messages.extend(write::results(self.provider, self.calls.iter().zip(outcomes), is_later));
        }
        messages
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Reply")
            .field("calls", &self.calls)
            .field("text", &self.text)
            .field("cut_off", &self.cut_off))
        .finish_non_exhaustive()
    }
}

/// A body that is no reply: the provider's own error, or something else altogether.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplyError(String);

impl fmt::Display for ReplyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ReplyError {}
