//! One `tools/call`.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProgressNotificationParam, ProgressToken};
use skills_runtime::{Caller, Cancellation, Outcome, ProgressUpdate};
use tokio::sync::mpsc;

use crate::approval::Asking;
use crate::gap::Gap;
use crate::handler::{Context, admitted, is_stateless};
use crate::{Server, result, tasks};

/// A skill that reports faster than the client reads loses some reports, and is never held up.
const MAX_QUEUED_REPORTS: usize = 64;

pub(crate) async fn call(
    server: &Server,
    caller: &Caller,
    request: &CallToolRequestParams,
    arguments: &Arc<str>,
    context: &Context,
) -> Result<CallToolResponse, ErrorData> {
    let mut options = result::options(server, context).id(context.id.to_string());
    let asking = Asking::new(server, caller, &request.name, arguments);
    if let Some(asking) = &asking {
        options = asking.options(options, request, context).await?;
    }
    let dispatch =
        async |options| server.dispatcher.call_with(caller, &request.name, &**arguments, &options).await;
    let answered = async {
        match context.meta.get_progress_token() {
            None => dispatch(options).await,
            Some(token) => {
                let (sender, reports) = mpsc::channel(MAX_QUEUED_REPORTS);
                let options = options.progress(move |update| drop(sender.try_send(update)));
                Box::pin(reporting(dispatch(options), reports, token, context)).await
            }
        }
    };
    // Dropping the call signals its skill, and records it.
    let outcome = tokio::select! {
        biased;
        outcome = answered => outcome,
        () = context.ct.cancelled() => return Err(ErrorData::internal_error("the call was cancelled", None)),
    };
    if outcome.skill().is_none() {
        return Err(ErrorData::invalid_params(outcome.text().to_owned(), None));
    }
    if let (Some(asking), Some(approval)) = (&asking, outcome.awaited_approval()) {
        return Ok(asking.input_required(approval).await?.into());
    }
    if let Some(id) = outcome.task_id()
        && is_stateless(context)
        && context.client_capabilities().is_some_and(|client| client.supports_tasks())
    {
        return Ok(tasks::created(id).into());
    }
    // Once a session's stream has had an event, its client can ask for the rest in another request.
    let may_be_replayed = (asking.is_some() || context.meta.get_progress_token().is_some())
        && admitted(&context.extensions).is_some()
        && !is_stateless(context);
    Ok(result::of(&outcome, context, Gap::of(context).filter(|_| !may_be_replayed)).into())
}

/// Passes a call's progress on until it ends. MCP wants each report to be further than the last.
async fn reporting(
    call: impl Future<Output = Outcome>,
    mut reports: mpsc::Receiver<ProgressUpdate>,
    token: ProgressToken,
    context: &Context,
) -> Outcome {
    let (ended, mut furthest) = (Cancellation::new(), None);
    let calling = async {
        let outcome = call.await;
        ended.cancel();
        outcome
    };
    let passing = async {
        loop {
            let update = tokio::select! { biased; Some(update) = reports.recv() => update, () = ended.cancelled() => break };
            if Some(update.done) > furthest {
                furthest = Some(update.done);
                drop(context.peer.notify_progress(notification(token.clone(), update)).await);
            }
            // A skill that runs on after its timeout must not keep the answer back.
            if ended.is_cancelled() {
                reports.close();
            }
        }
    };
    tokio::join!(calling, passing).0
}

#[allow(clippy::cast_precision_loss, reason = "MCP counts in floats")]
fn notification(token: ProgressToken, update: ProgressUpdate) -> ProgressNotificationParam {
    let mut notification = ProgressNotificationParam::new(token, update.done as f64);
    notification.total = update.total.map(|total| total as f64);
    notification.message = Some(update.message).filter(|message| !message.is_empty());
    notification
}
