use skills_core::skill;

/// Find orders.
#[skill(pairs_with(find))]
fn find() {}

fn main() {}
