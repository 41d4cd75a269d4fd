use skills_core::skill;

/// Find orders.
#[skill(deny_agents("analyst, intern"))]
fn find() {}

fn main() {}
