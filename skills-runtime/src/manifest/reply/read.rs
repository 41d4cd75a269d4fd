//! Where each provider puts its calls, its text and its reason for stopping.

use serde_json::Value;

use super::{Reply, ReplyError, ToolCall};
use crate::Provider;

/// JSON pointers, and the stop reasons after which a reply is whole. Providers add reasons often,
/// so any other counts as cut off.
struct Layout {
    /// In the body: the list that holds the calls.
    blocks: &'static str,
    stop: &'static str,
    finished: &'static [&'static str],
    /// In a block: its `type` if it is a call, the call's place in it, and then that call's fields.
    call: (Option<&'static str>, &'static str),
    id: &'static str,
    name: &'static str,
    arguments: &'static str,
}

fn layout(provider: Provider) -> Option<Layout> {
    let anthropic = Layout {
        blocks: "/content",
        stop: "/stop_reason",
        finished: &["tool_use", "end_turn", "stop_sequence", "pause_turn"],
        call: (Some("tool_use"), ""),
        id: "/id",
        name: "/name",
        arguments: "/input",
    };
    Some(match provider {
        Provider::OpenAi => Layout {
            blocks: "/choices/0/message/tool_calls",
            stop: "/choices/0/finish_reason",
            finished: &["tool_calls", "stop"],
            call: (None, ""),
            name: "/function/name",
            arguments: "/function/arguments",
            ..anthropic
        },
        Provider::OpenAiResponses => Layout {
            blocks: "/output",
            stop: "/status",
            finished: &["completed"],
            call: (Some("function_call"), ""),
            id: "/call_id",
            arguments: "/arguments",
            ..anthropic
        },
        Provider::Anthropic => anthropic,
        Provider::Gemini => Layout {
            blocks: "/candidates/0/content/parts",
            stop: "/candidates/0/finishReason",
            finished: &["STOP"],
            call: (None, "/functionCall"),
            arguments: "/args",
            ..anthropic
        },
        Provider::Bedrock => Layout {
            blocks: "/output/message/content",
            stop: "/stopReason",
            call: (None, "/toolUse"),
            id: "/toolUseId",
            ..anthropic
        },
        Provider::Mcp => return None,
    })
}

fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

pub(super) fn read(provider: Provider, body: &Value) -> Result<Reply, ReplyError> {
    let layout = layout(provider)
        .ok_or_else(|| ReplyError("MCP has no model replies: a client sends each call on its own".into()))?;
    let (blocks, stop) = (body.pointer(layout.blocks).and_then(Value::as_array), text_at(body, layout.stop));
    if (blocks.is_none() && stop.is_none()) || body["error"].is_object() {
        let complaint = ["/error/message", "/error", "/message", "/promptFeedback/blockReason"]
            .into_iter()
            .find_map(|at| text_at(body, at));
        return Err(ReplyError(match complaint {
            Some(complaint) => format!("the provider answered with an error: {complaint}"),
            None => format!("this is not a whole {provider:?} reply: it has no `{}`", layout.stop),
        }));
    }
    let blocks = blocks.map_or(&[][..], Vec::as_slice);
    let mut cut_off = Some(stop.unwrap_or("no stop reason")).filter(|stop| !layout.finished.contains(stop));
    cut_off = cut_off.map(|stop| text_at(body, "/incomplete_details/reason").unwrap_or(stop));

    let mut calls = Vec::new();
    for block in blocks.iter().filter(|block| layout.call.0.is_none_or(|kind| block["type"] == kind)) {
        let Some(call) = block.pointer(layout.call.1).filter(|call| call.is_object()) else { continue };
        cut_off = cut_off.or(text_at(call, "/status").filter(|status| *status != "completed"));
        let id = text_at(call, layout.id).map(Into::into);
        let Some(name) = text_at(call, layout.name).filter(|_| id.is_some() || provider == Provider::Gemini)
        else {
            return Err(ReplyError("a tool call in the reply has no name or no id".into()));
        };
        let arguments = call.pointer(layout.arguments).cloned().unwrap_or_else(|| serde_json::json!({}));
        calls.push(ToolCall { id, name: name.into(), arguments });
    }
    // Anthropic asks that such a reply be thrown away.
    let turn =
        if cut_off == Some("schema_enforcement_failed") { Vec::new() } else { turn(provider, body, blocks) };
    let refusal = refusal(body, blocks);
    let text = refusal.map_or_else(|| text(provider, body, blocks), Into::into);
    let cut_off = cut_off.or(refusal.map(|_| "refusal")).map(Into::into);
    Ok(Reply { provider, turn, calls, text, cut_off, is_paused: stop == Some("pause_turn") })
}

/// OpenAI gives one with an ordinary reason for stopping.
fn refusal<'a>(body: &'a Value, blocks: &'a [Value]) -> Option<&'a str> {
    let parts = blocks.iter().filter_map(|block| block["content"].as_array()).flatten();
    parts
        .chain([&body["choices"][0]["message"]])
        .find_map(|part| part["refusal"].as_str().filter(|words| !words.is_empty()))
}

fn turn(provider: Provider, body: &Value, blocks: &[Value]) -> Vec<Value> {
    match provider {
        Provider::OpenAi => vec![body["choices"][0]["message"].clone()],
        Provider::OpenAiResponses => blocks.to_vec(),
        // An empty turn would be refused when it is sent back.
        _ if blocks.is_empty() => Vec::new(),
        Provider::Gemini => vec![serde_json::json!({ "role": "model", "parts": blocks })],
        _ => vec![serde_json::json!({ "role": "assistant", "content": blocks })],
    }
}

fn text(provider: Provider, body: &Value, blocks: &[Value]) -> String {
    let texts = |blocks: &[Value]| {
        blocks
            .iter()
            .filter(|block| block["thought"] != true)
            .filter_map(|block| block["text"].as_str())
            .collect()
    };
    match provider {
        Provider::OpenAi => text_at(body, "/choices/0/message/content").unwrap_or_default().into(),
        Provider::OpenAiResponses => {
            let messages = blocks.iter().filter(|block| block["type"] == "message");
            messages
                .filter_map(|message| message["content"].as_array())
                .map(|parts| texts(parts))
                .collect::<Vec<String>>()
                .concat()
        }
        _ => texts(blocks),
    }
}
