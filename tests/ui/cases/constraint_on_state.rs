use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(default)] _value: skills_core::State<u8>) {}

fn main() {}
