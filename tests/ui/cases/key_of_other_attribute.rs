use skills_core::skill;

/// Find orders.
#[skill(min = 1)]
fn find() {}

fn main() {}
