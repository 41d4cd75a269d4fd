//! A call from the page, through the same dispatcher as a model's.

use std::time::Instant;

use axum::Json;
use serde::Deserialize;
use serde_json::json;
use skills_runtime::__private::chain;
use skills_runtime::__shared::PLAYGROUND;
use skills_runtime::{CallOptions, Content, Part};

use super::{Answer, Shared};

#[derive(Deserialize)]
pub(super) struct Call {
    agent: String,
    skill: String,
    arguments: String,
    #[serde(default)]
    is_confirmed: bool,
}

pub(super) async fn call(app: Shared, Json(call): Json<Call>) -> Answer {
    // A view, so that the skill that was asked about is the one that runs.
    let (dispatcher, caller) = (app.settings.dispatcher.view(), app.caller(&call.agent)?);
    let asks =
        dispatcher.spec(&caller, &call.skill).filter(|spec| !spec.effects.read_only || spec.access.confirm);
    if let Some(spec) = asks.filter(|_| !call.is_confirmed) {
        return Ok(Json(json!({ "asks": spec.effects.to_string() })));
    }
    let is_confirmed = call.is_confirmed;
    let (options, start) =
        (CallOptions::new().id(PLAYGROUND).approver(move |_| async move { is_confirmed }), Instant::now());
    let outcome = dispatcher.call_with(&caller, &call.skill, &call.arguments, &options).await;
    let media = outcome.content().into_iter().flat_map(Content::parts).filter_map(|part| match part {
        Part::Image(media) | Part::Audio(media) => {
            Some(json!({ "type": media.mime_type, "base64": data_encoding::BASE64.encode(&media.data) }))
        }
        _ => None,
    });
    let faults = outcome.faults().iter().map(|fault| &fault.path);
    Ok(Json(json!({
        "microseconds": start.elapsed().as_secs_f64() * 1e6,
        "text": outcome.text(), "tokens": super::catalogue::tokens(outcome.text()), "media": media.collect::<Vec<_>>(),
        "version": outcome.version(), "repairs": outcome.repairs(), "faults": faults.collect::<Vec<_>>(),
        "class": outcome.error_class(), "reason": outcome.reason(), "cause": outcome.cause().map(|cause| chain(cause)),
        "is_cached": outcome.is_cached(), "handle": outcome.handle(), "task": outcome.task_id(),
    })))
}
