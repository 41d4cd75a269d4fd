use skills_core::skill;

/// Find orders.
#[skill(name = "a", name = "b")]
fn find() {}

fn main() {}
