use skills_core::skill;

/// Find orders.
#[skill]
fn find<T>(_value: T) {}

fn main() {}
