use skills_core::skill;

struct Shop(#[allow(dead_code)] std::cell::Cell<u8>);

/// Find orders.
#[skill]
async fn find(_shop: skills_core::State<Shop>) {}

fn main() {}
