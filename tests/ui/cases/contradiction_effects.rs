use skills_core::skill;

/// Find orders.
#[skill(read_only, destructive)]
fn find() {}

fn main() {}
