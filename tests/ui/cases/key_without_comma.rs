use skills_core::skill;

/// Find orders.
#[skill(read_only idempotent)]
fn find() {}

fn main() {}
