use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(flatten)] _value: u32) {}

fn main() {}
