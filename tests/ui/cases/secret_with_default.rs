use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(secret, default = "hunter2")] _token: &str) {}

fn main() {}
