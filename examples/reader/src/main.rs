//! Read-only file and git skills, confined to one folder.
//!
//! ```sh
//! cargo run -p reader -- --root docs call file_search --text replica
//! cargo run -p reader -- serve --root .
//! ```

#![allow(clippy::needless_pass_by_value, reason = "skills are written as users write them")]

mod files;
mod folder;
mod git;
#[cfg(all(test, unix))]
mod tests;

use std::path::PathBuf;

use skills_cli::{Program, clap};
use skills_runtime::{Dispatcher, Registry};

use folder::Folder;

#[derive(clap::Args)]
struct Options {
    /// The folder that may be read
    #[arg(long, default_value = ".")]
    root: PathBuf,
}

fn main() {
    Program::with_options(|Options { root }| {
        Ok(Dispatcher::builder(Registry::linked()?).state(Folder::open(&root)?))
    })
    .identity("reader", env!("CARGO_PKG_VERSION"))
    .main()
}
