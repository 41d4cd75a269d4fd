use skills_core::skill;

/// Do it.
#[skill(rate = 10)]
fn act() {}

fn main() {}
