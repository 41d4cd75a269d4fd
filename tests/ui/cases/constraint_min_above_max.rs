use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(min = 10, max = 1, default = 5)] _value: u8) {}

fn main() {}
