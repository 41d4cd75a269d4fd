//! What every request must pass: the token, and that no other site is behind it.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

/// With trusted types and no policy, the browser itself refuses to take any text as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; \
    media-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub(super) async fn guard(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&token, &request) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None if request.uri().path().len() == 1 + token.len() => {
            Redirect::temporary(&format!("/{token}/")).into_response()
        }
        None => next.run(request).await,
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn refusal(token: &str, request: &Request) -> Option<&'static str> {
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // On any port, so that it can be forwarded.
    let is_loopback =
        |host: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host().to_lowercase().as_str());
    if !host.parse().is_ok_and(is_loopback) {
        return Some("The inspector answers only as 127.0.0.1 or localhost.");
    }
    if request.headers().get(ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
        return Some("The inspector answers only its own page.");
    }
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    (!bool::from(given.as_bytes().ct_eq(token.as_bytes())))
        .then_some("Open the whole address that the program printed. Its token is new at each start.")
}
