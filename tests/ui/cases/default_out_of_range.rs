use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(max = 100, default = 500)] _value: u32) {}

fn main() {}
