use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(pattern = "^(?!x)")] _value: &str) {}

fn main() {}
