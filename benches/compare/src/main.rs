//! Builds each system in a binary of its own, runs them in turn, and prints Markdown tables.
//!
//! Name the parts to run, or none for all of them.

mod calls;
mod commands;
mod compile;
mod hub;
mod inspector;
mod mcp;
mod programs;
mod registry;
mod select;

use programs::{build, program, run};

const PARTS: [(&str, fn()); 13] = [
    ("calls", calls::compare),
    ("policies", || run(program(&build("ours", "")).arg("policies"))),
    ("faults", || run(program(&build("ours", "heap")).arg("faults"))),
    ("registry", registry::compare),
    ("start", mcp::start),
    ("mcp", mcp::throughput),
    ("hub", hub::measure),
    ("usage", inspector::usage),
    ("inspect", inspector::page),
    ("select", select::compare),
    ("commands", commands::measure),
    ("check", || compile::compare("check")),
    ("build", || compile::compare("build")),
];

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of each figure over some rounds.
fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds: Vec<_> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|figure| median(rounds.iter().map(|round| round[figure]).collect()))
}

fn readable(nanoseconds: f64) -> String {
    let (size, unit) = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")]
        .into_iter()
        .find(|(size, _)| nanoseconds >= *size)
        .unwrap_or((1.0, "ns"));
    let number = nanoseconds / size;
    format!("{number:.*} {unit}", usize::from(number < 100.0) + usize::from(number < 10.0))
}

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(asked.iter().all(|part| names.contains(&part.as_str())), "the parts are {names:?}");
    for (name, measure) in PARTS {
        if asked.is_empty() || asked.iter().any(|part| part == name) {
            measure();
        }
    }
}
