use skills_core::skill;

/// Find orders.
#[skill(version = "1.2")]
fn find() {}

fn main() {}
