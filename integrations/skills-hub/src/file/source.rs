//! What reading a file gathers on its way: faults with their lines, and secrets.

use std::path::Path;

use skills_mcp::__private::portable;
use skills_runtime::__private::Lines;
use skills_runtime::spec::Location;
use skills_runtime::{Finding, Report};
use toml::Spanned;

use super::{File, Text};
use crate::adapters::INHERITED;

/// Hiding anything shorter would mangle results.
const MIN_SECRET_CHARS: usize = 8;

pub(crate) struct Source<'a> {
    pub path: &'a Path,
    text: &'a str,
    lines: Lines,
    pub findings: Vec<Finding>,
    pub mentions: Vec<(String, Location)>,
    pub secrets: Vec<String>,
}

pub(crate) struct Fault {
    offset: usize,
    message: String,
}

impl Fault {
    pub fn at<T>(place: &Spanned<T>, message: impl Into<String>) -> Self {
        Self { offset: place.span().start, message: message.into() }
    }
}

impl<'a> Source<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self {
            path,
            text,
            lines: Lines::new(text),
            findings: Vec::new(),
            mentions: Vec::new(),
            secrets: Vec::new(),
        }
    }

    /// The message leaves the line itself out, which may hold a key.
    pub fn parse(&self) -> Result<File, Report> {
        toml::from_str(self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            self.finding(Fault { offset, message: error.message().trim().into() }).into()
        })
    }

    /// What relative paths start from.
    pub fn directory(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn location<T>(&self, place: &Spanned<T>) -> Location {
        self.location_of(place.span().start)
    }

    fn location_of(&self, offset: usize) -> Location {
        let line = self.lines.of(offset);
        Location::new(self.path.display().to_string(), line.try_into().unwrap_or(u32::MAX))
    }

    fn finding(&self, Fault { offset, message }: Fault) -> Finding {
        Finding::error("config", message).at(self.location_of(offset))
    }

    /// So that one reading reports a fault in each entry.
    pub fn noting<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Option<T> {
        read(self).map_err(|fault| self.findings.push(self.finding(fault))).ok()
    }

    /// Notes that a skill is named here.
    pub fn mention(&mut self, name: &Text) -> Location {
        let spelt = portable(name.get_ref());
        if spelt != *name.get_ref() {
            self.findings.push(self.finding(Fault::at(
                name,
                format!("no skill can have this name; a server's tool would be `{spelt}`"),
            )));
        }
        self.mentions.push((name.get_ref().clone(), self.location(name)));
        self.location(name)
    }

    /// An environment variable, whose value is then kept out of results and errors.
    pub fn secret(&mut self, name: &str) -> Result<String, String> {
        let value = std::env::var(name).unwrap_or_default().trim().to_owned();
        if value.is_empty() {
            let is_name = name.len() <= 64
                && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
            // What stands in place of a name may be the secret itself.
            let named = if is_name { name } else { "that is named here" };
            return Err(format!("the environment variable {named} is not set, or is empty"));
        }
        if value.chars().count() >= MIN_SECRET_CHARS && !INHERITED.contains(&name) {
            self.secrets.push(value.clone());
        }
        Ok(value)
    }
}
