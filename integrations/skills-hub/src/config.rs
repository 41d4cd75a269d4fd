//! One good state of the file, ready to be applied.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use skills_mcp::{Link, Remote};
use skills_runtime::__private::lints;
use skills_runtime::spec::Location;
use skills_runtime::{AgentPolicy, Finding, Manifest, Registry, Report, Severity, Update};
use skills_store::Settings;

use crate::agents::Roster;
use crate::file::{self, File, Source};

pub(crate) struct Config {
    pub text: String,
    pub store: (PathBuf, Settings),
    pub agents: Roster,
    pub servers: Vec<Server>,
    /// Each name of a skill that a policy or an override has.
    pub mentions: Vec<(String, Location)>,
    skills: Registry,
    /// Overrides and policies, which come after all skills.
    rules: Update,
    /// Agents that earlier states had. A request of theirs may still be on its way.
    former_agents: BTreeSet<String>,
    secrets: Vec<String>,
}

pub(crate) struct Server {
    pub link: Link,
    remote: Remote,
    is_new: bool,
    name: String,
    location: Location,
    choice: file::Choice,
}

impl Config {
    /// A server whose settings are as they were `earlier` keeps its connection.
    pub fn parse(path: &Path, text: String, earlier: Option<&Self>) -> Result<Self, Report> {
        let mut source = Source::new(path, &text);
        let File { store, agents, overrides, skills, servers } = source.parse()?;
        let store = source.noting(|source| store.located(source)).unwrap_or_default();
        let (mut roster, mut rules) = (Roster::default(), Update::new());
        for (name, entry) in overrides {
            rules = entry.added_to(rules, &name, &mut source);
        }
        for (name, agent) in agents {
            rules = agent.policy_added_to(rules, name.get_ref(), &mut source);
            source.noting(|source| agent.enrol(&name, &mut roster, source));
        }
        let has_children = skills.iter().any(|skill| skill.get_ref().starts_child())
            || servers.values().any(file::Server::starts_child);
        let skills: Vec<_> = skills
            .into_iter()
            .filter_map(|skill| source.noting(|source| file::Skill::declared(skill, source)))
            .collect();
        let remotes: Vec<_> = servers
            .into_iter()
            .filter_map(|(name, server)| {
                Some((
                    source.noting(|source| server.remote(&name, source))?,
                    source.location(&name),
                    name.into_inner(),
                ))
            })
            .collect();

        let (specs, skills): (Vec<_>, Vec<_>) = skills.into_iter().unzip();
        let Source { findings, mentions, secrets, .. } = source;
        let linted = Manifest::new(specs).check();
        let errors = linted.findings().iter().cloned().filter_map(|mut finding| {
            // Elsewhere a default is only shown. Here it is sent.
            let is_error = finding.severity == Severity::Error || finding.code == lints::general::default;
            finding.severity = Severity::Error;
            is_error.then_some(finding)
        });
        let (registry, report) = Registry::new()
            .with_sound(skills.into_iter().map(|skill| skill.hiding(secrets.iter().map(String::as_str))));
        let report = report.with(findings.into_iter().chain(errors));
        if report.has_errors() {
            return Err(report);
        }
        if has_children {
            keep_environment_private();
        }
        let servers = remotes.into_iter().map(|((remote, choice), location, name)| {
            let kept =
                earlier.and_then(|earlier| earlier.servers.iter().find(|server| server.remote == remote));
            let link = kept.map_or_else(|| remote.clone().link(), |server| server.link.clone());
            Server { link, remote, is_new: kept.is_none(), name, location, choice }
        });
        let known = earlier
            .into_iter()
            .flat_map(|earlier| earlier.former_agents.iter().chain(earlier.agents.callers.keys()));
        Ok(Self {
            former_agents: known.filter(|name| !roster.callers.contains_key(*name)).cloned().collect(),
            servers: servers.collect(),
            skills: registry,
            agents: roster,
            text,
            store,
            mentions,
            rules,
            secrets,
        })
    }

    /// Waits for the servers that are new, and says which are out of reach.
    pub async fn connect(&mut self) -> Vec<Finding> {
        let attempts = self.servers.iter_mut().filter(|server| server.is_new).map(|server| async {
            let cause = server.link.ready().await.err()?;
            let message = format!("the server `{}` is out of reach: {cause}", server.name);
            let message = self
                .secrets
                .iter()
                .fold(message, |message, secret| message.replace(secret, skills_runtime::__private::HIDDEN));
            Some(Finding::error("server", message).at(server.location.clone()))
        });
        join_all(attempts.collect::<Vec<_>>()).await.into_iter().flatten().collect()
    }

    pub fn layer(&self) -> Update {
        let secrets = || self.secrets.iter().map(String::as_str);
        let layer = self.servers.iter().fold(
            Update::new().add_skills(self.skills.clone()),
            |layer, Server { link, choice, .. }| {
                layer.mount(
                    &choice.prefix,
                    link.skills(|spec| choice.applied_to(spec), |skill| skill.hiding(secrets())),
                )
            },
        );
        let nothing = || AgentPolicy::new().allow(None::<&str>);
        let layer = self.former_agents.iter().fold(layer, |layer, name| layer.narrow(name, nothing()));
        Update::new().layer("hub", layer.and(self.rules.clone()))
    }
}

/// Or a child could read this process's whole environment in `/proc`.
fn keep_environment_private() {
    #[cfg(target_os = "linux")]
    if let Err(cause) = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)
    {
        tracing::warn!(%cause, "child processes may be able to read this one's environment");
    }
}
