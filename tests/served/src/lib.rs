//! Skills for the tests of the command line and of MCP.

#![allow(
    clippy::needless_pass_by_value,
    clippy::unnecessary_wraps,
    reason = "skills are written as users write them"
)]

mod conformance;
mod ledger;
mod unruly;

use std::sync::OnceLock;

use skills_runtime::{Dispatcher, DispatcherBuilder, Report, registry};

/// Every skill, with a set-up that prints.
pub fn builder() -> Result<DispatcherBuilder, Report> {
    let noisy = async {
        if std::env::var_os("NOISY").is_some() {
            println!("setting up");
        }
        Ok(())
    };
    let registry = conformance::with_schemas(registry![crate]?)?;
    Ok(Dispatcher::builder(registry)
        .managed_state(noisy, |_| async {})
        .on_start(|dispatcher| drop(OWN.set(dispatcher.clone()))))
}

/// For the skills that change the list.
static OWN: OnceLock<Dispatcher> = OnceLock::new();

/// The pages whose snippets need a database or a client, which the main suite does not build.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/hub.md")]
#[doc = include_str!("../../../docs/deployment.md")]
struct Docs;
