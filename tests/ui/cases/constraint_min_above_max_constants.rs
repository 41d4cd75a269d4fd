use skills_core::skill;

const LOW: u8 = 10;

/// Find orders.
#[skill]
fn find(#[param(min = LOW, max = 1)] _value: u8) {}

fn main() {}
