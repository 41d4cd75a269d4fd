//! Spans by OpenTelemetry's conventions for generative AI, and metrics. Neither holds arguments or results.

use tracing::Span;
use tracing::field::Empty;

use super::Outcome;
use super::call::Request;

#[inline]
pub(super) fn span(request: Request<'_>) -> Span {
    tracing::info_span!(
        "execute_tool",
        otel.name = format_args!("execute_tool {}", name(request)),
        otel.kind = "internal",
        otel.status_code = Empty,
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = name(request),
        "gen_ai.tool.type" = "function",
        gen_ai.tool.call.id = request.options.id,
        gen_ai.agent.name = request.caller.agent(),
        gen_ai.conversation.id = request.caller.conversation_id(),
        skills.version = Empty,
        "error.type" = Empty,
    )
}

/// Invented names have no end, and a back end keeps a series for each.
const UNKNOWN: &str = "unknown";

fn name(request: Request<'_>) -> &str {
    if request.dispatcher.find(request.caller, request.name).is_some() { request.name } else { UNKNOWN }
}

pub(super) fn end(span: &Span, outcome: &Outcome) {
    span.record("skills.version", outcome.version().map(tracing::field::display));
    if let Some(reason) = outcome.reason() {
        span.record("otel.status_code", "error").record("error.type", reason.as_str());
    }
}

/// A task's end has no latency, since it is no call.
#[cfg(feature = "metrics")]
pub(super) fn count(outcome: &Outcome, latency: Option<std::time::Duration>) {
    let skill = ("skill", outcome.skill().unwrap_or(UNKNOWN).to_owned());
    let version = ("version", outcome.version().map(ToString::to_string).unwrap_or_default());
    let ending = ("outcome", outcome.reason().map_or("ok", super::Reason::as_str).to_owned());
    let labels = [skill, version, ending];
    let Some(latency) = latency else { return metrics::counter!("skills_tasks_total", &labels).increment(1) };
    metrics::counter!("skills_calls_total", &labels).increment(1);
    metrics::histogram!("skills_call_duration_seconds", &labels[..2]).record(latency);
    for (name, holds) in [
        ("skills_repaired_calls_total", !outcome.repairs.is_empty()),
        ("skills_cache_hits_total", outcome.is_cached),
    ] {
        if holds {
            metrics::counter!(name, &labels[..2]).increment(1);
        }
    }
}
