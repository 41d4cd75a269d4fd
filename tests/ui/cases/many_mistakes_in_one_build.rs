use skills_core::skill;

#[skill(name = "a b", timeout = "soon", example("Some", limit = 0))]
fn find(#[param(min = 1)] limit: u8, #[param(pattern = "a")] _flag: Option<bool>) -> u8 {
    limit
}

// The function is still there for its callers.
const _: fn(u8, Option<bool>) -> u8 = find;

fn main() {}
