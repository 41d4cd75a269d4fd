use skills_core::skill;

/// Find orders.
#[skill(redact("phone", except = "pii:read"))]
fn find() {}

fn main() {}
