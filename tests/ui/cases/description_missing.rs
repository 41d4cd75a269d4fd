use skills_core::skill;

#[skill]
fn find() {}

fn main() {}
