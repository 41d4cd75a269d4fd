//! The workloads as skills, under every default.

mod faults;
mod policies;

use skills_runtime::{Caller, Dispatcher, Registry, skill};
use workloads::{Found, Line, Status, Total};

/// Add two integers.
#[skill]
async fn add(a: i64, b: i64) -> Total {
    workloads::add(a, b)
}

/// Search orders.
#[skill]
async fn search(
    #[param(pattern = r"^\d{4}-\d{2}-\d{2}$")] since: &str,
    status: Status,
    customer: Option<String>,
    #[param(min = 1, max = 100, default = 20)] limit: u32,
    with_items: bool,
) -> Found {
    workloads::search(since, status, customer, limit, with_items)
}

/// Add up line items.
#[skill]
async fn total(lines: &[Line]) -> Total {
    workloads::total(lines)
}

macro_rules! fillers {
    ($($name:ident)*) => {$(
        /// Fill the registry.
        #[skill]
        async fn $name(a: i64, b: i64) -> Total {
            workloads::add(a, b)
        }
    )*};
}
workloads::with_fillers!(fillers);

fn main() {
    let dispatcher = Dispatcher::builder(Registry::linked().unwrap()).build().unwrap();
    let caller = Caller::new("bench");
    workloads::on_one_thread(async {
        if std::env::args().any(|argument| argument == "faults") {
            return faults::measure(&dispatcher, &caller).await;
        }
        if std::env::args().any(|argument| argument == "policies") {
            return policies::measure().await;
        }
        let call = async |tool, arguments: &str| dispatcher.call(&caller, tool, arguments).await;
        workloads::compare_with_floor("skills", call, |outcome| outcome.text().into()).await;
    });
}
