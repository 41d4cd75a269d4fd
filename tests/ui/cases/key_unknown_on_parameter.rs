use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(maximum = 5)] _value: u8) {}

fn main() {}
