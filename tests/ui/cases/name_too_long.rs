use skills_core::skill;

/// Find orders.
#[skill(name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")]
fn find() {}

fn main() {}
