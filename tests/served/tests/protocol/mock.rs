//! A provider on loopback, which answers as it is told to.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{HeaderMap, Response, Uri};
use serde_json::{Value, json};
use skills_runtime::Provider;

use crate::support::parse;

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub async fn answering(answer: impl FnMut(&Value) -> Response<Body> + Send + 'static) -> Self {
        let (seen, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(answer)));
        let noted = Arc::clone(&seen);
        let handle = move |uri: Uri, headers: HeaderMap, body: String| {
            let response = answer.lock().unwrap()(&parse(&body));
            noted.lock().unwrap().push(Seen { path: uri.path().into(), headers, body: parse(&body) });
            std::future::ready(response)
        };
        let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", socket.local_addr().unwrap());
        tokio::spawn(axum::serve(socket, axum::Router::new().fallback(handle)).into_future());
        Self { url, seen }
    }

    pub async fn new(responses: impl IntoIterator<Item = Response<Body>>) -> Self {
        let mut responses: VecDeque<_> = responses.into_iter().collect();
        Self::answering(move |_| {
            responses.pop_front().unwrap_or_else(|| status(400, &[], "no more responses"))
        })
        .await
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

pub fn status(status: u16, headers: &[(&str, &str)], body: impl ToString) -> Response<Body> {
    let response = headers
        .iter()
        .fold(Response::builder().status(status), |response, (name, value)| response.header(*name, *value));
    response.body(body.to_string().into()).unwrap()
}

pub fn says(provider: Provider, text: &str) -> Response<Body> {
    let body = match provider {
        Provider::OpenAiResponses => {
            json!({ "status": "completed", "output": [{ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] }] })
        }
        Provider::Anthropic => {
            json!({ "stop_reason": "end_turn", "content": [{ "type": "text", "text": text }] })
        }
        Provider::Gemini => {
            json!({ "candidates": [{ "finishReason": "STOP", "content": { "parts": [{ "text": text }] } }] })
        }
        _ => {
            json!({ "choices": [{ "finish_reason": "stop", "message": { "role": "assistant", "content": text } }] })
        }
    };
    status(200, &[], body)
}

/// Each has reasoning with the signature `SIGNED`, which must come back.
pub fn calls(provider: Provider, name: &str, arguments: Value, is_whole: bool) -> Response<Body> {
    let (text, reason) = (arguments.to_string(), |whole, cut| if is_whole { whole } else { cut });
    let text = &text[..text.len() - usize::from(!is_whole)];
    let body = match provider {
        Provider::OpenAiResponses => json!({
            "status": reason("completed", "incomplete"), "incomplete_details": { "reason": "max_output_tokens" },
            "output": [{ "type": "reasoning", "encrypted_content": "SIGNED" }, { "type": "function_call", "call_id": "c", "name": name, "arguments": text }],
        }),
        Provider::Anthropic => json!({
            "stop_reason": reason("tool_use", "max_tokens"),
            "content": [{ "type": "thinking", "thinking": "", "signature": "SIGNED" }, { "type": "tool_use", "id": "c", "name": name, "input": arguments }],
        }),
        Provider::Gemini => json!({ "candidates": [{
            "finishReason": reason("STOP", "MAX_TOKENS"),
            "content": { "parts": [{ "functionCall": { "name": name, "args": arguments }, "thoughtSignature": "SIGNED" }] },
        }] }),
        _ => json!({ "choices": [{
            "finish_reason": reason("tool_calls", "length"),
            "message": { "role": "assistant", "reasoning_content": "SIGNED", "tool_calls": [{ "id": "c", "function": { "name": name, "arguments": text } }] },
        }] }),
    };
    status(200, &[], body)
}
