use skills_core::skill;

/// Find orders.
#[skill(inline, timeout = "1s")]
fn find() {}

fn main() {}
