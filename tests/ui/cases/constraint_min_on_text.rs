use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(min = 1)] _value: &str) {}

fn main() {}
