//! One call to a server's tool. It is never sent again once it may have run.

use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use rmcp::ServiceError;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, CancelTaskParams, ClientRequest, ContentBlock,
    ErrorCode, GetTaskParams, MetaObject, RequestMetaObject, ResourceContents, ServerResult, TaskPayload,
};
use rmcp::service::PeerRequestOptions;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use skills_runtime::{Answer, CallContext, Content, Error, ErrorClass, Part};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::link::State;
use crate::approval::QUESTION;
use crate::native;

/// How long a call waits for a lost server to come back.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_ROUNDS: usize = 10;
const FIRST_POLL: Duration = Duration::from_millis(20);
const LAST_POLL: Duration = Duration::from_secs(1);

pub(super) struct Target {
    pub name: String,
    /// The skill needs approval here too, and so has it by the time that it runs.
    pub is_approved: bool,
    pub state: watch::Receiver<State>,
}

impl Target {
    pub async fn call(self: Arc<Self>, arguments: Value, context: CallContext) -> Result<Answer, Error> {
        let connection = self.connection().await?;
        let mut params = CallToolRequestParams::new(self.name.clone());
        params.arguments = serde_json::from_value(arguments)?;
        params.meta = meta(&connection);
        for _ in 0..MAX_ROUNDS {
            match send(&connection, params.clone(), &context).await? {
                ServerResult::CallToolResult(result) => return answer(result),
                ServerResult::CreateTaskResult(created) => {
                    drop(connection);
                    return self.await_task(&created.task.task_id, &context).await;
                }
                ServerResult::InputRequiredResult(required) => {
                    let questions = required.input_requests.unwrap_or_default();
                    if !questions.keys().all(|question| self.is_approved && question == QUESTION) {
                        return Err(Error::rejected(
                            "the tool asks its user for input, which cannot be passed on",
                        ));
                    }
                    let answers =
                        questions.into_keys().map(|question| (question, json!({ "action": "accept" })));
                    (params.input_responses, params.request_state) =
                        (Some(answers.collect()), required.request_state);
                }
                other => {
                    let mut result = serde_json::to_value(other)?;
                    // Some servers leave `content` out where it is empty.
                    result.as_object_mut().map(|result| result.entry("content").or_insert(json!([])));
                    return answer(serde_json::from_value(result).map_err(Error::unsettled)?);
                }
            }
        }
        Err(Error::unsettled("the server asked for the call again and again"))
    }

    async fn connection(&self) -> Result<Arc<Connection>, Error> {
        let mut state = self.state.clone();
        let is_up = |state: &State| matches!(state, State::Up(connection) if !connection.service.is_transport_closed());
        drop(timeout(PATIENCE, state.wait_for(is_up)).await);
        match &*state.borrow() {
            up @ State::Up(connection) if is_up(up) => Ok(Arc::clone(connection)),
            State::Down(cause) => Err(Error::internal(format!("its server is out of reach: {cause}"))),
            _ => Err(Error::internal("its server is out of reach")),
        }
    }

    /// Asking is harmless, so this goes on across lost connections until the skill's timeout.
    async fn await_task(&self, id: &str, context: &CallContext) -> Result<Answer, Error> {
        let polling = async {
            let mut pause = FIRST_POLL;
            loop {
                sleep(pause).await;
                pause = LAST_POLL.min(2 * pause);
                let Ok(connection) = self.connection().await else { continue };
                let mut params = GetTaskParams::new(id);
                params.meta = meta(&connection);
                let task = match timeout(PATIENCE, connection.service.get_task(params)).await {
                    Ok(Ok(found)) => found.task,
                    Ok(Err(ServiceError::McpError(error))) if error.code != ErrorCode::INTERNAL_ERROR => {
                        return Err(Error::unsettled(error));
                    }
                    Ok(Err(_)) | Err(_) => continue,
                };
                let said = task.task.status_message;
                return match task.payload {
                    TaskPayload::Working => {
                        if let Some(said) = said {
                            context.progress.report(0, None, said);
                        }
                        continue;
                    }
                    TaskPayload::Completed { result } => {
                        answer(serde_json::from_value(result.into()).map_err(Error::unsettled)?)
                    }
                    TaskPayload::Failed { error } => match error.get("message").and_then(Value::as_str) {
                        Some(text) if connection.is_native => Err(Error::relayed(ErrorClass::Internal, text)),
                        text => Err(Error::unsettled(text.unwrap_or("the task failed").to_owned())),
                    },
                    _ => Err(Error::unsettled("the task was cancelled, or asks for input")),
                };
            }
        };
        tokio::select! {
            ended = polling => ended,
            () = context.cancellation.cancelled() => {
                let connection = self.connection().await?;
                drop(timeout(PATIENCE, connection.service.cancel_task(CancelTaskParams::new(id))).await);
                Err(Error::unsettled("it was cancelled"))
            }
        }
    }
}

fn meta(connection: &Connection) -> Option<RequestMetaObject> {
    let asked = || RequestMetaObject(MetaObject([(native::NAME.into(), true.into())].into_iter().collect()));
    connection.is_native.then(asked)
}

async fn send(
    connection: &Connection,
    params: CallToolRequestParams,
    context: &CallContext,
) -> Result<ServerResult, Error> {
    let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
    let sent = connection.service.send_cancellable_request(request, PeerRequestOptions::no_options()).await;
    let mut sent = sent.map_err(Error::internal)?;
    let (listeners, token) = (&connection.service.service().progress, sent.progress_token.clone());
    listeners.lock().insert(token.clone(), context.progress.clone());
    let answered = tokio::select! { answered = &mut sent.rx => Some(answered), () = context.cancellation.cancelled() => None };
    listeners.lock().remove(&token);
    match answered {
        Some(Ok(Ok(result))) => Ok(result),
        Some(Ok(Err(ServiceError::McpError(error)))) if error.code == ErrorCode::INVALID_PARAMS => {
            Err(Error::invalid(error.message))
        }
        Some(Ok(Err(error))) if error.is_authorization_required() => {
            Err(Error::internal("its server refuses the token"))
        }
        Some(Ok(Err(error))) => Err(Error::unsettled(error)),
        Some(Err(_)) => Err(Error::unsettled("the connection ended")),
        None => {
            drop(timeout(PATIENCE, sent.cancel(None)).await);
            Err(Error::unsettled("it was cancelled"))
        }
    }
}

fn answer(result: CallToolResult) -> Result<Answer, Error> {
    let content = result.content.into_iter().try_fold(Content::new(), append).map_err(Error::unsettled)?;
    let is_text = content.parts().iter().all(|part| matches!(part, Part::Text(_)));
    if result.is_error == Some(true) {
        let class =
            result.meta.and_then(|mut meta| serde_json::from_value(meta.0.remove(native::NAME)?).ok());
        let text = Some(content.to_string()).filter(|text| !text.trim().is_empty());
        return Err(Error::relayed(
            class.unwrap_or(ErrorClass::Business),
            text.as_deref().unwrap_or("The tool failed."),
        ));
    }
    let texts: Vec<_> = content
        .parts()
        .iter()
        .filter(|part| matches!(part, Part::Text(_)))
        .map(ToString::to_string)
        .collect();
    let Some(structured) = result.structured_content else {
        return Ok(match &texts[..] {
            _ if !is_text => content.into(),
            [] => ().into(),
            _ => content.to_string().into(),
        });
    };
    // Python's SDK wraps whatever is no object.
    let wrapped =
        structured.get("result").filter(|_| structured.as_object().is_some_and(|object| object.len() == 1));
    let spelt = [Some(&structured), wrapped].into_iter().flatten().find(|value| spell(&texts, value));
    Ok(match spelt {
        None if texts.is_empty() && is_text => structured.into(),
        None => content.text(structured.to_string()).into(),
        Some(_) if !is_text => content.into(),
        Some(Value::String(text)) if texts == [text.as_str()] => text.as_str().into(),
        // The text has the keys in order.
        Some(value) => match serde_json::from_str::<&RawValue>(&content.to_string()) {
            Ok(json) if serde_json::from_str::<Value>(json.get()).is_ok_and(|same| same == *value) => {
                json.into()
            }
            _ => value.clone().into(),
        },
    })
}

/// Whether the texts say just what the value does: one for all of it, or one for each item.
fn spell(texts: &[String], value: &Value) -> bool {
    let spells = |text: &String, value: &Value| {
        value == text || serde_json::from_str::<Value>(text).is_ok_and(|same| same == *value)
    };
    matches!(texts, [text] if spells(text, value))
        || value.as_array().is_some_and(|items| {
            items.len() == texts.len() && texts.iter().zip(items).all(|(text, item)| spells(text, item))
        })
}

fn append(content: Content, block: ContentBlock) -> Result<Content, data_encoding::DecodeError> {
    Ok(match block {
        ContentBlock::Text(text) => content.text(text.text),
        ContentBlock::Image(image) => content.image(image.mime_type, BASE64.decode(image.data.as_bytes())?),
        ContentBlock::Audio(audio) => content.audio(audio.mime_type, BASE64.decode(audio.data.as_bytes())?),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, mime_type, text, .. } => {
                content.resource(uri, mime_type.as_deref().unwrap_or("text/plain"), text)
            }
            ResourceContents::BlobResourceContents { uri, .. } => {
                content.text(format!("[{uri} is binary, and was left out]"))
            }
            other => content.text(json!(other).to_string()),
        },
        other => content.text(json!(other).to_string()),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn neither_text_nor_structured_content_is_lost_or_doubled() {
        let cases = [
            (&[r#"{"b":1,"a":2}"#][..], json!({ "a": 2, "b": 1 }), r#"{"b":1,"a":2}"#),
            (&["The report."], json!({ "pages": 1 }), "The report.\n{\"pages\":1}"),
            (&["a\nb"], json!({ "result": "a\nb" }), "a\nb"),
            (&["1"], json!({ "result": [1] }), "[1]"),
            (&["a", "b"], json!({ "result": ["a", "b"] }), r#"["a","b"]"#),
            (&["5 left"], json!({ "result": 5 }), "5 left\n{\"result\":5}"),
            (&[], json!({ "a": 1 }), r#"{"a":1}"#),
        ];
        for (texts, structured, expected) in cases {
            let content: Vec<_> = texts.iter().map(|text| json!({ "type": "text", "text": text })).collect();
            let result =
                serde_json::from_value(json!({ "content": content, "structuredContent": structured }));
            assert_eq!(super::answer(result.unwrap()).unwrap().text(), expected);
        }
    }
}
