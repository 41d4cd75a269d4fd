//! The Streamable HTTP transport: our own front for credentials and limits, then rmcp's.

mod access;
mod listener;
mod prefetch;
mod resource;
mod service;
mod sessions;
mod shared_sessions;

use std::time::Duration;

use crate::Server;
pub use access::{Access, bearer_token};
pub use listener::Listener;
pub use service::HttpService;

/// The header in which a client of a hub names its conversation.
#[doc(hidden)]
pub const CONVERSATION: &str = "skills-conversation";

/// The dispatcher's limit on arguments, and room for the rest of a message.
const MAX_BODY: usize = skills_runtime::__private::MAX_ARGUMENT_BYTES + (64 << 10);

/// The settings of an HTTP server, from [`Server::http`].
///
/// ```no_run
/// # async fn serve(dispatcher: skills_runtime::Dispatcher) -> std::io::Result<()> {
/// use skills_mcp::{Access, Server};
/// use skills_runtime::Caller;
///
/// let http = Server::new(dispatcher).http(Access::open(Caller::new("local")));
/// http.bind("127.0.0.1:8000").await?.serve(std::future::pending()).await;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Http {
    server: Server,
    access: Access,
    public_url: Option<String>,
    authorization_servers: Vec<String>,
    hosts: Vec<String>,
    origins: Vec<String>,
    max_body: usize,
    max_calls: u32,
    max_connections: u32,
    patience: Duration,
}

impl Server {
    /// Prepares to serve over HTTP, on a socket of its own or inside your own application.
    pub fn http(self, access: Access) -> Http {
        let loopback = ["localhost", "127.0.0.1", "[::1]"];
        Http {
            server: self,
            access,
            public_url: None,
            authorization_servers: Vec::new(),
            hosts: loopback.map(Into::into).into(),
            origins: loopback.map(|host| format!("http://{host}:*")).into(),
            max_body: MAX_BODY,
            max_calls: 256,
            max_connections: 1024,
            patience: Duration::from_secs(30),
        }
    }
}

impl Http {
    /// The endpoint's address as clients know it, such as `https://tools.example.com/mcp`. Its host
    /// is allowed, and it is the resource that the metadata names.
    pub fn public_url(self, url: impl Into<String>) -> Self {
        Self { public_url: Some(url.into()), ..self }
    }

    /// Names an OAuth server in the protected-resource metadata, for clients to get their tokens from.
    pub fn authorization_server(mut self, issuer: impl Into<String>) -> Self {
        self.authorization_servers.push(issuer.into());
        self
    }

    /// Allows a `Host`, with or without a port, beside loopback's. Any other gets a 403.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Allows an `Origin`, such as `https://app.example.com:443`, beside loopback's. Any other gets a 403.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// The largest body, past which a request gets a 413: a little over 4 MiB unless this is called.
    pub fn max_body(self, bytes: usize) -> Self {
        Self { max_body: bytes, ..self }
    }

    /// How many calls may be in flight, past which one gets a 503: 256 unless this is called.
    pub fn max_calls(self, calls: u32) -> Self {
        Self { max_calls: calls, ..self }
    }

    /// How many connections a [`Listener`] holds, past which others wait: 1,024 unless this is called.
    pub fn max_connections(self, connections: u32) -> Self {
        Self { max_connections: connections, ..self }
    }

    /// How long a client may take to send its headers, then its body, or to read on: 30 seconds
    /// unless this is called. It also bounds the authentication function.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }
}
