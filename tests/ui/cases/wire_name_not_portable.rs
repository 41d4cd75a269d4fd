use skills_core::skill;

/// Find orders.
#[skill]
fn find(#[param(rename = "order id")] _value: u32) {}

fn main() {}
