use skills_core::skill;

/// Find orders.
#[skill(example("Both", ids = [1, 2]))]
fn find(#[param(max_len = 1)] _ids: Vec<u8>) {}

fn main() {}
