use skills_core::skill;

/// Find orders.
#[skill(name = "crm.find")]
fn find() {}

fn main() {}
