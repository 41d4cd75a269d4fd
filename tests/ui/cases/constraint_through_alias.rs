use skills_core::skill;

type Count = Option<u32>;

/// Find orders.
#[skill]
fn find(#[param(max_len = 3)] _value: Count) {}

fn main() {}
