//! The two streams as rmcp's transport.

use std::collections::{HashMap, HashSet};
use std::future::{pending, ready};
use std::io;
use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::mpsc;

use super::input::Line;
use super::output::Output;
use crate::gap::Gap;

/// Past this, input waits until some are answered.
const MAX_UNANSWERED: usize = 1024;

/// rmcp calls `receive` anew after each `send`, so a wait for an answer needs no waker.
pub(super) struct Lines {
    batches: mpsc::Receiver<Vec<Line>>,
    batch: std::vec::IntoIter<Line>,
    output: Arc<Output>,
    /// The client's requests. rmcp would give them only five seconds once the input has ended.
    unanswered: HashMap<RequestId, Option<Gap>>,
    /// Our own.
    asked: HashSet<RequestId>,
}

impl Lines {
    pub fn new(batches: mpsc::Receiver<Vec<Line>>, output: Arc<Output>) -> Self {
        Self {
            batches,
            batch: Vec::new().into_iter(),
            output,
            unanswered: HashMap::new(),
            asked: HashSet::new(),
        }
    }

    async fn next(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            // An answer to our own question may be further down the input.
            if self.unanswered.len() >= MAX_UNANSWERED + self.asked.len() {
                pending::<()>().await;
            }
            match self.batch.next() {
                Some(Ok(mut message)) => {
                    if self.note(&mut message) {
                        return Some(message);
                    }
                }
                Some(Err((error, id))) => {
                    self.output.push(&JsonRpcMessage::error(error, id), None, false).ok()?;
                }
                None => {
                    self.output.room().await;
                    let Some(batch) = self.batches.recv().await else { break };
                    self.batch = batch.into_iter();
                }
            }
        }
        if let Some(id) = self.asked.iter().next().cloned() {
            self.asked.remove(&id);
            return Some(JsonRpcMessage::error(
                ErrorData::internal_error("the input has ended", None),
                Some(id),
            ));
        }
        if self.unanswered.is_empty() { None } else { pending().await }
    }

    /// Says whether to pass the message on. An answer to nothing would end a connection that is starting.
    fn note(&mut self, message: &mut ClientJsonRpcMessage) -> bool {
        match message {
            JsonRpcMessage::Request(request) => {
                let extensions = match &mut request.request {
                    ClientRequest::SubscriptionsListenRequest(_) => return true,
                    ClientRequest::ListToolsRequest(list) => Some(&mut list.extensions),
                    ClientRequest::CallToolRequest(call) => Some(&mut call.extensions),
                    _ => None,
                };
                let gap = extensions.map(|extensions| extensions.get_or_insert_default::<Gap>().clone());
                self.unanswered.insert(request.id.clone(), gap);
                true
            }
            JsonRpcMessage::Notification(notification) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notification.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
                true
            }
            JsonRpcMessage::Response(response) => self.asked.remove(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref().is_some_and(|id| self.asked.remove(id)),
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Request(request) => {
                self.asked.insert(request.id.clone());
                None
            }
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Notification(_) => None,
        };
        let gap = answered.and_then(|id| self.unanswered.remove(id)?);
        let is_last = self.unanswered.is_empty() && self.batch.len() == 0 && self.batches.is_empty();
        ready(self.output.push(&message, gap.as_ref(), is_last))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let gone = self.output.ended.clone();
        tokio::select! {
            biased;
            message = self.next() => message,
            () = gone.cancelled() => None,
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.output.close();
    }
}
