use skills_core::skill;

struct Shop;

impl Shop {
    /// Find orders.
    #[skill]
    fn find(&self) {}
}

fn main() {}
