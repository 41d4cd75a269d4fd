//! Following the file, and the servers that it names.

use std::collections::HashSet;
use std::convert::Infallible;
use std::future::pending;
use std::path::Path;
use std::time::Duration;

use futures_util::future::select_all;
use skills_runtime::spec::Location;
use skills_runtime::{Dispatcher, Finding, Registry, Report, Severity, Update};
use tokio::time::sleep;

use crate::config::Config;
use crate::{Hub, file};

/// Reading sees a change however it was made: in place, by a rename, through a link or on another machine.
const INTERVAL: Duration = Duration::from_millis(100);
/// Half a file may be valid, and allow more than the whole.
const SETTLED: Duration = Duration::from_millis(40);
const TRY_AGAIN: Duration = Duration::from_secs(5);

type Reading = Result<String, Report>;

/// When the file as it was last seen is to be applied.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Nothing,
    Now,
    /// Only a server was missing.
    Again,
}

impl Next {
    async fn due(self) {
        match self {
            Self::Nothing => pending().await,
            Self::Now => {}
            Self::Again => sleep(TRY_AGAIN).await,
        }
    }
}

impl Hub {
    /// Applies each change of the file, or of a server's tools, to the dispatcher that it was
    /// [attached](Hub::attach) to. A bad change is logged through `tracing`, and changes nothing.
    /// So are lint findings, at the start and after each change.
    pub async fn watch(mut self, dispatcher: Dispatcher) -> Infallible {
        let (mut seen, mut next) = (Ok(self.config.text.clone()), Next::Nothing);
        self.log_lint(&dispatcher);
        loop {
            let applied = tokio::select! {
                reading = changed(&self.path, &seen) => {
                    (seen, next) = (reading, Next::Now);
                    continue;
                }
                () = next.due() => {
                    let is_again = std::mem::replace(&mut next, Next::Nothing) == Next::Again;
                    // A server that hangs must not hold up a later change, which may take a permission away.
                    let prepared = tokio::select! {
                        prepared = self.prepare(seen.clone()) => prepared,
                        reading = changed(&self.path, &seen) => {
                            (seen, next) = (reading, Next::Now);
                            continue;
                        }
                    };
                    match prepared {
                        Ok((config, unreached)) if unreached.is_empty() => self.apply(config, &dispatcher),
                        Ok((_, unreached)) => {
                            next = Next::Again;
                            if is_again {
                                continue;
                            }
                            Err(Report::new(unreached))
                        }
                        Err(report) => Err(report),
                    }
                }
                () = tools_changed(&mut self.config) => {
                    match dispatcher.update(self.config.layer()) {
                        Ok(()) => {
                            tracing::info!("a server's tools have changed");
                            self.log_lint(&dispatcher);
                        }
                        Err(report) => tracing::error!("a change of a server's tools is not applied:\n{report}"),
                    }
                    continue;
                }
            };
            let path = self.path.display();
            match applied {
                Ok(()) => {
                    tracing::info!("{path} is applied");
                    self.log_lint(&dispatcher);
                }
                Err(report) => {
                    tracing::error!("{path} is not applied, and the last good one stays:\n{report}");
                }
            }
        }
    }

    /// With the new servers that are out of reach.
    async fn prepare(&self, reading: Reading) -> Result<(Config, Vec<Finding>), Report> {
        let mut config = Config::parse(&self.path, reading?, Some(&self.config))?;
        let unreached = config.connect().await;
        Ok((config, unreached))
    }

    fn apply(&mut self, config: Config, dispatcher: &Dispatcher) -> Result<(), Report> {
        // In this order, so that no agent is let in before its policy holds.
        dispatcher.update(config.layer())?;
        self.agents.replace(&config.agents);
        if config.agents.callers != self.config.agents.callers {
            // A subscriber that was quick to ask again has a list for its old scopes.
            dispatcher.update(Update::new())?;
        }
        if config.store != self.config.store {
            tracing::warn!("a change to [store] takes effect only after a restart");
        }
        self.config = config;
        Ok(())
    }

    /// On another thread, since thousands of skills take a while.
    fn log_lint(&self, dispatcher: &Dispatcher) {
        let (mentions, registry) = (self.config.mentions.clone(), dispatcher.registry());
        tokio::task::spawn_blocking(move || {
            for finding in lint(&mentions, &registry).findings() {
                match finding.severity {
                    Severity::Note => tracing::debug!("{finding}"),
                    Severity::Warning | Severity::Error => tracing::warn!("{finding}"),
                }
            }
        });
    }
}

async fn changed(path: &Path, seen: &Reading) -> Reading {
    loop {
        sleep(INTERVAL).await;
        let reading = file::read(path).await;
        if reading != *seen {
            sleep(SETTLED).await;
            if file::read(path).await == reading {
                return reading;
            }
        }
    }
}

async fn tools_changed(config: &mut Config) {
    if config.servers.is_empty() {
        return pending().await;
    }
    select_all(config.servers.iter_mut().map(|server| Box::pin(server.link.changed()))).await;
}

pub(crate) fn lint(mentions: &[(String, Location)], registry: &Registry) -> Report {
    let names: HashSet<_> = registry.names().collect();
    let unmatched =
        mentions.iter().filter(|(name, _)| !names.contains(name.as_str())).map(|(name, location)| {
            let finding = Finding::warning("unknown-skill", format!("no server has the tool `{name}` now"));
            finding.at(location.clone()).help("if one comes to have it, this line will hold")
        });
    registry.manifest().map_or_else(|report| report, |manifest| manifest.check()).with(unmatched)
}
