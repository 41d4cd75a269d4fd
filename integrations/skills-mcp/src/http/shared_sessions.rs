//! With a durable store, a session is known to every replica, and after a restart.

use std::time::Duration;

use rmcp::transport::streamable_http_server::session::store::{
    SessionState, SessionStore, SessionStoreError,
};
use serde_json::json;
use skills_runtime::Dispatcher;

use super::service::CALLER;
use crate::notes;

const LIFETIME: Duration = Duration::from_secs(30 * 86_400);
/// What a client says of itself has no other bound than the body's.
const MAX_BYTES: usize = 16 << 10;

/// It works for the caller of the request in hand, and knows no other's sessions.
pub(super) struct SharedSessions(pub Dispatcher);

fn key(id: &str) -> Result<String, SessionStoreError> {
    Ok(CALLER.try_with(|caller| notes::key(caller, &json!(["session", id])))?)
}

#[async_trait::async_trait]
impl SessionStore for SharedSessions {
    async fn load(&self, id: &str) -> Result<Option<SessionState>, SessionStoreError> {
        let note = notes::bounded(self.0.store().note(&key(id)?)).await?;
        Ok(note.as_deref().map(serde_json::from_str).transpose()?)
    }

    async fn store(&self, id: &str, state: &SessionState) -> Result<(), SessionStoreError> {
        let note = serde_json::to_string(state)?;
        if note.len() > MAX_BYTES {
            return Err("the client's `initialize` is too large to keep".into());
        }
        notes::bounded(self.0.store().save_note(&key(id)?, &note, LIFETIME)).await
    }

    async fn delete(&self, id: &str) -> Result<(), SessionStoreError> {
        notes::bounded(self.0.store().take_note(&key(id)?)).await.map(drop)
    }
}
