use skills_core::skill;

/// Find orders.
#[skill]
fn find(_text: &'static str) {}

fn main() {}
