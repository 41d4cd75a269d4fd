//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use skills_cli::__private::model::ModelOptions;
use skills_runtime::Provider;

/// List, export, check and compare skills. Your package's `main` never runs.
#[derive(Parser)]
#[command(name = "cargo-skills", bin_name = "cargo skills", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub source: Source,
}

const EXIT_CODES: &str =
    "Exit codes: 0 all is well; 1 a skill has errors, or was refused, or a score is under its threshold;
 2 the command could not run;
3 the manifest given to --against is stale; 4 a change breaks callers and has no major version bump.";

#[derive(Args)]
#[command(next_help_heading = "Where the skills come from")]
pub struct Source {
    /// Read a manifest or a list of tools (JSON or JSON Lines; `-` is standard input) instead of a package
    #[arg(long, global = true, value_name = "FILE", conflicts_with_all = ["package", "manifest_path", "features", "all_features", "no_default_features", "bin", "lib"])]
    pub from: Option<PathBuf>,
    /// The package, in a workspace
    #[arg(short, long, global = true, value_name = "NAME")]
    pub package: Option<String>,
    /// The path of Cargo.toml
    #[arg(long, global = true, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, global = true)]
    pub features: Vec<String>,
    /// Turn on all features
    #[arg(long, global = true)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long, global = true)]
    pub no_default_features: bool,
    /// Only this binary
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "lib")]
    pub bin: Option<String>,
    /// Only the library
    #[arg(long, global = true)]
    pub lib: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// One line for each skill
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Everything about one skill
    Show {
        /// The skill's name
        name: String,
        /// Print its entry of the native manifest
        #[arg(long)]
        json: bool,
    },
    /// Write the skills in a provider's format, or another
    Manifest(Export),
    /// Find mistakes, provider limits and descriptions that a model may misread
    Check(Check),
    /// Compare two manifests or lists of tools
    Diff {
        /// The earlier file
        old: PathBuf,
        /// The later file
        new: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show which skills a message selects
    Select(Select),
    /// Test selection, or a model, on the examples or on a file of queries
    Eval(Eval),
    /// Loads a library that was built with the probe, which then ends this process
    #[command(hide = true)]
    LoadProbe { library: PathBuf },
}

#[derive(Args)]
pub struct Export {
    /// A provider's format is the JSON array that it takes as its list of tools
    #[arg(long, value_enum, default_value_t = Format::Native)]
    pub format: Format,
    /// Use the provider's strict mode for each skill that can have it
    #[arg(long)]
    pub strict: bool,
    /// Leave `read_more` and `query_task_result` out of a provider's list
    #[arg(long)]
    pub no_built_ins: bool,
    /// For skill-md: the command whose `call` an agent should run [default: the package's binary, if it uses skills-cli]
    #[arg(long, value_name = "COMMAND")]
    pub program: Option<String>,
    /// Write to this file instead of standard output; for skill-md, into this folder
    #[arg(short, long, value_name = "PATH", required_if_eq("format", "skill-md"))]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Check {
    /// Also compare with this manifest, as it was checked in
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Leave out one kind of warning, everywhere or for one skill
    #[arg(short = 'A', long, value_name = "CODE[:SKILL]", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Select {
    /// What the user says
    #[arg(required_unless_present = "queries", conflicts_with = "queries")]
    pub message: Option<String>,
    /// A file with a message on each line, as text or as an object with a `query`; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub queries: Option<PathBuf>,
    #[command(flatten)]
    pub ranking: Ranking,
    /// Print one JSON array of names for each message
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Eval {
    /// In place of the examples: a file with an object on each line, with `query`, `expected` and perhaps `arguments`
    #[arg(long, value_name = "FILE")]
    pub queries: Option<PathBuf>,
    #[command(flatten)]
    pub ranking: Ranking,
    #[command(flatten)]
    pub model: ModelOptions,
    /// Fail if the score is under this share, such as 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = percent)]
    pub threshold: Option<f64>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Ranking {
    /// How many skills to select, besides their companions [default: 8, or all of up to 20]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Rank by meaning too, with a multilingual model or with this one: a name on Hugging Face, or a folder
    #[arg(long, value_name = "MODEL", num_args = 0..=1, require_equals = true)]
    #[allow(clippy::option_option, reason = "it is how clap tells an option without a value")]
    pub embed: Option<Option<String>>,
    /// An OpenAI-compatible server that has that model, whose key is in `SKILLS_API_KEY`
    #[arg(long, value_name = "URL", requires = "embed")]
    pub embed_url: Option<String>,
}

/// Up to 1, a number without `%` is a fraction.
fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number| (0.0..=100.0).contains(number));
    let number: f64 = number.ok_or("write a share, such as 0.9 or 90%")?;
    Ok(if number <= 1.0 && !text.ends_with('%') { (number * 1e8).round() / 1e6 } else { number })
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Native,
    Openai,
    OpenaiResponses,
    Anthropic,
    Gemini,
    Bedrock,
    Mcp,
    SkillMd,
    Markdown,
}

impl Format {
    pub fn provider(self) -> Option<Provider> {
        Some(match self {
            Self::Openai => Provider::OpenAi,
            Self::OpenaiResponses => Provider::OpenAiResponses,
            Self::Anthropic => Provider::Anthropic,
            Self::Gemini => Provider::Gemini,
            Self::Bedrock => Provider::Bedrock,
            Self::Mcp => Provider::Mcp,
            Self::Native | Self::SkillMd | Self::Markdown => return None,
        })
    }
}
