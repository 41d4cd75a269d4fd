//! From an outcome to a tool's result.

use data_encoding::BASE64;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, ProtocolVersion, ResourceContents};
use skills_runtime::{CallOptions, Outcome, Part};

use crate::gap::{Gap, Place};
use crate::handler::Context;
use crate::{Server, native};

pub(crate) fn options(server: &Server, context: &Context) -> CallOptions {
    let options = CallOptions::new().default_max_output(server.max_output);
    if native::is_asked_for(&context.meta) { options.uncut() } else { options }
}

/// The text is cut to its budget. Structured content is whole, so that it meets its schema.
pub(crate) fn of(outcome: &Outcome, request: &Context, gap: Option<&Gap>) -> CallToolResult {
    let version = || request.protocol_version().unwrap_or_default();
    let content = match outcome.content() {
        Some(content) => content.parts().iter().map(|part| block(part, &version())).collect(),
        None => vec![ContentBlock::text(outcome.text())],
    };
    if let Some(class) = outcome.error_class() {
        let mut result = CallToolResult::error(content);
        let meta = || MetaObject([(native::NAME.into(), serde_json::json!(class))].into_iter().collect());
        result.meta = native::is_asked_for(&request.meta).then(meta);
        return result;
    }
    let mut result = CallToolResult::success(content);
    // An older client takes only objects, and for anything else rmcp would add the whole of it as text.
    let json =
        outcome.json().filter(|json| json.starts_with('{') || version() >= ProtocolVersion::V_2026_07_28);
    result.structured_content = json.and_then(|json| match gap {
        Some(gap) if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_none() => {
            gap.reserve(Place::StructuredContent, json.into());
            Some(serde_json::Map::new().into())
        }
        _ => serde_json::from_str(json).ok(),
    });
    result
}

fn block(part: &Part, version: &ProtocolVersion) -> ContentBlock {
    match part {
        Part::Image(image) => ContentBlock::image(BASE64.encode(&image.data), &image.mime_type),
        Part::Audio(audio) if *version > ProtocolVersion::V_2024_11_05 => {
            ContentBlock::audio(BASE64.encode(&audio.data), &audio.mime_type)
        }
        Part::Resource { uri, mime_type, text } => {
            ContentBlock::resource(ResourceContents::text(text, uri).with_mime_type(mime_type))
        }
        other => ContentBlock::text(other.to_string()),
    }
}
