//! What is kept from one turn to the next.

use serde_json::Value;
use skills_runtime::{Caller, Outcome, Reply, ToolCall};

use crate::offer::Offer;

/// One user's talk with an [`Agent`](crate::Agent). It is in the format of that agent's model.
pub struct Conversation {
    /// Who the skills are called as. It may be changed between turns, as when a scope is granted.
    pub caller: Caller,
    id: String,
    turns: u64,
    pub(crate) messages: Vec<Value>,
    /// Messages with ephemeral results, by their places, as they are to be from the next turn on.
    for_later: Vec<(usize, Value)>,
    pub(crate) offer: Offer,
}

impl Conversation {
    /// With nothing said yet. It gets a random id unless the caller has one.
    pub fn new(caller: Caller) -> Self {
        let id = caller.conversation_id().map_or_else(|| format!("{:016x}", fastrand::u64(..)), Into::into);
        Self { caller, id, turns: 0, messages: Vec::new(), for_later: Vec::new(), offer: Offer::default() }
    }

    /// Everything so far, as the model is sent it.
    pub fn transcript(&self) -> &[Value] {
        &self.messages
    }

    /// Gives the caller for the new turn.
    pub(crate) fn begin_turn(&mut self) -> Caller {
        for (at, message) in self.for_later.drain(..) {
            self.messages[at] = message;
        }
        self.turns += 1;
        self.caller.clone().conversation(&self.id).turn(self.turns)
    }

    /// Appends a reply and its results together, so that no call is ever left without one.
    /// An empty reply is left out, since providers refuse to be sent it.
    pub(crate) fn append(&mut self, reply: &Reply, outcomes: &[Outcome]) {
        if outcomes.is_empty() && reply.text().trim().is_empty() && !reply.is_paused() {
            return;
        }
        let sendable = |mut messages: Vec<Value>| {
            messages.iter_mut().for_each(mend_calls);
            messages
        };
        let mut messages = sendable(reply.messages(outcomes));
        if self.offer.is_fixed() {
            self.offer.refer(&mut messages, outcomes);
        } else if outcomes.iter().any(Outcome::is_ephemeral) {
            let later = sendable(reply.messages_for_later(outcomes))
                .into_iter()
                .enumerate()
                .filter(|(at, later)| *later != messages[*at]);
            self.for_later.extend(later.map(|(at, later)| (self.messages.len() + at, later)));
        }
        self.messages.extend(messages);
    }
}

/// Some servers refuse a history with an empty list of calls, or with arguments that are not JSON.
fn mend_calls(message: &mut Value) {
    let mend = |arguments: Option<&mut Value>| {
        let Some(Value::String(text)) = arguments else { return };
        if serde_json::from_str::<Value>(text).is_err() {
            *text = ToolCall::new("", text.as_str())
                .parsed_arguments()
                .map_or("{}".into(), |parsed| parsed.to_string());
        }
    };
    if let Some(fields) = message.as_object_mut() {
        fields.retain(|key, calls| key != "tool_calls" || calls.get(0).is_some());
    }
    mend(message.get_mut("arguments"));
    let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
    calls.for_each(|call| mend(call.pointer_mut("/function/arguments")));
}

/// Without the messages, which may hold secrets.
impl std::fmt::Debug for Conversation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conversation")
            .field("id", &self.id)
            .field("turns", &self.turns)
            .finish_non_exhaustive()
    }
}
