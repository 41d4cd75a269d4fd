use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(max = 300)] _value: u8) {}

fn main() {}
