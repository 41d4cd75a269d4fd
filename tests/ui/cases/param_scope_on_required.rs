use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(scope = "admin")] _tenant: u32) {}

fn main() {}
