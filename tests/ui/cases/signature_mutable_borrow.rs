use skills_core::skill;

/// Find orders.
#[skill]
fn find(_ids: &mut Vec<u8>) {}

fn main() {}
