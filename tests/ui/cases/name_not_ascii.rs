use skills_core::skill;

/// Find orders.
#[skill]
fn 查询() {}

fn main() {}
