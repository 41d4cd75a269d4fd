use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(min = 0.5)] _value: i32) {}

fn main() {}
