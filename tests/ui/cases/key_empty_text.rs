use skills_core::skill;

/// Find orders.
#[skill(when = " ")]
fn find() {}

fn main() {}
