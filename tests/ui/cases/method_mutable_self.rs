use skills_core::skill;

struct Shop;

#[skills_core::skills]
impl Shop {
    /// Find orders.
    #[skill]
    fn find(&mut self) {}
}

fn main() {}
