use skills_core::skill;

/// Find orders.
#[skill(example("Order 1", id = 1, id = 2))]
fn find(_id: u32) {}

fn main() {}
