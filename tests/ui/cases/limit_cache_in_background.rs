use skills_core::skill;

/// Do it.
#[skill(read_only, background, cache = "30s")]
fn act() {}

fn main() {}
