//! Builds each system in a binary of its own, runs them in turn, and prints Markdown tables.
//!
//! Name the parts to run (`calls`, `policies`, `faults`, `mcp`, `hub`, `start`, `select`, `check`, `build`), or none for all of them.

mod calls;
mod compile;
mod hub;
mod mcp;
mod select;

use std::path::{Path, PathBuf};
use std::process::Command;

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "failed: {command:?}");
}

/// One package at a time, so that no peer's features reach another.
fn build(package: &str, features: &str) -> PathBuf {
    build_binary(package, package, features)
}

fn build_binary(package: &str, binary: &str, features: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--release", "--target-dir", "target"]);
    run(cargo.args(["-p", package, "--bin", binary, "--features", features]));
    workspace().join("target/release").join(binary)
}

/// Without heap trimming, which would make rmcp look twice as slow on large calls.
fn program(path: &Path) -> Command {
    let mut command = Command::new(path);
    command.env("MALLOC_TRIM_THRESHOLD_", "1073741824").env("MALLOC_TOP_PAD_", "67108864");
    command
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let parts: Vec<_> = std::env::args().skip(1).collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|named| named == part);
    if wanted("calls") {
        calls::compare();
    }
    if wanted("policies") {
        run(program(&build("ours", "")).arg("policies"));
    }
    if wanted("faults") {
        run(program(&build("ours", "heap")).arg("faults"));
    }
    if wanted("mcp") {
        mcp::throughput();
    }
    if wanted("hub") {
        hub::measure();
    }
    if wanted("start") {
        mcp::start();
    }
    if wanted("select") {
        select::compare();
    }
    let subcommands: Vec<_> = ["check", "build"].into_iter().filter(|part| wanted(part)).collect();
    if !subcommands.is_empty() {
        compile::compare(&subcommands);
    }
}
