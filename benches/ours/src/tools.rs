//! The workloads as skills.

use skills_runtime::skill;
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

/// List orders.
#[skill]
async fn list(count: u32) -> Found {
    workloads::list(count)
}

/// Add two integers, and change nothing.
#[cfg(feature = "hub")]
#[skill(read_only)]
async fn add_quietly(a: i64, b: i64) -> Total {
    workloads::add(a, b)
}

/// Add two integers, at a rate.
#[cfg(feature = "hub")]
#[skill(rate = "1000000/s")]
async fn add_limited(a: i64, b: i64) -> Total {
    workloads::add(a, b)
}

/// Add two integers, as a task.
#[cfg(feature = "hub")]
#[skill(background)]
async fn add_later(a: i64, b: i64) -> Total {
    workloads::add(a, b)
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

#[cfg(feature = "thousand")]
seq_macro::seq!(N in 0..900 {
    /// Search orders.
    #[skill]
    async fn search~N(
        #[param(pattern = r"^\d{4}-\d{2}-\d{2}$")] since: &str,
        status: workloads::Own<N, Status>,
        customer: Option<String>,
        #[param(min = 1, max = 100, default = 20)] limit: u32,
        with_items: bool,
    ) -> workloads::Own<N, Found> {
        workloads::Own(workloads::search(since, status.0, customer, limit, with_items))
    }
});
