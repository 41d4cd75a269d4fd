use skills_core::skill;

/// Find orders.
#[skill(readonly)]
fn find() {}

fn main() {}
