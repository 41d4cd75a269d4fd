//! `background` skills through MCP's tasks extension.

use std::time::SystemTime;

use rmcp::ErrorData;
use rmcp::model::{self, CreateTaskResult, DetailedTask, GetTaskResult, TaskPayload};
use skills_runtime::store::{Task, TaskStatus};
use skills_runtime::{Caller, Error, ErrorClass};

use crate::handler::{Context, internal};
use crate::{Server, result};

const POLL_INTERVAL_MS: u64 = 500;

fn described(id: &str, created: SystemTime, updated: SystemTime) -> model::Task {
    let [created, updated] =
        [created, updated].map(|time| humantime::format_rfc3339_millis(time).to_string());
    model::Task::new(id, model::TaskStatus::Working, created, updated).with_poll_interval_ms(POLL_INTERVAL_MS)
}

pub(crate) fn created(id: &str) -> CreateTaskResult {
    let now = SystemTime::now();
    CreateTaskResult::new(described(id, now, now))
}

pub(crate) fn found(task: Result<Option<Task>, Error>) -> Result<Task, ErrorData> {
    task.map_err(|cause| internal("the task could not be read", cause))?.ok_or_else(missing)
}

fn missing() -> ErrorData {
    ErrorData::invalid_params("there is no such task, or it has expired", None)
}

fn object(value: impl serde::Serialize) -> Result<model::JsonObject, ErrorData> {
    serde_json::to_value(value)
        .and_then(serde_json::from_value)
        .map_err(|error| internal("the result could not be written", error))
}

/// A skill that refused has a result, with `isError`. MCP keeps `failed` for faults of the server.
pub(crate) async fn get(
    server: &Server,
    caller: &Caller,
    id: &str,
    context: &Context,
) -> Result<GetTaskResult, ErrorData> {
    let task = found(server.dispatcher.task(caller, id).await)?;
    let mut described = described(id, task.started, task.ended.unwrap_or_else(SystemTime::now));
    let payload = match &task.status {
        TaskStatus::Running => {
            described.status_message = task.progress.as_ref().map(ToString::to_string);
            TaskPayload::Working
        }
        TaskStatus::Cancelled(text) => {
            described.status_message = Some(text.clone());
            TaskPayload::Cancelled
        }
        _ => {
            let options = result::options(server, context);
            let outcome =
                server.dispatcher.task_outcome(caller, &task, &options).await.ok_or_else(missing)?;
            if outcome.error_class() == Some(ErrorClass::Internal) {
                TaskPayload::Failed {
                    error: object(ErrorData::internal_error(outcome.text().to_owned(), None))?,
                }
            } else {
                TaskPayload::Completed { result: object(result::of(&outcome, context, None))? }
            }
        }
    };
    Ok(GetTaskResult::new(DetailedTask::new(described, payload)))
}
