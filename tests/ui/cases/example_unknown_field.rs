use skills_core::skill;

#[skills_core::skill_type]
struct Line {
    sku: String,
}

/// Find orders.
#[skill(example("One", line = Line { code: String::new() }))]
fn find(_line: Line) {}

fn main() {}
