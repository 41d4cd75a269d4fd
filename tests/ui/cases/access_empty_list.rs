use skills_core::skill;

/// Find orders.
#[skill(agents())]
fn find() {}

fn main() {}
