//! `[servers.NAME]`.

use indexmap::IndexMap;
use serde::Deserialize;
use skills_mcp::__private::portable;
use skills_mcp::Remote;
use skills_runtime::spec::SkillSpec;

use super::{Fault, Parameters, Source, Text};
use crate::adapters::Program;
use crate::template::Scope;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Server {
    url: Option<Text>,
    token_env: Option<Text>,
    headers: IndexMap<String, Text>,
    run: Vec<Text>,
    env: IndexMap<String, Text>,
    directory: Option<String>,
    prefix: Option<Text>,
    only: Option<Vec<Text>>,
    scopes: Vec<String>,
}

/// Which of a server's tools are taken, and what they need here.
pub(crate) struct Choice {
    pub prefix: String,
    only: Option<Vec<String>>,
    scopes: Vec<String>,
}

impl Server {
    pub fn starts_child(&self) -> bool {
        !self.run.is_empty()
    }

    pub fn remote(self, name: &Text, source: &mut Source<'_>) -> Result<(Remote, Choice), Fault> {
        let prefix =
            self.prefix.as_ref().map_or_else(|| format!("{name}_"), |prefix| prefix.get_ref().clone());
        if !prefix.starts_with(|c: char| c.is_ascii_alphabetic()) || portable(&prefix) != prefix {
            let message = "a `prefix` starts with a letter, and has only letters, digits, `_` and `-`";
            return Err(Fault::at(self.prefix.as_ref().unwrap_or(name), message));
        }
        let token = self
            .token_env
            .as_ref()
            .map(|name| source.secret(name.get_ref()).map_err(|cause| Fault::at(name, cause)))
            .transpose()?;
        let mut prefixed = |tool: Text| {
            let name = Text::new(tool.span(), prefix.clone() + &portable(tool.get_ref()));
            source.mention(&name);
            name.into_inner()
        };
        let only = self.only.map(|only| only.into_iter().map(&mut prefixed).collect());
        let none = Parameters::default();
        let mut scope = Scope::new(&none, source);
        let remote = match (&self.url, &self.run[..]) {
            (Some(url), []) if self.env.is_empty() && self.directory.is_none() => {
                let mut remote = token
                    .iter()
                    .fold(Remote::http(scope.constant(url)?), |remote, token| remote.token(token));
                for (header, value) in &self.headers {
                    remote = remote.header(header, scope.constant(value)?);
                }
                remote
            }
            (None, [program, words @ ..]) if self.headers.is_empty() && token.is_none() => {
                let mut command = Program::new(program, self.directory.as_deref(), &mut scope)?.command();
                for word in words {
                    command.arg(scope.public(word)?.constant());
                }
                for (variable, value) in &self.env {
                    command.env(variable, scope.constant(value)?);
                }
                Remote::stdio(&command)
            }
            _ => {
                return Err(Fault::at(
                    name,
                    "a server has either `url`, with `token_env` or `headers`; or `run`, with `env` or `directory`",
                ));
            }
        };
        Ok((remote.prefix(&prefix), Choice { prefix, only, scopes: self.scopes }))
    }
}

impl Choice {
    pub fn applied_to(&self, mut spec: SkillSpec) -> Option<SkillSpec> {
        spec.access.scopes.clone_from(&self.scopes);
        self.only.as_ref().is_none_or(|only| only.contains(&spec.name)).then_some(spec)
    }
}
