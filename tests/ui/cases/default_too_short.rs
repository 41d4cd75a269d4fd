use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(min_len = 1, default = "")] _value: &str) {}

fn main() {}
