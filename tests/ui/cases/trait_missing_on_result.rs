use skills_core::skill;

struct Order;

/// Find orders.
#[skill]
fn find() -> Result<Order, skills_core::Error> {
    Ok(Order)
}

fn main() {}
