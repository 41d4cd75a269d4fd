use skills_core::skill;

/// Find orders.
#[skill(read_only = true, when("the user asks"))]
fn find() {}

fn main() {}
