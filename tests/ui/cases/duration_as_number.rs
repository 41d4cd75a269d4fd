use skills_core::skill;

/// Find orders.
#[skill(timeout = 5)]
fn find() {}

fn main() {}
