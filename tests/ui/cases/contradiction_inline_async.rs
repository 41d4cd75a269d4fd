use skills_core::skill;

/// Find orders.
#[skill(inline)]
async fn find() {}

fn main() {}
