use skills_core::skill;

#[skills_core::skill_type]
enum Status {
    Open,
}

/// Find orders.
#[skill(example("Closed ones", status = Status::Closed))]
fn find(_status: Status) {}

fn main() {}
