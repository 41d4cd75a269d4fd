use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(default = true)] _value: Option<String>) {}

fn main() {}
