use skills_core::skill;

/// Find orders.
#[skill(example("Mine", user = "u-1"))]
fn find(#[param(inject = "user")] _user: &str) {}

fn main() {}
