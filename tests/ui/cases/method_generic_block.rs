use skills_core::skill;

struct Shop<T>(T);

#[skills_core::skills]
impl<T> Shop<T> {
    /// Find orders.
    #[skill]
    fn find(&self) {}
}

fn main() {}
