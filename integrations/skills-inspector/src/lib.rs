//! See what a model sees of your skills, try them, and see how they are used.
//!
//! [`Inspector`] serves a page from your own program. Its assets are embedded, so it needs no network.
//! [`usage`] makes the page's report on audit records.
//!
//! ```no_run
//! use skills_inspector::{Inspector, usage::Source};
//! use skills_runtime::{Caller, Dispatcher};
//!
//! # async fn inspect(dispatcher: Dispatcher) -> std::io::Result<()> {
//! let inspector = Inspector::new(dispatcher).callers(|| vec![Caller::new("support").scopes(["order:read"])]);
//! let page = inspector.records(Source::new("audit.jsonl")).bind(0).await?;
//! println!("{}", page.url());
//! page.serve(std::future::pending()).await
//! # }
//! ```

mod page;
pub mod usage;

use std::io;
use std::net::Ipv4Addr;

use skills_runtime::{Caller, Dispatcher};
use tokio::net::TcpListener;

/// The settings of the page.
#[must_use]
pub struct Inspector {
    dispatcher: Dispatcher,
    title: String,
    callers: Box<dyn Fn() -> Vec<Caller> + Send + Sync>,
    records: Option<usage::Source>,
}

impl Inspector {
    /// Its calls are made as the agent `default`, with no scopes, and it has no records.
    pub fn new(dispatcher: Dispatcher) -> Self {
        Self {
            dispatcher,
            title: "skills".into(),
            callers: Box::new(|| vec![Caller::new("default")]),
            records: None,
        }
    }

    /// The program's name, for the page's heading.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Whom the page may act as, one caller for each agent. It is asked on every request.
    pub fn callers(self, callers: impl Fn() -> Vec<Caller> + Send + Sync + 'static) -> Self {
        Self { callers: Box::new(callers), ..self }
    }

    /// The audit records that usage is read from.
    pub fn records(self, source: usage::Source) -> Self {
        Self { records: Some(source), ..self }
    }

    /// Opens a port on loopback, or with 0 any free one.
    pub async fn bind(self, port: u16) -> io::Result<Page> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let token = skills_runtime::__shared::random_id::<16>();
        Ok(Page {
            url: format!("http://{}/{token}/", socket.local_addr()?),
            router: page::router(self, &token),
            socket,
        })
    }
}

/// A bound socket, from [`Inspector::bind`].
#[must_use]
pub struct Page {
    socket: TcpListener,
    router: axum::Router,
    url: String,
}

impl Page {
    /// Its address, with the token. Whoever has this can call skills and read records.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until `shutdown` ends.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) -> io::Result<()> {
        tokio::select! { served = axum::serve(self.socket, self.router) => served, () = shutdown => Ok(()) }
    }
}

impl std::fmt::Debug for Inspector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inspector").field("title", &self.title).finish_non_exhaustive()
    }
}

/// Without the token.
impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Page").field("socket", &self.socket).finish_non_exhaustive()
    }
}
