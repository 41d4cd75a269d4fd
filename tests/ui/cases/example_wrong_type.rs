use skills_core::skill;

/// Find orders.
#[skill(example("Ten", _limit = 1.5))]
fn find(_limit: u32) {}

fn main() {}
