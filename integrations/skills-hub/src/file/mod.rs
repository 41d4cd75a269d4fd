//! The file as it is written.

mod agent;
mod parameters;
mod redaction;
mod server;
mod skill;
mod source;
mod store;
mod wording;

use std::io;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use skills_runtime::{Finding, Report};
use toml::Spanned;

pub(crate) use parameters::{Parameter, Parameters};
pub(crate) use server::{Choice, Server};
pub(crate) use skill::Skill;
pub(crate) use source::{Fault, Source};

pub(crate) type Text = Spanned<String>;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    pub store: store::Store,
    pub agents: IndexMap<Text, agent::Agent>,
    pub overrides: IndexMap<Text, wording::Override>,
    pub skills: Vec<Spanned<Skill>>,
    pub servers: IndexMap<Text, Server>,
}

pub(crate) async fn read(path: &Path) -> Result<String, Report> {
    let cause = match tokio::fs::read_to_string(path).await {
        // More likely cut short than meant.
        Ok(text) if text.trim().is_empty() => "it is empty".into(),
        // TOML would keep them in a text of several lines.
        Ok(text) => return Ok(text.replace("\r\n", "\n")),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => "it is not UTF-8; save it as that".into(),
        Err(error) => error.to_string(),
    };
    Err(Finding::error("file", format!("cannot read {}: {cause}", path.display())).into())
}
