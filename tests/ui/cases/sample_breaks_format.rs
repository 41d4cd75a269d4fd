use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(format = "date", example = "2026-02-30")] _value: &str) {}

fn main() {}
