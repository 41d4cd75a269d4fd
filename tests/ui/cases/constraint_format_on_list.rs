use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(format = "date")] _value: Vec<String>) {}

fn main() {}
