use skills_core::skill;

/// Find orders.
#[skill(requires(log_in))]
fn find() {}

fn main() {}
