//! A model for tests.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use skills_runtime::{Provider, Reply};

use crate::{Error, Model, Request};

/// Gives the replies that it was told to, in order, and then an error. It speaks OpenAI's Chat format.
#[derive(Debug, Default)]
#[must_use]
pub struct ScriptedModel(Mutex<Script>);

#[derive(Debug, Default)]
struct Script {
    replies: VecDeque<Value>,
    requests: Vec<Value>,
}

impl ScriptedModel {
    /// With no replies yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Then it answers with this text.
    pub fn say(self, text: &str) -> Self {
        self.then(&json!({ "role": "assistant", "content": text }), "stop")
    }

    /// Then it makes one call, with arguments as text.
    pub fn call(self, skill: &str, arguments: &str) -> Self {
        self.calls([(skill, arguments)])
    }

    /// Then it makes several calls in one reply.
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let message = self.calling(calls);
        self.then(&message, "tool_calls")
    }

    /// Then it runs out of tokens while it writes this call.
    pub fn cut_off(self, skill: &str, arguments: &str) -> Self {
        let message = self.calling([(skill, arguments)]);
        self.then(&message, "length")
    }

    /// What it has been asked, each as an object with `system`, `messages` and `tools`.
    pub fn requests(&self) -> Vec<Value> {
        self.script().requests.clone()
    }

    fn calling<'a>(&self, calls: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
        let reply = self.script().replies.len();
        let call = |(at, (name, arguments))| json!({ "id": format!("call_{reply}_{at}"), "type": "function", "function": { "name": name, "arguments": arguments } });
        json!({ "role": "assistant", "content": null, "tool_calls": calls.into_iter().enumerate().map(call).collect::<Vec<_>>() })
    }

    fn then(self, message: &Value, reason: &str) -> Self {
        self.script()
            .replies
            .push_back(json!({ "choices": [{ "message": message, "finish_reason": reason }] }));
        self
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Model for ScriptedModel {
    fn provider(&self) -> Provider {
        Provider::OpenAi
    }

    async fn complete(&self, request: Request<'_>) -> Result<Reply, Error> {
        let mut script = self.script();
        script
            .requests
            .push(json!({ "system": request.system, "messages": request.messages, "tools": request.tools }));
        let body = script
            .replies
            .pop_front()
            .ok_or_else(|| Error::model("the scripted model has no more replies"))?;
        Reply::from_value(Provider::OpenAi, &body).map_err(|error| Error::model(error.to_string()))
    }
}
