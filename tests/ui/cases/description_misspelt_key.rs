use skills_core::skill;

#[skill(descripton = "Find orders.")]
fn find() {}

fn main() {}
