//! An order-support service: skills in two crates, on data in memory.

mod notification;
mod orders;
mod reports;
mod shipping;
mod store;

use shop_loyalty::Loyalty;
use skills_runtime::{AgentPolicy, Dispatcher, DispatcherBuilder, Registry, Report, registry};

/// The skills of both crates.
pub fn registry() -> Result<Registry, Report> {
    registry![crate, shop_loyalty]
}

/// A dispatcher's builder with the skills and their sample data. The agent `analyst` may only read.
pub fn builder() -> Result<DispatcherBuilder, Report> {
    Ok(Dispatcher::builder(registry()?)
        .state(store::Shop::sample())
        .state(Loyalty::sample())
        .agent("analyst", AgentPolicy::new().read_only()))
}

#[test]
fn the_skills_are_sound() {
    let warnings = registry().unwrap().check().unwrap();
    assert!(warnings.findings().is_empty(), "{warnings}");
}
