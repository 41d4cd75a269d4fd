//! The tools that the official conformance suite asks a server to have.

use std::time::Duration;

use skills_runtime::serde_json::json;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Cancellation, Content, DynamicSkill, Error, Progress, Registry, Report, Update, skill};
use tokio::time::{sleep, timeout};

/// Answer with text.
#[skill(read_only)]
async fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

/// Answer with a picture.
#[skill(read_only)]
async fn test_image_content() -> Content {
    Content::new().image("image/png", *b"\x89PNG")
}

/// Answer with a recording.
#[skill(read_only)]
async fn test_audio_content() -> Content {
    Content::new().audio("audio/wav", *b"RIFF")
}

/// Answer with a document.
#[skill(read_only)]
async fn test_embedded_resource() -> Content {
    Content::new().resource("test://embedded-resource", "text/plain", "A document.")
}

/// Answer with one of each.
#[skill(read_only)]
async fn test_multiple_content_types() -> Content {
    Content::new().text("Both:").image("image/png", *b"\x89PNG").resource(
        "test://mixed",
        "application/json",
        "{}",
    )
}

/// Refuse.
#[skill(read_only)]
async fn test_error_handling() -> Result<(), Error> {
    Err(Error::rejected("this tool always refuses"))
}

/// Report progress.
#[skill(read_only)]
async fn test_tool_with_progress(progress: Progress) {
    for done in [0, 50, 50, 20, 100] {
        sleep(Duration::from_millis(25)).await;
        progress.report(done, 100, "working");
    }
}

/// Change the list of tools.
#[skill]
async fn test_trigger_tool_change() -> Result<(), Error> {
    Ok(crate::OWN.get().ok_or("not started")?.update(Update::new().disable("doomed"))?)
}

/// Be disabled.
#[skill]
async fn doomed() {}

/// Log nothing.
#[skill(read_only)]
async fn test_logging_tool() {}

/// Ask first.
#[skill(confirm)]
async fn test_streaming_elicitation() {}

/// Ask first.
#[skill(confirm)]
async fn test_input_required_result_elicitation() {}

/// Ask first.
#[skill(confirm)]
async fn test_input_required_result_tampered_state() {}

/// Ask first.
#[skill(confirm)]
async fn test_input_required_result_request_state() -> &'static str {
    "state-ok"
}

/// Greet someone.
#[skill(read_only)]
async fn greet(name: &str) -> String {
    format!("Hello, {name}!")
}

/// Take some seconds.
#[skill(read_only, background)]
async fn slow_compute(
    #[param(default = 0.0, min = 0, max = 600)] seconds: f64,
    label: Option<String>,
    cancellation: Cancellation,
) -> String {
    _ = timeout(Duration::from_secs_f64(seconds), cancellation.cancelled()).await;
    format!("computed {}", label.unwrap_or_default())
}

/// Refuse, later.
#[skill(background)]
async fn failing_job() -> Result<(), Error> {
    Err(Error::rejected("this job always fails"))
}

/// Crash, later.
#[skill(background)]
async fn protocol_error_job() -> Result<(), Error> {
    Err(Error::internal("this job always crashes"))
}

pub fn with_schemas(registry: Registry) -> Result<Registry, Report> {
    let text = json!({ "type": "string" });
    let contact = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": { "address": { "$anchor": "addressDef", "type": "object", "properties": { "street": text, "city": text } } },
        "properties": {
            "name": text, "address": { "$ref": "#/$defs/address" }, "phone": text, "email": text,
            "contactMethod": { "type": "string", "enum": ["phone", "email"] },
        },
        "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
        "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
        "then": { "required": ["phone"] },
        "else": { "required": ["email"] },
        "additionalProperties": false,
    });
    let routed = json!({
        "type": "object",
        "properties": { "region": { "type": "string", "x-mcp-header": "Region" } },
        "required": ["region"],
    });
    [("json_schema_2020_12_tool", contact), ("routed", routed)].into_iter().try_fold(
        registry,
        |registry, (name, schema)| {
            let mut spec = SkillSpec::new(name, "Answer with the arguments.", schema);
            spec.verbatim = true;
            registry.with(DynamicSkill::new(spec, |arguments, _| async { Ok(arguments) }))
        },
    )
}
