//! What `find_skills`, `read_more` and `query_task_result` do.

use std::time::Duration;

use serde_json::{Value, json};
use skills_core::__private::Output;
use skills_core::Part;

use super::budget::{budgeted, handle, parse_handle, read_on};
use super::{honoured, text_of};
use crate::Reason;
use crate::arguments::words;
use crate::dispatch::call::Request;
use crate::dispatch::outcome::Success;
use crate::dispatch::read::Notes;
use crate::dispatch::stop::Stop;
use crate::dispatch::tasks;
use crate::manifest::BuiltIn;
use crate::store::TaskStatus;

const MAX_SUMMARY_CHARS: usize = 160;

pub(in crate::dispatch) async fn built_in(
    request: Request<'_>,
    kind: BuiltIn,
    notes: &Notes,
) -> Result<Success, Stop> {
    let arguments = notes.arguments.as_deref().unwrap_or(&Value::Null);
    let text = |key: &str| arguments[key].as_str().unwrap_or_default().trim();
    match kind {
        BuiltIn::FindSkills => Ok(find_skills(request, text("query")).await),
        BuiltIn::ReadMore => read_more(request, text("handle")).await,
        BuiltIn::QueryTaskResult => {
            let wait = Duration::from_secs(arguments["wait_seconds"].as_u64().unwrap_or_default());
            query_task_result(request, text("task_id"), wait).await
        }
    }
}

/// The same words whether it never was, has expired or is another's.
fn missing(what: &str) -> Stop {
    let words = format!(
        "there is no such {what}, or it has expired. If the call behind it had effects, do not repeat that call"
    );
    Stop::refused(Reason::Rejected, words, None)
}

async fn find_skills(request: Request<'_>, query: &str) -> Success {
    let Request { dispatcher, caller, .. } = request;
    let found: Vec<String> = dispatcher.matching(caller, query).await.names().map(Into::into).collect();
    let lines = found
        .iter()
        .filter_map(|name| dispatcher.spec(caller, name))
        .map(|spec| format!("\n- {}: {}", spec.name, words::clipped(spec.summary(), MAX_SUMMARY_CHARS)));
    let opening = if found.is_empty() {
        "No tool matches. Try other words, or tell the user."
    } else {
        "You can now call these tools:"
    };
    let mut success = Success::whole(Output::Text(lines.fold(opening.into(), |text, line| text + &line)));
    success.shown().found = found;
    success
}

async fn read_more(request: Request<'_>, given: &str) -> Result<Success, Stop> {
    let shared = request.shared();
    let (id, index) = parse_handle(given).ok_or_else(|| missing("handle"))?;
    let page = shared.stored(|store| store.page(id, index)).await?.ok_or_else(|| missing("handle"))?;
    let skill = honoured(shared, request.caller, &page.claim).ok_or_else(|| missing("handle"))?;
    let note = if page.is_last { String::new() } else { format!("\n[{}]", read_on(id, index + 1)) };
    let mut success = Success::whole(Output::Text(page.text + &note));
    let shown = success.shown();
    shown.handle = (!page.is_last).then(|| handle(id, index + 1));
    shown.is_ephemeral = skill.handling.ephemeral;
    Ok(success)
}

async fn query_task_result(request: Request<'_>, id: &str, wait: Duration) -> Result<Success, Stop> {
    let (task, skill) = tasks::awaited(request, id, wait).await?.ok_or_else(|| missing("task"))?;
    // Written by hand, so that the status comes first and is never cut off.
    let object = |status: &str, key: &str, value: &str| {
        Output::Json(format!(r#"{{"status":"{status}","{key}":{value}}}"#))
    };
    let output = match task.status {
        TaskStatus::Running => object("running", "progress", &json!(task.progress).to_string()),
        TaskStatus::Failed(_, text) => object("failed", "error", &json!(text).to_string()),
        TaskStatus::Cancelled(text) => object("cancelled", "error", &json!(text).to_string()),
        TaskStatus::Interrupted(text) => object("interrupted", "error", &json!(text).to_string()),
        TaskStatus::Succeeded(answer) => match answer.0 {
            Output::Json(result) => object("succeeded", "result", &result),
            Output::Content(content) => {
                let status = Part::Text(json!({ "status": "succeeded" }).to_string());
                Output::Content([status].into_iter().chain(content.parts().iter().cloned()).collect())
            }
            other => object("succeeded", "result", &json!(text_of(&other)).to_string()),
        },
    };
    let mut success = budgeted(request, &skill, output).await;
    success.shown().is_ephemeral = skill.handling.ephemeral;
    Ok(success)
}
