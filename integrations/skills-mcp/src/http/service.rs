//! What every request passes before rmcp sees it.

use std::convert::Infallible;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body::Body;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use skills_runtime::Caller;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::prefetch::prefetched;
use super::resource::{METADATA_PATH, Resource};
use super::sessions::Sessions;
use super::shared_sessions::SharedSessions;
use super::{Access, Http};
use crate::Server;
use crate::envelope::{self, CALL, Envelope};
use crate::gap::Gap;
use crate::handler::{Admitted, Handler};

const SESSION_ID: &str = "mcp-session-id";
/// Many clients do not start a new session when theirs is gone.
const SESSION_IDLE: Duration = Duration::from_secs(8 * 3600);

pub(super) type Response = http::Response<BoxBody<Bytes, Infallible>>;

tokio::task_local! {
    /// rmcp makes its handlers through a function that takes nothing.
    pub(super) static CALLER: Caller;
}

/// The MCP endpoint as a tower service, from [`Http::service`]. Clones share everything.
///
/// It answers on whatever path it is mounted. Mount it at [`HttpService::metadata_path`] too.
#[derive(Clone)]
pub struct HttpService(pub(super) Arc<Front>);

pub(super) struct Front {
    server: Arc<Server>,
    pub rmcp: StreamableHttpService<Handler, LocalSessionManager>,
    manager: Arc<LocalSessionManager>,
    sessions: Sessions,
    access: Access,
    pub resource: Resource,
    pub calls: Arc<Semaphore>,
    max_body: usize,
    patience: Duration,
}

impl Http {
    /// A service to mount in your own application, which then limits connections and slow headers.
    ///
    /// # Errors
    /// When the public URL is invalid.
    pub fn service(mut self) -> io::Result<HttpService> {
        let resource = Resource::new(self.public_url.as_deref(), self.authorization_servers)?;
        self.hosts.extend(resource.host.clone());
        let mut config = StreamableHttpServerConfig::default()
            .with_json_response(true)
            .with_sse_retry(None)
            .with_allowed_hosts(self.hosts)
            .with_allowed_origins(self.origins)
            .with_max_request_body_bytes(self.max_body);
        let dispatcher = &self.server.dispatcher;
        config.session_store =
            dispatcher.store().lease().map(|_| Arc::new(SharedSessions(dispatcher.clone())) as _);
        let mut manager = LocalSessionManager::default();
        (manager.session_config.keep_alive, manager.session_config.sse_retry) = (Some(SESSION_IDLE), None);
        let (server, manager) = (Arc::new(self.server), Arc::new(manager));
        let shared = Arc::clone(&server);
        let handler = move || {
            CALLER
                .try_with(|caller| Handler::new(Arc::clone(&shared), caller.clone()))
                .map_err(io::Error::other)
        };
        Ok(HttpService(Arc::new(Front {
            rmcp: StreamableHttpService::new(handler, Arc::clone(&manager), config),
            calls: Arc::new(Semaphore::new(self.max_calls as usize)),
            sessions: Sessions::default(),
            access: self.access,
            max_body: self.max_body,
            patience: self.patience,
            server,
            manager,
            resource,
        })))
    }
}

impl HttpService {
    /// Where a 401 sends clients for the protected-resource metadata.
    pub fn metadata_path(&self) -> String {
        format!("{METADATA_PATH}{}", self.0.resource.path)
    }
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: Body<Data = Bytes, Error: Into<Box<dyn std::error::Error + Send + Sync>>> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (front, (parts, body)) = (Arc::clone(&self.0), request.into_parts());
        let body = body.map_err(io::Error::other).boxed_unsync();
        Box::pin(async move { Ok(front.answer(parts, body).await.unwrap_or_else(|refusal| refusal)) })
    }
}

type AnyBody = http_body_util::combinators::UnsyncBoxBody<Bytes, io::Error>;

pub(super) fn plain(status: StatusCode, text: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(text.into()).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    response
}

fn unavailable(why: &'static str) -> Response {
    let mut response = plain(StatusCode::SERVICE_UNAVAILABLE, why);
    response.headers_mut().insert(RETRY_AFTER, 1.into());
    response
}

#[allow(clippy::result_large_err, reason = "a refusal is a response like any other")]
impl Front {
    async fn answer(&self, mut parts: Parts, body: AnyBody) -> Result<Response, Response> {
        if parts.uri.path().starts_with(METADATA_PATH) {
            return self.metadata(&parts);
        }
        let caller = self.authenticate(&parts).await?;
        let session = parts.headers.get(SESSION_ID).cloned();
        if let Some(id) = &session
            && !self.sessions.belongs_to(id, &caller)
            && !self.adopt(id, &caller).await?
        {
            // A stateless request is to be served whatever id it carries, so this one is only made unknown.
            parts.headers.insert(SESSION_ID, HeaderValue::from_static("unknown"));
        } else if let Some(id) = session.as_ref().filter(|_| parts.method == Method::DELETE) {
            self.sessions.close(id);
        }
        let body = self.admit(&mut parts, self.read(body).await?, &caller)?;
        let gap = parts.extensions.get::<Admitted>().and_then(|admitted| admitted.gap.clone());
        let is_in_session = session.is_some() && parts.method == Method::POST;
        let request = Request::from_parts(parts, Full::new(body));
        let response = CALLER.scope(caller.clone(), self.rmcp.handle(request)).await;
        if let Some(id) = response.headers().get(SESSION_ID).filter(|_| session.is_none()) {
            self.open(id.clone(), caller).await;
        }
        let response = if is_in_session { prefetched(response).await } else { response };
        let Some(gap) = gap else { return Ok(response) };
        let fill = move |bytes: Bytes| {
            let mut bytes = bytes.into();
            gap.fill(&mut bytes, 0);
            Bytes::from(bytes)
        };
        Ok(response.map(|body| body.map_frame(move |frame| frame.map_data(&fill)).boxed()))
    }

    async fn open(&self, id: HeaderValue, caller: Caller) {
        if let Some(idlest) = self.sessions.open(id, caller) {
            drop(self.manager.close_session(&idlest.to_str().unwrap_or_default().into()).await);
        }
    }

    /// Says whether this caller opened the session on another replica, or before a restart.
    async fn adopt(&self, id: &HeaderValue, caller: &Caller) -> Result<bool, Response> {
        let (Some(shared), Ok(text)) = (&self.rmcp.config.session_store, id.to_str()) else {
            return Ok(false);
        };
        let found = CALLER.scope(caller.clone(), shared.load(text)).await.map_err(|cause| {
            tracing::error!(%cause, "a session could not be looked up");
            unavailable("the session could not be looked up")
        })?;
        if found.is_some() {
            self.open(id.clone(), caller.clone()).await;
        }
        Ok(found.is_some())
    }

    fn metadata(&self, parts: &Parts) -> Result<Response, Response> {
        if self.access.is_open() {
            return Err(plain(StatusCode::NOT_FOUND, "this server takes no tokens"));
        }
        let mut response = plain(StatusCode::OK, self.resource.metadata(parts).to_string());
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Ok(response)
    }

    async fn authenticate(&self, parts: &Parts) -> Result<Caller, Response> {
        let cause = match timeout(self.patience, self.access.caller(parts)).await {
            Ok(Ok(Some(caller))) => return Ok(caller),
            Ok(Ok(None)) => {
                let mut response = plain(StatusCode::UNAUTHORIZED, "a valid bearer token is needed");
                response.headers_mut().insert(WWW_AUTHENTICATE, self.resource.challenge(parts));
                return Err(response);
            }
            Ok(Err(error)) => error.to_string(),
            Err(elapsed) => elapsed.to_string(),
        };
        tracing::error!(cause, "authentication failed");
        Err(unavailable("the credential could not be checked"))
    }

    async fn read(&self, body: AnyBody) -> Result<Bytes, Response> {
        let too_large = || {
            plain(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is larger than the limit of {} bytes", self.max_body),
            )
        };
        if body.size_hint().lower() > self.max_body as u64 {
            return Err(too_large());
        }
        match timeout(self.patience, Limited::new(body, self.max_body).collect()).await {
            Ok(Ok(collected)) => Ok(collected.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
            Ok(Err(_)) => Err(plain(StatusCode::BAD_REQUEST, "the body broke off")),
            Err(_) => Err(plain(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive")),
        }
    }

    /// Counts a call against the limit, and takes its arguments past rmcp. Gives the body that rmcp gets.
    fn admit(&self, parts: &mut Parts, body: Bytes, caller: &Caller) -> Result<Bytes, Response> {
        let call = Envelope::read(&body);
        let method = if call.is_some() { Some(CALL.into()) } else { envelope::method(&body) };
        let gap = matches!(method.as_deref(), Some("tools/list" | CALL)).then(Gap::default);
        let permit = (method.as_deref() == Some(CALL)).then(|| Arc::clone(&self.calls).try_acquire_owned());
        let permit = permit.transpose().map_err(|_| unavailable("too many calls are in flight"))?;
        let sent = call.as_ref().and_then(Envelope::sent);
        parts.extensions.insert(Admitted {
            caller: caller.clone(),
            sent,
            gap,
            permit: permit.map(|permit| Arc::new(Some(permit).into())),
        });
        // rmcp compares a verbatim skill's arguments with the `Mcp-Param` headers.
        let is_verbatim = |call: &Envelope<'_>| {
            self.server.dispatcher.spec(caller, call.name()).is_some_and(|spec| spec.verbatim)
        };
        let emptied = call.filter(|call| !is_verbatim(call)).and_then(|call| call.emptied(&body));
        Ok(emptied.map_or(body, Bytes::from))
    }
}

impl std::fmt::Debug for HttpService {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HttpService").field("server", &self.0.server).finish_non_exhaustive()
    }
}
