use skills_core::skill;

/// Find orders.
#[skill]
fn find(_value: impl Into<u8>) {}

fn main() {}
