//! The command line with no compiled skills, for a file that declares them all.

use skills_runtime::{Dispatcher, Registry};

fn main() {
    let program = skills_cli::Program::from(Dispatcher::builder(Registry::new()));
    program.identity("skills-hub", env!("CARGO_PKG_VERSION")).main()
}
