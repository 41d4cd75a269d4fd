use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(pattern = "^(a")] _value: &str) {}

fn main() {}
