//! One skill service for many agents, set up by a file that is watched.
//!
//! The file names agents, overrides the wording and limits of skills, and declares skills that need
//! no compiling: HTTP endpoints, commands and the tools of other MCP servers. `serve --config` in
//! `skills-cli` does this:
//!
//! ```no_run
//! use skills_hub::Hub;
//! use skills_runtime::{Dispatcher, Registry};
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let hub = Hub::load("skills.toml").await?;
//! let builder = hub.attach(Dispatcher::builder(Registry::linked()?));
//! let dispatcher = hub.database().await?.attach(builder).start().await?;
//!
//! let agents = hub.agents();
//! let listener = agents.server(dispatcher.clone()).http(agents.access()).bind("127.0.0.1:8000").await?;
//! tokio::spawn(hub.watch(dispatcher));
//! listener.serve(std::future::pending()).await;
//! # Ok(())
//! # }
//! ```

mod adapters;
mod agents;
mod config;
mod file;
mod template;
mod watch;

use std::io;
use std::path::{Path, PathBuf};

use skills_runtime::{Dispatcher, DispatcherBuilder, Finding, Report};
use skills_store::{Database, Settings};

pub use agents::Agents;
use config::Config;

/// A configuration file that has been read.
#[must_use]
pub struct Hub {
    path: PathBuf,
    config: Config,
    agents: Agents,
}

impl Hub {
    /// Reads the file, and connects to the servers that it names. One that is out of reach is
    /// logged, and its tools come when it does.
    ///
    /// # Errors
    /// What is wrong with the file, by line. A name that matches no skill shows only when the
    /// dispatcher is built.
    pub async fn load(path: impl AsRef<Path>) -> Result<Self, Report> {
        let path = path.as_ref().to_owned();
        let mut config = Config::parse(&path, file::read(&path).await?, None)?;
        for finding in config.connect().await {
            tracing::warn!("{}", finding.help("it is tried again, and its tools are added when it answers"));
        }
        let agents = Agents::default();
        agents.replace(&config.agents);
        Ok(Self { path, config, agents })
    }

    /// Gives a dispatcher the file's skills, overrides and policies.
    pub fn attach(&self, builder: DispatcherBuilder) -> DispatcherBuilder {
        let agents = self.agents();
        builder.update(self.config.layer()).resume_as(move |caller| agents.current(caller))
    }

    /// Opens the file's `[store]`, which by default is SQLite, beside the file.
    pub async fn database(&self) -> io::Result<Database> {
        let (location, settings) = self.config.store.clone();
        settings.open(location).await
    }

    /// The same for a process that only tries calls: it takes over no other's tasks, and deletes no
    /// record, task or page.
    pub async fn database_as_guest(&self) -> io::Result<Database> {
        let (location, Settings { lease, .. }) = self.config.store.clone();
        Settings { lease, takes_over: false, ..Settings::default() }.open(location).await
    }

    /// Where that store is: a path, or a URL that may hold a password. It reads only `[store]`, and
    /// so needs none of the file's other variables.
    ///
    /// # Errors
    /// What is wrong with the file's form, or with `[store]`.
    pub async fn store_of(path: impl AsRef<Path>) -> Result<PathBuf, Report> {
        let text = file::read(path.as_ref()).await?;
        let mut source = file::Source::new(path.as_ref(), &text);
        let store = source.parse()?.store;
        source
            .noting(|source| store.located(source))
            .map(|(location, _)| location)
            .ok_or_else(|| Report::new(source.findings))
    }

    /// The file's agents, which change with it.
    pub fn agents(&self) -> Agents {
        self.agents.clone()
    }

    /// What [`Manifest::check`](skills_runtime::Manifest::check) finds about the file's own skills,
    /// and the names in the file that match none of a server's tools.
    pub fn lint(&self, dispatcher: &Dispatcher) -> Report {
        let (all, path) =
            (watch::lint(&self.config.mentions, &dispatcher.registry()), self.path.display().to_string());
        let is_own = |finding: &&Finding| {
            [&finding.location, &finding.other_location].into_iter().flatten().any(|place| place.file == path)
        };
        Report::new(all.findings().iter().filter(is_own).cloned().collect())
    }
}

impl std::fmt::Debug for Hub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hub").field("path", &self.path).finish_non_exhaustive()
    }
}
