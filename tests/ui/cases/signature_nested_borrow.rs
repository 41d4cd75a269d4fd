use skills_core::skill;

/// Find orders.
#[skill]
fn find(_tags: Vec<&str>) {}

fn main() {}
