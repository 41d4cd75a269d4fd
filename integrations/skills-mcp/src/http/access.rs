//! From a request's credential to its caller.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use http::request::Parts;
use sha2::{Digest, Sha256};
use skills_runtime::{Caller, Error};

type Verdict = Result<Option<Caller>, Error>;
type Authenticate = dyn Fn(Parts) -> Pin<Box<dyn Future<Output = Verdict> + Send>> + Send + Sync;

/// Who may use an HTTP server, and as which caller. It is asked on every request, and never sees the body.
///
/// ```
/// use skills_mcp::{Access, bearer_token};
/// use skills_runtime::Caller;
///
/// let listed = Access::tokens([("a long random token", Caller::new("support").scopes(["order:read"]))]);
/// let your_own = Access::with(|request| async move {
///     Ok(bearer_token(&request.headers).filter(|token| token.len() > 32).map(|_| Caller::new("partner")))
/// });
/// ```
#[derive(Clone)]
pub struct Access(Rule);

#[derive(Clone)]
enum Rule {
    Open(Caller),
    /// By digest, so that the time of a lookup says nothing about a token.
    Tokens(Arc<HashMap<[u8; 32], Caller>>),
    Function(Arc<Authenticate>),
}

/// The token of an `Authorization: Bearer` header.
pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}

impl Access {
    /// No authentication: everyone who can connect is this caller. It is only for loopback.
    pub fn open(caller: Caller) -> Self {
        Self(Rule::Open(caller))
    }

    /// Each bearer token means its caller.
    pub fn tokens(tokens: impl IntoIterator<Item = (impl AsRef<str>, Caller)>) -> Self {
        let by_digest =
            tokens.into_iter().map(|(token, caller)| (Sha256::digest(token.as_ref().trim()).into(), caller));
        Self(Rule::Tokens(Arc::new(by_digest.collect())))
    }

    /// Your own function, which gets the request's headers and the extensions of earlier middleware.
    /// `None` gives a 401, and an error a 503. For OAuth, it must check the token's audience.
    pub fn with<Fut>(authenticate: impl Fn(Parts) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = Result<Option<Caller>, Error>> + Send + 'static,
    {
        Self(Rule::Function(Arc::new(move |request| Box::pin(authenticate(request)))))
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.0, Rule::Open(_))
    }

    pub(super) async fn caller(&self, request: &Parts) -> Verdict {
        match &self.0 {
            Rule::Open(caller) => Ok(Some(caller.clone())),
            Rule::Tokens(callers) => Ok(bearer_token(&request.headers)
                .and_then(|token| callers.get(&Sha256::digest(token)[..]).cloned())),
            Rule::Function(authenticate) => authenticate(request.clone()).await,
        }
    }
}

impl std::fmt::Debug for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Access").field("is_open", &self.is_open()).finish_non_exhaustive()
    }
}
