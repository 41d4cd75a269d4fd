use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(pattern = "^1")] _value: u32) {}

fn main() {}
