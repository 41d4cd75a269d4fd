use skills_core::skill;

/// Find orders.
#[skill]
fn find((_a, _b): (u8, u8)) {}

fn main() {}
