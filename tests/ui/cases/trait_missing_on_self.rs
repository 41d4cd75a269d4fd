use skills_core::{skill, skills};

struct Counter(std::cell::Cell<u32>);

#[skills]
impl Counter {
    /// Count.
    #[skill]
    async fn count(&self) -> u32 {
        self.0.get()
    }
}

fn main() {}
