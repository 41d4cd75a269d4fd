use skills_core::skill;

/// Do it.
#[skill(inline, background)]
fn act() {}

fn main() {}
