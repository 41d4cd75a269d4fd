use skills_core::skill;

/// Find orders.
#[skill]
async fn find() {
    let shared = std::rc::Rc::new(1);
    std::future::ready(()).await;
    drop(shared);
}

fn main() {}
