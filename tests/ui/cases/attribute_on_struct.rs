use skills_core::skill;

#[skill]
struct Shop;

fn main() {}
