use skills_core::skill;

#[skills_core::skill_type]
struct Line {
    sku: String,
}

/// Find orders.
#[skill]
fn find(#[param(flatten, rename = "x")] _value: Line) {}

fn main() {}
