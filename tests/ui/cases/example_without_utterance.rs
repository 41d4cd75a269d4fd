use skills_core::skill;

/// Find orders.
#[skill(example(id = 1))]
fn find(_id: u32) {}

fn main() {}
