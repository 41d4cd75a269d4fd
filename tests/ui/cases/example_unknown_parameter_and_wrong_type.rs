use skills_core::skill;

/// Find orders.
#[skill(example("Order 1", order = 1, limit = "ten"))]
fn find(order_id: u32, limit: u32) -> u32 {
    order_id + limit
}

fn main() {}
