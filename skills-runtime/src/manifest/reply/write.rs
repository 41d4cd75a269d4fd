//! Outcomes in each provider's shape.

use data_encoding::BASE64;
use serde_json::{Value, json};
use skills_core::Part;

use super::ToolCall;
use crate::{Outcome, Provider};

/// The kinds that providers with images take, but Gemini no GIF.
const IMAGE_FORMATS: [&str; 4] = ["png", "jpeg", "gif", "webp"];

const LEFT_OUT: &str = "[The call succeeded. Its result was for that turn only, and is no longer shown.]";

pub(super) fn results<'a>(
    provider: Provider,
    answered: impl Iterator<Item = (&'a ToolCall, &'a Outcome)>,
    is_later: bool,
) -> Vec<Value> {
    let results: Vec<_> = answered
        .map(|(call, outcome)| result(provider, call, outcome, is_later && outcome.is_ephemeral()))
        .collect();
    match provider {
        Provider::OpenAi | Provider::OpenAiResponses => results,
        Provider::Gemini => vec![json!({ "role": "user", "parts": results })],
        _ => vec![json!({ "role": "user", "content": results })],
    }
}

/// Some providers refuse blank text.
fn not_blank(text: &str) -> &str {
    if text.trim().is_empty() { "(empty)" } else { text }
}

fn result(provider: Provider, call: &ToolCall, outcome: &Outcome, is_left_out: bool) -> Value {
    let (id, text, is_error) =
        (&call.id, if is_left_out { LEFT_OUT } else { not_blank(outcome.text()) }, outcome.is_error());
    let parts =
        outcome.content().map(skills_core::Content::parts).filter(|parts| !parts.is_empty() && !is_left_out);
    let blocks = parts.map(|parts| parts.iter().filter_map(|part| block(provider, part)).collect::<Value>());
    match provider {
        Provider::OpenAiResponses => {
            json!({ "type": "function_call_output", "call_id": id, "output": blocks.unwrap_or(text.into()) })
        }
        Provider::Anthropic => {
            json!({ "type": "tool_result", "tool_use_id": id, "content": blocks.unwrap_or(text.into()), "is_error": is_error })
        }
        Provider::Gemini => {
            // As text, since Gemini takes a `$ref` key in a result for a reference to media.
            let mut response =
                json!({ "name": call.name, "response": { if is_error { "error" } else { "output" }: text } });
            for (key, value) in
                [("id", id.clone().map(Value::from)), ("parts", blocks.filter(|blocks| blocks != &json!([])))]
            {
                if let Some(value) = value {
                    response[key] = value;
                }
            }
            json!({ "functionResponse": response })
        }
        Provider::Bedrock => {
            let (content, status) = (
                blocks.unwrap_or_else(|| json!([{ "text": text }])),
                if is_error { "error" } else { "success" },
            );
            json!({ "toolResult": { "toolUseId": id, "content": content, "status": status } })
        }
        Provider::OpenAi | Provider::Mcp => json!({ "role": "tool", "tool_call_id": id, "content": text }),
    }
}

/// Media that the provider cannot take becomes a note that says what it was.
fn block(provider: Provider, part: &Part) -> Option<Value> {
    if let Part::Image(image) = part
        && let Some(format) =
            image.mime_type.strip_prefix("image/").filter(|format| IMAGE_FORMATS.contains(format))
        && (provider, format) != (Provider::Gemini, "gif")
    {
        let (mime, data) = (&image.mime_type, BASE64.encode(&image.data));
        return Some(match provider {
            Provider::Anthropic => {
                json!({ "type": "image", "source": { "type": "base64", "media_type": mime, "data": data } })
            }
            Provider::Gemini => json!({ "inlineData": { "mimeType": mime, "data": data } }),
            Provider::Bedrock => json!({ "image": { "format": format, "source": { "bytes": data } } }),
            _ => json!({ "type": "input_image", "image_url": format!("data:{mime};base64,{data}") }),
        });
    }
    let text = part.to_string();
    match provider {
        Provider::Anthropic => Some(json!({ "type": "text", "text": not_blank(&text) })),
        // Its text is in `response`.
        Provider::Gemini => None,
        Provider::Bedrock => Some(json!({ "text": not_blank(&text) })),
        _ => Some(json!({ "type": "input_text", "text": text })),
    }
}
