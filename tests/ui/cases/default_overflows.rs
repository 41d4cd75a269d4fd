use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(default = 300)] _value: u8) {}

fn main() {}
