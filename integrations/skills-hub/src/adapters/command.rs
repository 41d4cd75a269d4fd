//! Running a command: with no shell, a clean environment, and a process group that ends with it.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use indexmap::IndexMap;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use serde::Deserialize;
use serde_json::Value;
use skills_runtime::{Answer, Error};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use toml::Spanned;

use super::words::{Entry, Words};
use super::{MAX_COMPLAINT, MAX_OUTPUT, Manner, json, opening, too_long};
use crate::file::{Fault, Text};
use crate::template::{Arguments, Scope, Template};

/// The variables that a child gets unasked.
pub(crate) const INHERITED: [&str; 12] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "TZ",
    "TMPDIR",
    "SYSTEMROOT",
    "PATHEXT",
    "USERPROFILE",
    "APPDATA",
    "TEMP",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandEntry {
    run: Vec<Spanned<Entry>>,
    #[serde(default)]
    env: IndexMap<String, Text>,
    directory: Option<String>,
    stdin: Option<Text>,
    #[serde(default)]
    json_in: bool,
    #[serde(default)]
    json_out: bool,
    ok_codes: Option<Vec<i32>>,
}

pub(crate) struct Program {
    path: PathBuf,
    directory: PathBuf,
}

impl Program {
    pub fn new(name: &Text, directory: Option<&str>, scope: &mut Scope<'_, '_>) -> Result<Self, Fault> {
        let template = scope.public(name)?;
        if template.names().next().is_some() {
            return Err(Fault::at(name, "an argument cannot choose the program"));
        }
        let directory = std::path::absolute(scope.source.directory().join(directory.unwrap_or(".")));
        let (directory, path) = (
            directory.map_err(|error| Fault::at(name, error.to_string()))?,
            PathBuf::from(template.constant()),
        );
        Ok(Self { path: if path.components().count() > 1 { directory.join(path) } else { path }, directory })
    }

    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.path);
        command.current_dir(&self.directory).env_clear();
        command.envs(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }
}

pub(crate) struct Command {
    program: Program,
    words: Words,
    environment: Vec<(String, Template)>,
    input: Input,
    gives_json: bool,
    ok_codes: Vec<i32>,
    manner: Manner,
}

enum Input {
    Nothing,
    Text(Template),
    Json,
}

impl Command {
    pub fn new(
        place: &Spanned<CommandEntry>,
        manner: Manner,
        scope: &mut Scope<'_, '_>,
    ) -> Result<Self, Fault> {
        let entry = place.get_ref();
        let Some((Entry::Word(name), first, rest)) =
            entry.run.split_first().map(|(first, rest)| (first.get_ref(), first, rest))
        else {
            return Err(Fault::at(place, "`run` starts with the program"));
        };
        let program =
            Program::new(&Text::new(first.span(), name.clone()), entry.directory.as_deref(), scope)?;
        let words = Words::new(name, rest, scope)?;
        let environment = entry
            .env
            .iter()
            .map(|(name, text)| Ok((name.clone(), scope.omissible(text)?)))
            .collect::<Result<_, _>>()?;
        let input = match &entry.stdin {
            Some(text) if entry.json_in => {
                return Err(Fault::at(text, "a command has `stdin` or `json_in`, not both"));
            }
            Some(text) => Input::Text(scope.omissible(text)?),
            None if entry.json_in => {
                scope.take_rest();
                Input::Json
            }
            None => Input::Nothing,
        };
        let ok_codes = entry.ok_codes.clone().unwrap_or(vec![0]);
        Ok(Self { program, words, environment, input, gives_json: entry.json_out, ok_codes, manner })
    }

    pub async fn run(&self, arguments: &Arguments) -> Result<Answer, Error> {
        let mut group = self.start(arguments)?;
        let input = match &self.input {
            Input::Nothing => String::new(),
            Input::Text(template) => template.render(arguments).unwrap_or_default(),
            Input::Json => format!("{}\n", Value::from(arguments.clone())),
        };
        let (stdin, stdout, stderr) =
            (group.0.stdin().take(), group.0.stdout().take(), group.0.stderr().take());
        let (Some(mut stdin), Some(mut stdout), Some(stderr)) = (stdin, stdout, stderr) else {
            return Err(Error::unsettled("the command has no pipes"));
        };
        // It need not read its input.
        let writing = async move { stdin.write_all(input.as_bytes()).await.or(Ok(())) };
        let mut output = Vec::new();
        let reading = async {
            (&mut stdout).take(MAX_OUTPUT as u64 + 1).read_to_end(&mut output).await?;
            if output.len() > MAX_OUTPUT && self.manner.is_read_only {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            // An effect is not stopped halfway for being talkative.
            tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await
        };
        let ending = async move {
            group.0.inner_mut().wait().await?;
            // What it left behind holds the pipes. As a container's first process, the hub also reaps it.
            drop(group.0.start_kill());
            group.0.wait().await
        };
        let ended = tokio::try_join!(ending, tail(stderr), reading, writing);
        let text = String::from_utf8_lossy(&output[..output.len().min(MAX_OUTPUT)]);
        match ended {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Ok(too_long(&text)),
            Err(error) => Err(Error::unsettled(error)),
            Ok((status, complaint, ..))
                if !status.code().is_some_and(|code| self.ok_codes.contains(&code)) =>
            {
                let said = if complaint.trim().is_empty() { opening(&text) } else { &complaint };
                Err(self.manner.failure(&format!("its command ended with {status}"), said))
            }
            Ok(_) if output.len() > MAX_OUTPUT => Ok(too_long(&text)),
            Ok(_) if self.gives_json => {
                json(&text).map_err(|error| Error::unsettled(format!("its command printed no JSON: {error}")))
            }
            Ok(_) if text.is_empty() => {
                Ok(if self.manner.is_read_only { "There was no output.".into() } else { ().into() })
            }
            Ok(_) => Ok(text.into_owned().into()),
        }
    }

    fn start(&self, arguments: &Arguments) -> Result<Group, Error> {
        let mut command = self.program.command();
        command
            .args(self.words.render(arguments)?)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.envs(
            self.environment.iter().filter_map(|(name, template)| Some((name, template.render(arguments)?))),
        );
        let mut command = CommandWrap::from(tokio::process::Command::from(command));
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        command.spawn().map(Group).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput => Error::invalid("a command cannot be given a NUL character"),
            io::ErrorKind::ArgumentListTooLong => Error::invalid("the arguments are too long for a command"),
            _ => Error::internal(format!("cannot start `{}`: {error}", self.program.path.display())),
        })
    }
}

struct Group(Box<dyn ChildWrapper>);

impl Drop for Group {
    fn drop(&mut self) {
        // It fails if all have ended.
        drop(self.0.start_kill());
    }
}

/// The last of it, where the cause usually is.
async fn tail(mut stream: impl AsyncRead + Unpin) -> io::Result<String> {
    let (mut kept, mut is_cut) = (Vec::with_capacity(2 * MAX_COMPLAINT), false);
    while stream.read_buf(&mut kept).await? > 0 {
        is_cut |= kept.drain(..kept.len().saturating_sub(MAX_COMPLAINT)).len() > 0;
    }
    let text = String::from_utf8_lossy(&kept);
    // Half a word may be half a secret, which would not be hidden.
    Ok(if is_cut { text.trim_start_matches(|c: char| !c.is_whitespace()) } else { &text }.into())
}
