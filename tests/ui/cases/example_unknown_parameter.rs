use skills_core::skill;

/// Find orders.
#[skill(example("Order 1", order = 1))]
fn find(order_id: u32) {
    let _ = order_id;
}

fn main() {}
