//! A `tools/call` request, read without parsing its arguments.
//!
//! rmcp would build a `Value` of them several times over, and lose a repeated key on the way. The
//! dispatcher reads the client's own text instead.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, InputResponses,
    JsonRpcVersion2_0, RequestId, RequestMetaObject,
};
use serde::Deserialize;
use serde_json::value::RawValue;

pub(crate) const CALL: &str = "tools/call";

/// For what [`Envelope::read`] refuses. Even that may be a call to rmcp, such as one with a key twice.
pub(crate) fn method(message: &[u8]) -> Option<Cow<'static, str>> {
    let message: serde_json::Value = serde_json::from_slice(message).ok()?;
    Some(message["method"].as_str()?.to_owned().into())
}

/// The arguments as they were sent, in a request's extensions.
#[derive(Clone)]
pub(crate) struct Sent(pub Arc<str>);

#[derive(Deserialize)]
pub(crate) struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: RequestId,
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params<'a> {
    name: String,
    #[serde(borrow, default, deserialize_with = "even_null")]
    arguments: Option<&'a RawValue>,
    #[serde(rename = "_meta")]
    meta: Option<RequestMetaObject>,
    input_responses: Option<InputResponses>,
    request_state: Option<String>,
}

fn even_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl<'a> Envelope<'a> {
    /// `None` for anything but a well-formed call, which is then rmcp's to judge.
    pub fn read(message: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(message).ok().filter(|envelope: &Self| envelope.method == CALL)
    }

    pub fn name(&self) -> &str {
        &self.params.name
    }

    pub fn sent(&self) -> Option<Sent> {
        self.params.arguments.map(|arguments| Sent(arguments.get().into()))
    }

    /// The message that this was read from, with `{}` for its arguments.
    pub fn emptied(&self, message: &[u8]) -> Option<Vec<u8>> {
        let arguments = self.params.arguments?.get();
        let start = arguments.as_ptr().addr() - message.as_ptr().addr();
        Some([&message[..start], b"{}", &message[start + arguments.len()..]].concat())
    }

    pub fn into_message(self) -> ClientJsonRpcMessage {
        let (sent, Params { name, meta, input_responses, request_state, .. }) = (self.sent(), self.params);
        let mut params = CallToolRequestParams::new(name);
        (params.input_responses, params.request_state) = (input_responses, request_state);
        let mut request = CallToolRequest::new(params);
        if let Some(meta) = meta {
            request.extensions.insert(meta);
        }
        if let Some(sent) = sent {
            request.extensions.insert(sent);
        }
        ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(request), self.id)
    }
}
