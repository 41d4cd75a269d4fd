use skills_core::skill;

/// # Errors
/// Never.
#[skill]
fn find() {}

fn main() {}
