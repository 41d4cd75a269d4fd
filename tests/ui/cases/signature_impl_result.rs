use skills_core::skill;

/// Find orders.
#[skill]
fn find() -> impl Sized {}

fn main() {}
