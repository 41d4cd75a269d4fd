//! The usage report, and the calls behind it.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use super::{Answer, App, Refusal, Shared, failed, off_the_executor};
use crate::usage::{Calls, Filter, Usage};

const PAGE: usize = 50;

/// The last reading, and how far back it went. A drill-down then agrees with the report that led to it.
#[derive(Default)]
pub(super) struct Kept(Mutex<Option<(Option<u32>, Arc<Calls>)>>);

#[derive(Deserialize)]
pub(super) struct Asked {
    last_seconds: Option<u32>,
    filter: Filter,
    #[serde(default)]
    skip: usize,
}

async fn loaded(app: &App, asked: &Asked, is_fresh: bool) -> Result<Arc<Calls>, Refusal> {
    let source =
        app.settings.records.as_ref().ok_or((StatusCode::NOT_FOUND, "There are no records.".to_owned()))?;
    let mut kept = app.calls.0.lock().await;
    if let Some((_, calls)) = kept.as_ref().filter(|(span, _)| *span == asked.last_seconds && !is_fresh) {
        return Ok(Arc::clone(calls));
    }
    *kept = None;
    let since = asked
        .last_seconds
        .and_then(|seconds| SystemTime::now().checked_sub(Duration::from_secs(seconds.into())));
    let calls =
        Calls::read(source, since).await.map_err(failed)?.polling(&app.settings.dispatcher.registry());
    Ok(Arc::clone(&kept.insert((asked.last_seconds, Arc::new(calls))).1))
}

pub(super) async fn usage(app: Shared, Json(asked): Json<Asked>) -> Answer<Usage> {
    let calls = loaded(&app, &asked, true).await?;
    off_the_executor(move || Json(calls.usage(&asked.filter))).await
}

/// As text, in which a browser keeps every digit of a number.
pub(super) async fn calls(app: Shared, Json(asked): Json<Asked>) -> Answer {
    let calls = loaded(&app, &asked, false).await?;
    let records = calls.latest(&asked.filter, asked.skip, PAGE).await.map_err(failed)?;
    Ok(Json(json!({ "total": calls.count(&asked.filter), "page": PAGE, "calls": records })))
}
