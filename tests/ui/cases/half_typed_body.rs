use skills_core::skill;

/// Find orders.
#[skill]
fn find(text: String) {
    text.
}

fn main() {}
