use skills_core::skill;

struct Filter;

/// Find orders.
#[skill]
fn find(_filter: Filter) {}

fn main() {}
