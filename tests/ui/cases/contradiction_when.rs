use skills_core::skill;

/// Find orders.
#[skill(when = "the user asks", not_when = "the user asks")]
fn find() {}

fn main() {}
