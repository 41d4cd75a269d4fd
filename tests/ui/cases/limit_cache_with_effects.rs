use skills_core::skill;

/// Do it.
#[skill(cache = "30s")]
fn act() {}

fn main() {}
