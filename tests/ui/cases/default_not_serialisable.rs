use skills_core::skill;

#[skills_core::skill_type(input)]
enum Status {
    Open,
}

/// Find orders.
#[skill]
fn find(#[param(default = Status::Open)] _value: Status) {}

fn main() {}
