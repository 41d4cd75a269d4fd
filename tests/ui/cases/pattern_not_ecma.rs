use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(pattern = "(?i)abc")] _value: &str) {}

fn main() {}
