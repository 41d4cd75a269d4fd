use skills_core::skill;

struct Filter;

/// Find orders.
#[skill]
fn find(#[param(default = None)] _filter: Option<Filter>) {}

fn main() {}
