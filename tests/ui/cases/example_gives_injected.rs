use skills_core::skill;

/// Find orders.
#[skill(example("As root", caller = skills_core::Caller::new("root")))]
fn find(_caller: skills_core::Caller) {}

fn main() {}
