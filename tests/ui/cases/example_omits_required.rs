use skills_core::skill;

/// Find orders.
#[skill(example("My orders"))]
fn find(_user: &str, _limit: Option<u8>, _caller: skills_core::Caller) {}

fn main() {}
