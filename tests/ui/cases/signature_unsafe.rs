use skills_core::skill;

/// Find orders.
#[skill]
unsafe fn find() {}

fn main() {}
