use skills_core::skill;

/// Do it.
#[skill(max_output = 0)]
fn act() {}

fn main() {}
