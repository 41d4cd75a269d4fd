use skills_core::skill;

/// Find orders.
#[skill]
fn find() {}

/// Find other things.
#[skill(name = "find")]
fn search() {}

fn main() {}
