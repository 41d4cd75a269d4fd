//! One line of `main` makes a crate of skills a command-line program and an MCP server.
//!
//! ```no_run
//! use skills_runtime::{Dispatcher, Registry, skill};
//!
//! /// Add two integers.
//! #[skill(read_only)]
//! async fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! fn main() {
//!     skills_cli::main(Registry::linked().map(Dispatcher::builder))
//! }
//! ```
//!
//! ```sh
//! program list
//! program call add --a 2 --b 3
//! program serve
//! ```

mod call;
#[cfg(feature = "agent")]
mod chat;
mod cli;
mod flags;
mod host;
#[cfg(feature = "inspector")]
mod inspect;
mod list;
#[cfg(feature = "agent")]
#[doc(hidden)]
mod model;
#[cfg(feature = "mcp")]
mod serve;
mod setup;
#[doc(hidden)]
mod terminal;
#[cfg(feature = "inspector")]
mod usage;
#[doc(hidden)]
mod view;

use std::io::Write;

use anyhow::Result;
pub use clap;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use skills_runtime::{DispatcherBuilder, Report};

use cli::{Cli, Command, Exit};

/// For `cargo skills`. Any release may change it.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "agent")]
    pub mod model {
        pub use crate::model::*;
    }

    pub mod terminal {
        pub use crate::terminal::*;
    }

    pub mod view {
        pub use crate::view::*;
    }
}

/// Runs the command that the process was given, and exits with its code.
///
/// It takes a [`DispatcherBuilder`] or a `Result` of one, and needs no async runtime.
pub fn main(builder: impl Into<Program>) -> ! {
    builder.into().main()
}

/// A program with a name and version of its own, for `--help`, `--version` and MCP clients.
///
/// ```no_run
/// # let builder = skills_runtime::Dispatcher::builder(skills_runtime::Registry::new());
/// skills_cli::Program::from(builder).identity("shop", env!("CARGO_PKG_VERSION")).main()
/// ```
#[must_use]
pub struct Program {
    /// Adds the program's own options.
    extend: fn(clap::Command) -> clap::Command,
    builder: Build,
    identity: Option<(String, String)>,
}

type Build = Box<dyn FnOnce(&ArgMatches) -> Result<DispatcherBuilder> + Send>;

impl From<Result<DispatcherBuilder, Report>> for Program {
    fn from(builder: Result<DispatcherBuilder, Report>) -> Self {
        Self { extend: |command| command, builder: Box::new(|_| Ok(builder?)), identity: None }
    }
}

impl From<DispatcherBuilder> for Program {
    fn from(builder: DispatcherBuilder) -> Self {
        Ok(builder).into()
    }
}

impl Program {
    /// For a program with options of its own, or a set-up that can fail. An option that is not
    /// required may also come after the command, but not after a skill's name.
    ///
    /// ```no_run
    /// use skills_cli::{Program, clap};
    /// use skills_runtime::{Dispatcher, Registry};
    ///
    /// struct Notes(String);
    ///
    /// #[derive(clap::Args)]
    /// struct Options {
    ///     /// The file of notes
    ///     #[arg(long, default_value = "notes.txt")]
    ///     notes: std::path::PathBuf,
    /// }
    ///
    /// Program::with_options(|options: Options| {
    ///     Ok(Dispatcher::builder(Registry::linked()?).state(Notes(std::fs::read_to_string(options.notes)?)))
    /// })
    /// .main()
    /// ```
    pub fn with_options<O: clap::Args>(
        build: impl FnOnce(O) -> Result<DispatcherBuilder> + Send + 'static,
    ) -> Self {
        let extend = |command: clap::Command| {
            let own = O::augment_args(clap::Command::new(""));
            let anywhere = |option: &clap::Arg| {
                option.clone().global(!option.is_required_set()).help_heading("For this program")
            };
            command.args(own.get_arguments().map(anywhere))
        };
        Self { extend, builder: Box::new(|matches| build(O::from_arg_matches(matches)?)), identity: None }
    }

    /// Its name and version. By default it has the name of its file, and no version.
    pub fn identity(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { identity: Some((name.into(), version.into())), ..self }
    }

    /// See [`main`].
    pub fn main(self) -> ! {
        let mut command = (self.extend)(Cli::command());
        if let Some((name, version)) = self.identity.clone() {
            command = command.name(name).version(version);
        }
        let matches = command.get_matches();
        let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        // A runtime cannot start inside another, which the program's `main` may have.
        let ran = if tokio::runtime::Handle::try_current().is_ok() {
            std::thread::spawn(move || self.run(cli, &matches)).join().unwrap_or(Ok(Exit::Internal))
        } else {
            self.run(cli, &matches)
        };
        let exit = ran.unwrap_or_else(|error| {
            terminal::complain(&error);
            Exit::CouldNotRun
        });
        _ = std::io::stdout().flush();
        std::process::exit(exit as i32)
    }

    fn run(self, Cli { command, common }: Cli, matches: &ArgMatches) -> Result<Exit> {
        let runtime = host::runtime(&command)?;
        let ran = runtime.block_on(async {
            let builder = (self.builder)(matches)?;
            match command {
                Command::List => list::run(builder, &common).await,
                Command::Call(call) => call::run(builder, common, call).await,
                #[cfg(feature = "agent")]
                Command::Chat(chat) => chat::run(builder, &common, chat).await,
                #[cfg(feature = "mcp")]
                Command::Serve(serve) => serve::run(builder, &common, serve, self.identity).await,
                #[cfg(feature = "inspector")]
                Command::Inspect(inspect) => inspect::run(builder, &common, inspect, self.identity).await,
                #[cfg(feature = "inspector")]
                Command::Usage(usage) => usage::run(&builder.registry(), &common, usage).await,
            }
        });
        // A sync skill that never ends must not keep the process alive.
        runtime.shutdown_background();
        ran
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("identity", &self.identity).finish_non_exhaustive()
    }
}
