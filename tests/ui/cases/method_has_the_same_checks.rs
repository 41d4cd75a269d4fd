use skills_core::skill;

struct Shop;

#[skills_core::skills]
impl Shop {
    /// Find orders.
    #[skill(version = "one")]
    fn find(&self, #[param(min = 1)] _text: &str) {}
}

fn main() {}
