use skills_core::{State, skill};

/// Count.
#[skill]
fn count(total: State<std::cell::Cell<u32>>) -> u32 {
    total.get()
}

fn main() {}
