use skills_core::skills;

/// Answer.
#[skills]
fn ping() {}

fn main() {
    ping();
}
