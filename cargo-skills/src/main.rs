//! `cargo skills`: the skills of a package, or of any list of tools, without running the program.

mod build_settings;
mod check;
mod cli;
mod eval;
mod export;
mod package;
mod probe;
mod queries;
mod select;
mod source;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use skills_cli::__private::{terminal, view};
use skills_runtime::Report;

use cli::{Cli, Command};

/// The exit codes, as `--help` lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Fine = 0,
    Errors = 1,
    CouldNotRun = 2,
    Stale = 3,
    Broken = 4,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name on.
    let arguments = std::env::args_os()
        .enumerate()
        .filter(|(at, word)| *at != 1 || word != "skills")
        .map(|(_, word)| word);
    let verdict = terminal::print(|out| run(&Cli::parse_from(arguments), out));
    ExitCode::from(verdict.unwrap_or_else(|error| complain(&error)) as u8)
}

fn run(cli: &Cli, out: &mut impl Write) -> anyhow::Result<Verdict> {
    let manifest = || source::Skills::load(&cli.source)?.into_manifest();
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build();
    match &cli.command {
        Command::List { json } => view::list(&manifest()?, *json, out).map(|()| Verdict::Fine),
        Command::Show { name, json } => view::show(&manifest()?, name, *json, out).map(|()| Verdict::Fine),
        Command::Manifest(options) => export::run(options, &cli.source, out),
        Command::Check(options) => check::run(options, &cli.source, out),
        Command::Diff { old, new, json } => check::diff(&source::read(old)?, &source::read(new)?, *json, out),
        Command::Select(options) => runtime()?.block_on(select::run(options, &manifest()?, out)),
        Command::Eval(options) => runtime()?.block_on(eval::run(options, &manifest()?, out)),
        Command::LoadProbe { library } => probe::load(library),
    }
}

fn complain(error: &anyhow::Error) -> Verdict {
    terminal::complain(error);
    match error.downcast_ref::<Report>() {
        Some(report) if report.findings().iter().all(|finding| finding.code != "file") => Verdict::Errors,
        _ => Verdict::CouldNotRun,
    }
}
