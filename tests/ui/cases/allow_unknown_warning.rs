use skills_core::skill;

/// Find orders.
#[skill(allow(no_negatives))]
fn find() {}

fn main() {}
