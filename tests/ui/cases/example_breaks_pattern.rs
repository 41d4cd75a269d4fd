use skills_core::skill;

/// Find orders.
#[skill(example("Order 12", id = "١٢"))]
fn find(#[param(pattern = r"^\d+$")] _id: &str) {}

fn main() {}
