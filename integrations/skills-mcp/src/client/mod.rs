//! The other side: another server's tools as skills of a dispatcher.

mod call;
mod connection;
mod link;
mod redirects;
mod tools;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue};
use parking_lot::Mutex;
use skills_runtime::__shared::random_id;
use skills_runtime::{Dispatcher, Registry, Report, Update};
use tokio::task::JoinHandle;

pub use link::Link;
pub use redirects::within_origin;
pub use tools::portable;

/// A hub, or any other MCP server, whose tools are to be called through a dispatcher.
///
/// ```no_run
/// # async fn mount(dispatcher: skills_runtime::Dispatcher, token: &str) -> std::io::Result<()> {
/// let hub = skills_mcp::Remote::http("https://tools.example.com/mcp").token(token).prefix("hub_");
/// let mount = hub.mount(&dispatcher).await?;
/// // The dispatcher has the hub's skills until `mount` is dropped.
/// # Ok(())
/// # }
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Remote {
    address: Address,
    prefix: String,
    headers: Vec<(String, String)>,
}

#[derive(Clone, PartialEq, Eq)]
enum Address {
    Url(String),
    Command {
        words: Vec<OsString>,
        environment: Vec<(OsString, Option<OsString>)>,
        directory: Option<PathBuf>,
    },
}

impl Remote {
    /// A Streamable HTTP endpoint. Redirects are followed only within its origin.
    pub fn http(url: impl Into<String>) -> Self {
        Self::at(Address::Url(url.into()))
    }

    /// A program that serves on stdio, and is started again if it ends. It gets the variables that
    /// `command` sets, and inherits none.
    pub fn stdio(command: &std::process::Command) -> Self {
        Self::at(Address::Command {
            words: [command.get_program()].into_iter().chain(command.get_args()).map(Into::into).collect(),
            environment: command
                .get_envs()
                .map(|(name, value)| (name.into(), value.map(Into::into)))
                .collect(),
            directory: command.get_current_dir().map(Into::into),
        })
    }

    fn at(address: Address) -> Self {
        Self { address, prefix: String::new(), headers: Vec::new() }
    }

    /// The bearer token for each HTTP request.
    pub fn token(self, token: &str) -> Self {
        self.header("authorization", format!("Bearer {}", token.trim()))
    }

    /// A header for each HTTP request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Goes before each tool's name.
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Starts to connect, and keeps connected for as long as the link or one of its skills lives.
    /// It is for a host that wants to choose or change the skills; otherwise use [`Remote::mount`].
    pub fn link(self) -> Link {
        Link::new(self)
    }

    /// Adds the server's tools to a dispatcher, follows their changes, and reconnects.
    ///
    /// # Errors
    /// When the first attempt to connect and list them fails.
    pub async fn mount(self, dispatcher: &Dispatcher) -> io::Result<Mount> {
        // Sorted after the layers of a host, whose own skills keep their names.
        let layer = format!("~{}", random_id::<16>());
        let place = Place { dispatcher: dispatcher.clone(), layer, prefix: self.prefix.clone() };
        let mut link = self.link();
        link.ready().await?;
        place.fill(link.skills(Some, |skill| skill)).map_err(io::Error::other)?;
        let place = Arc::new(Mutex::new(Some(place)));
        let followed = Arc::clone(&place);
        let following = tokio::spawn(async move {
            loop {
                link.changed().await;
                let skills = link.skills(Some, |skill| skill);
                if let Some(Err(report)) = followed.lock().as_ref().map(|place| place.fill(skills)) {
                    tracing::error!(%report, "a server's new tools could not be mounted, so the old ones stay");
                }
            }
        });
        Ok(Mount { place, following })
    }

    fn header_map(&self) -> io::Result<HeaderMap> {
        let parse = |(name, value): &(String, String)| {
            let invalid = || io::Error::other(format!("the header `{name}` or its value is not valid"));
            let mut value = HeaderValue::try_from(value).map_err(|_| invalid())?;
            value.set_sensitive(true);
            Ok((HeaderName::try_from(name).map_err(|_| invalid())?, value))
        };
        self.headers.iter().map(parse).collect()
    }
}

/// Without its address, which may hold a key.
impl std::fmt::Debug for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Remote").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}

/// A server's tools in a dispatcher, from [`Remote::mount`]. Dropping it takes them out.
#[derive(Debug)]
#[must_use = "dropping it unmounts the skills"]
pub struct Mount {
    /// Emptied on drop, so that a late change cannot bring the skills back.
    place: Arc<Mutex<Option<Place>>>,
    following: JoinHandle<()>,
}

#[derive(Debug)]
struct Place {
    dispatcher: Dispatcher,
    layer: String,
    prefix: String,
}

impl Place {
    fn fill(&self, skills: Registry) -> Result<(), Report> {
        self.dispatcher.update(Update::new().layer(&self.layer, Update::new().mount(&self.prefix, skills)))
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        self.following.abort();
        if let Some(Err(report)) = self.place.lock().take().map(|place| place.fill(Registry::new())) {
            tracing::error!(%report, "a server's tools could not be unmounted");
        }
    }
}
