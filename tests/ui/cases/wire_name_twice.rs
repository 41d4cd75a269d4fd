use skills_core::skill;

/// Find orders.
#[skill]
fn find(_id: u32, #[param(rename = "id")] _other: u32) {}

fn main() {}
