use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(format = "datetime")] _value: &str) {}

fn main() {}
