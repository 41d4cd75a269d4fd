//! Who the file's agents are at each moment.

use std::collections::{BTreeMap, HashMap};
use std::future::ready;
use std::sync::Arc;

use data_encoding::HEXLOWER;
use http::HeaderMap;
use parking_lot::RwLock;
use sha2::{Digest, Sha256};
use skills_mcp::__private::CONVERSATION;
use skills_mcp::{Access, Server, bearer_token};
use skills_runtime::__shared::random_id;
use skills_runtime::{Caller, Dispatcher};

const MAX_CONVERSATION_CHARS: usize = 128;

pub(crate) type TokenDigest = [u8; 32];

pub(crate) fn digest(token: &str) -> TokenDigest {
    Sha256::digest(token).into()
}

#[derive(Clone, Default)]
pub(crate) struct Roster {
    pub callers: BTreeMap<String, Caller>,
    /// By digest, so that the time of a lookup says nothing about a token.
    pub tokens: HashMap<TokenDigest, String>,
}

/// The agents of a [`Hub`](crate::Hub)'s file, as it now stands. Clones share them.
#[derive(Clone, Default)]
pub struct Agents(Arc<RwLock<Roster>>);

impl Agents {
    pub(crate) fn replace(&self, roster: &Roster) {
        self.0.write().clone_from(roster);
    }

    /// The agent of this name, with its user, scopes and context.
    pub fn get(&self, name: &str) -> Option<Caller> {
        self.0.read().callers.get(name).cloned()
    }

    /// All of them, by name.
    pub fn all(&self) -> Vec<Caller> {
        self.0.read().callers.values().cloned().collect()
    }

    /// Whether any has a token, and so can connect over HTTP.
    pub fn have_tokens(&self) -> bool {
        !self.0.read().tokens.is_empty()
    }

    /// Each token means its agent. The conversation, by which a canary is chosen, is the header
    /// `Skills-Conversation`, or else the session.
    pub fn access(&self) -> Access {
        let agents = self.clone();
        Access::with(move |request| ready(Ok(agents.authenticated(&request.headers))))
    }

    /// A server that takes each caller's scopes from the file as it stands at that request, and
    /// refuses an agent that is not in it.
    pub fn server(&self, dispatcher: Dispatcher) -> Server {
        let agents = self.clone();
        Server::new(dispatcher).refresh_caller(move |caller| agents.current(caller))
    }

    fn authenticated(&self, headers: &HeaderMap) -> Option<Caller> {
        let roster = self.0.read();
        let caller = roster.callers.get(roster.tokens.get(&digest(bearer_token(headers)?))?)?.clone();
        let named = headers
            .get(CONVERSATION)
            .map(|id| String::from_utf8_lossy(id.as_bytes()).chars().take(MAX_CONVERSATION_CHARS).collect());
        // A session's own id is not for records.
        let session = || headers.get("mcp-session-id").map(|id| HEXLOWER.encode(&Sha256::digest(id)[..16]));
        Some(named.or_else(session).into_iter().fold(caller, Caller::conversation))
    }

    /// An earlier caller, with the scopes and context that its agent has now.
    pub fn current(&self, earlier: &Caller) -> Option<Caller> {
        let caller = self.get(earlier.agent())?;
        let caller = earlier.user_id().into_iter().fold(caller, Caller::user);
        let Some(conversation) = earlier.conversation_id() else { return Some(caller) };
        // A hub cannot see where a user's turn ends, so to the loop guard each request is one.
        Some(
            caller
                .conversation(conversation)
                .request(earlier.request_id().map_or_else(random_id::<16>, Into::into)),
        )
    }
}

impl std::fmt::Debug for Agents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.read().callers.keys()).finish()
    }
}
