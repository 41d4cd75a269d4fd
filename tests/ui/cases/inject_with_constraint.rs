use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(inject = "user", min_len = 1)] _user: &str) {}

fn main() {}
