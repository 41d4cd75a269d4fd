//! How a client learns where to get a token: the 401, and the metadata of RFC 9728.

use std::io;

use http::header::{AUTHORIZATION, HOST};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderValue, Uri};
use serde_json::{Value, json};

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
pub(super) const DEFAULT_PATH: &str = "/mcp";

pub(super) struct Resource {
    /// Such as `https://tools.example.com`.
    origin: Option<String>,
    pub host: Option<String>,
    pub path: String,
    authorization_servers: Vec<String>,
}

impl Resource {
    pub fn new(public_url: Option<&str>, authorization_servers: Vec<String>) -> io::Result<Self> {
        let mut resource =
            Self { origin: None, host: None, path: DEFAULT_PATH.into(), authorization_servers };
        if let Some(url) = public_url {
            let uri = url
                .parse::<Uri>()
                .ok()
                .filter(|uri| uri.query().is_none() && !url.contains(['"', '\\', '@', '#']));
            let Some((uri, Some(scheme @ ("http" | "https")), Some(authority))) =
                uri.as_ref().map(|uri| (uri, uri.scheme_str(), uri.authority()))
            else {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidInput,
                    format!("the public URL {url:?} must look like https://tools.example.com/mcp"),
                ));
            };
            resource.origin = Some(format!("{scheme}://{authority}"));
            resource.host = Some(authority.host().into());
            resource.path = uri.path().trim_end_matches('/').into();
        }
        Ok(resource)
    }

    /// An authority holds no quote or control character, so it is safe in a header.
    fn origin(&self, request: &Parts) -> String {
        self.origin.clone().unwrap_or_else(|| {
            let host = request.headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
            format!("http://{}", host.as_ref().map_or("localhost", Authority::as_str))
        })
    }

    pub fn metadata(&self, request: &Parts) -> Value {
        let mut metadata =
            json!({ "resource": self.origin(request) + &self.path, "bearer_methods_supported": ["header"] });
        if !self.authorization_servers.is_empty() {
            metadata["authorization_servers"] = json!(self.authorization_servers);
        }
        metadata
    }

    pub fn challenge(&self, request: &Parts) -> HeaderValue {
        let error =
            if request.headers.contains_key(AUTHORIZATION) { r#"error="invalid_token", "# } else { "" };
        let challenge = format!(
            r#"Bearer {error}resource_metadata="{}{METADATA_PATH}{}""#,
            self.origin(request),
            self.path
        );
        HeaderValue::try_from(challenge).unwrap_or(HeaderValue::from_static("Bearer"))
    }
}
