//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use serde_json::Value;
use skills_runtime::Caller;

/// List, call and serve this program's skills.
#[derive(Parser)]
#[command(after_help = EXIT_CODES, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

const EXIT_CODES: &str =
    "Exit codes: 0 done; 1 the call was refused; 2 the arguments are wrong; 3 the service failed;
4 the command could not run.";

#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    Business = 1,
    Arguments = 2,
    Internal = 3,
    CouldNotRun = 4,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "For every command")]
pub struct Common {
    /// The agent to act as [default: default]
    #[arg(long, global = true, value_name = "NAME")]
    pub agent: Option<String>,
    /// The user on whose behalf it acts
    #[arg(long, global = true, value_name = "ID")]
    pub user: Option<String>,
    /// The scopes that it has, separated by commas
    #[arg(long, global = true, value_delimiter = ',')]
    pub scopes: Vec<String>,
    /// Text for its context, or with KEY:=JSON any value
    #[arg(long, global = true, value_name = "KEY=TEXT", value_parser = context_entry)]
    pub context: Vec<(String, Value)>,
    /// Take agents, overrides, more skills and the database from this file
    #[cfg(feature = "hub")]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Append a record of each call to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub audit: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Log the causes of failures, even where standard error is no terminal
    #[arg(long, global = true)]
    pub verbose: bool,
}

fn context_entry(entry: &str) -> Result<(String, Value), String> {
    let (key, value) = entry.split_once('=').ok_or("write KEY=TEXT, or KEY:=JSON")?;
    match key.strip_suffix(':') {
        Some(key) => Ok((key.into(), serde_json::from_str(value).map_err(|error| error.to_string())?)),
        None => Ok((key.into(), value.into())),
    }
}

impl Common {
    pub fn caller(&self) -> Caller {
        self.caller_named(self.agent.as_deref().unwrap_or("default"))
    }

    pub fn caller_named(&self, agent: &str) -> Caller {
        let scopes = self.scopes.iter().map(|scope| scope.trim()).filter(|scope| !scope.is_empty());
        let caller = Caller::new(agent).scopes(scopes);
        let caller = self.user.iter().fold(caller, Caller::user);
        self.context.iter().fold(caller, |caller, (key, value)| caller.context(key, value.clone()))
    }

    /// These options, and then some that came later on the line.
    pub fn and(self, later: Self) -> Self {
        Self {
            agent: later.agent.or(self.agent),
            user: later.user.or(self.user),
            scopes: [self.scopes, later.scopes].concat(),
            context: [self.context, later.context].concat(),
            #[cfg(feature = "hub")]
            config: later.config.or(self.config),
            audit: later.audit.or(self.audit),
            json: self.json || later.json,
            verbose: self.verbose || later.verbose,
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// One line for each skill that the caller may use
    List,
    /// Call a skill. `call NAME --help` describes it
    #[command(after_help = EXIT_CODES)]
    Call(Call),
    /// Talk to a model that has the skills
    #[cfg(feature = "agent")]
    Chat(Chat),
    /// Serve the skills to an MCP client, on standard input and output or over HTTP
    #[cfg(feature = "mcp")]
    Serve(Serve),
    /// Serve a local page that shows what a model sees, tries calls and charts usage
    #[cfg(feature = "inspector")]
    Inspect(Inspect),
    /// Report on audit records: calls, failures, latency, repairs, loops, surges and wrong picks
    #[cfg(feature = "inspector")]
    Usage(Usage),
}

#[derive(Args)]
pub struct Call {
    /// The skill's name, and then its arguments: a JSON object, `--parameter value` pairs, or `-` for
    /// standard input. After the name, a flag that is a parameter of the skill goes to the skill
    #[arg(required = true, trailing_var_arg = true, value_names = ["NAME", "ARGUMENTS"], num_args = 1..)]
    pub words: Vec<String>,
    #[command(flatten)]
    pub approval: Approve,
}

#[derive(Args)]
pub struct Approve {
    /// Approve a skill that asks for confirmation
    #[arg(long)]
    pub yes: bool,
}

/// Our own options among those that follow a skill's name.
#[derive(Parser)]
#[command(name = "call NAME", no_binary_name = true)]
pub struct Trailing {
    #[command(flatten)]
    pub approval: Approve,
    #[command(flatten)]
    pub common: Common,
}

#[cfg(feature = "agent")]
#[derive(Args)]
pub struct Chat {
    /// One message. Without it, each line of standard input is one
    pub message: Option<String>,
    #[command(flatten)]
    pub model: crate::model::ModelOptions,
    /// The system prompt
    #[arg(long, value_name = "TEXT")]
    pub system: Option<String>,
    /// How often the model is asked for one message
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub max_steps: usize,
    /// First list each message's intents as subtasks
    #[arg(long)]
    pub plan: bool,
    #[command(flatten)]
    pub approval: Approve,
}

#[cfg(feature = "mcp")]
#[derive(Args)]
pub struct Serve {
    /// Serve Streamable HTTP on this port or address. Any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "8000")]
    pub http: Option<String>,
    /// The environment variable that holds the bearer token that clients must send [default: `SKILLS_TOKEN`, if set]
    #[arg(long, value_name = "VARIABLE", requires = "http")]
    pub token_env: Option<String>,
    /// The endpoint's URL as clients know it, behind a proxy
    #[arg(long, value_name = "URL", requires = "http")]
    pub public_url: Option<String>,
    /// A Host header to allow, beside loopback's and the public URL's
    #[arg(long, value_name = "HOST", requires = "http")]
    pub allow_host: Vec<String>,
    /// An Origin header to allow, beside loopback's
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    pub allow_origin: Vec<String>,
}

#[cfg(feature = "inspector")]
#[derive(Args)]
pub struct Records {
    /// A JSON Lines log, a SQLite file or a postgres:// URL [default: the store of --config, or the file of --audit]
    #[arg(long, value_name = "SOURCE")]
    pub from: Option<PathBuf>,
}

#[cfg(feature = "inspector")]
#[derive(Args)]
pub struct Inspect {
    /// The port on loopback [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub port: u16,
    #[command(flatten)]
    pub records: Records,
}

#[cfg(feature = "inspector")]
#[derive(Args)]
#[command(after_help = "Here, --agent keeps only that agent's calls.")]
pub struct Usage {
    #[command(flatten)]
    pub records: Records,
    /// Only the calls of the last while, such as 24h or 7d
    #[arg(long, value_name = "DURATION", value_parser = |text: &str| humantime::parse_duration(&text.to_lowercase()))]
    pub last: Option<std::time::Duration>,
    /// Only the calls to this skill
    #[arg(long, value_name = "NAME")]
    pub skill: Option<String>,
}
