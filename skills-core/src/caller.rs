use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

/// Who is calling: an agent, on behalf of a user, with some scopes.
///
/// The host builds it; nothing in it comes from the model. A skill receives it by taking a
/// `Caller` or `&Caller` parameter, which appears in no schema. Clones are cheap.
///
/// ```
/// let caller = skills_core::Caller::new("support").user("u-17").scopes(["order:read"]).context("locale", "de");
/// assert!(caller.has_scope("order:read"));
/// assert_eq!(caller.user_id(), Some("u-17"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Caller(Arc<Identity>);

#[derive(Clone, Default, PartialEq, Eq)]
struct Identity {
    agent: String,
    user: Option<String>,
    conversation: Option<String>,
    turn: Option<u64>,
    request: Option<String>,
    scopes: BTreeSet<String>,
    context: BTreeMap<String, Value>,
}

impl Caller {
    /// The named agent, with no user and no scopes.
    pub fn new(agent: impl Into<String>) -> Self {
        Self(Arc::new(Identity { agent: agent.into(), ..Identity::default() }))
    }

    /// Sets the user on whose behalf the agent acts.
    #[must_use]
    pub fn user(mut self, id: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).user = Some(id.into());
        self
    }

    /// Sets the conversation that the calls belong to.
    #[must_use]
    pub fn conversation(mut self, id: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).conversation = Some(id.into());
        self
    }

    /// Sets which of the user's turns in the conversation this is. The loop guard starts over with each.
    #[must_use]
    pub fn turn(mut self, number: u64) -> Self {
        Arc::make_mut(&mut self.0).turn = Some(number);
        self
    }

    /// Sets the host's id for the request being served.
    #[must_use]
    pub fn request(mut self, id: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).request = Some(id.into());
        self
    }

    /// Grants scopes, in addition to those already held.
    #[must_use]
    pub fn scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Arc::make_mut(&mut self.0).scopes.extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Attaches a value for skills to read, such as a tenant or a locale.
    #[must_use]
    pub fn context(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        Arc::make_mut(&mut self.0).context.insert(key.into(), value.into());
        self
    }

    /// The agent's name.
    pub fn agent(&self) -> &str {
        &self.0.agent
    }

    /// The id given to [`Caller::user`].
    pub fn user_id(&self) -> Option<&str> {
        self.0.user.as_deref()
    }

    /// The id given to [`Caller::conversation`].
    pub fn conversation_id(&self) -> Option<&str> {
        self.0.conversation.as_deref()
    }

    /// The number given to [`Caller::turn`].
    pub fn turn_number(&self) -> Option<u64> {
        self.0.turn
    }

    /// The id given to [`Caller::request`].
    pub fn request_id(&self) -> Option<&str> {
        self.0.request.as_deref()
    }

    /// Whether the scope was granted.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0.scopes.contains(scope)
    }

    /// Every scope that was granted, in order.
    pub fn granted_scopes(&self) -> impl Iterator<Item = &str> {
        self.0.scopes.iter().map(String::as_str)
    }

    /// Everything that [`Caller::context`] attached, by key.
    pub fn context_values(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.context.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// The value attached under `key` by [`Caller::context`].
    pub fn context_value(&self, key: &str) -> Option<&Value> {
        self.0.context.get(key)
    }
}

/// Without the context's values, which may be secrets.
impl std::fmt::Debug for Caller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Identity { agent, user, conversation, turn, request, scopes, context } = &*self.0;
        (f.debug_struct("Caller")
            .field("agent", agent)
            .field("user", user)
            .field("conversation", conversation))
        .field("turn", turn)
        .field("request", request)
        .field("scopes", scopes)
        .field("context", &context.keys())
        .finish()
    }
}
