use skills_core::skill;

struct Filter;

/// Find orders.
#[skill]
fn find(_filters: &[Filter]) {}

fn main() {}
