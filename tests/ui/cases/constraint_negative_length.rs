use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(min_len = -1)] _value: String) {}

fn main() {}
