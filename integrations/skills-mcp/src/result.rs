//! From an outcome to a tool's result.

use data_encoding::BASE64;
use rmcp::model::{CallToolResult, ContentBlock, ProtocolVersion, ResourceContents};
use skills_runtime::{Outcome, Part};

/// The text is cut to its budget. Structured content is whole, so that it meets its schema.
pub(crate) fn of(outcome: &Outcome, version: impl Fn() -> ProtocolVersion) -> CallToolResult {
    let content = match outcome.content() {
        Some(content) => content.parts().iter().map(|part| block(part, &version())).collect(),
        None => vec![ContentBlock::text(outcome.text())],
    };
    if outcome.is_error() {
        return CallToolResult::error(content);
    }
    let mut result = CallToolResult::success(content);
    // An older client takes only objects, and for anything else rmcp would add the whole of it as text.
    let json =
        outcome.json().filter(|json| json.starts_with('{') || version() >= ProtocolVersion::V_2026_07_28);
    result.structured_content = json.and_then(|json| serde_json::from_str(json).ok());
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
