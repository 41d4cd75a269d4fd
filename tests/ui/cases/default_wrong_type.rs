use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(default = "ten")] _value: u32) {}

fn main() {}
