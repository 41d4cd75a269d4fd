//! Figures over all orders, for the analyst.

use skills_runtime::{Cancellation, Error, Progress, State, skill, skill_type};

use crate::store::{Shop, Status};

#[skill_type(output)]
struct Sales {
    /// Such as 2026-03.
    month: String,
    orders: usize,
    revenue_cents: u64,
}

/// Add up the whole shop's revenue, month by month.
#[skill(
    when = "someone asks how business went in a year",
    not_when = "a customer asks about their own purchases",
    example("How did we do in 2026?", year = 2026),
    agents("analyst"),
    read_only,
    background,
    concurrency = 2,
    allow(no_limit)
)]
fn revenue_report(
    shop: &State<Shop>,
    progress: &Progress,
    cancellation: &Cancellation,
    /// The calendar year.
    #[param(min = 2000, max = 2100)]
    year: u32,
) -> Result<Vec<Sales>, Error> {
    let orders = shop.all_orders();
    let mut months = Vec::new();
    for number in 1..=12 {
        if cancellation.is_cancelled() {
            return Err(Error::rejected("the report was cancelled"));
        }
        let month = format!("{year}-{number:02}");
        let sold = || {
            orders
                .iter()
                .filter(|order| order.placed_on.starts_with(&month) && order.status != Status::Cancelled)
        };
        let (orders, revenue_cents) = (sold().count(), sold().map(|order| order.total_cents).sum());
        progress.report(number, 12, &month);
        months.extend((orders > 0).then_some(Sales { month, orders, revenue_cents }));
    }
    Ok(months)
}

/// Dump every customer's orders as raw rows.
#[skill(
    when = "someone needs the rows themselves for an analysis",
    not_when = "monthly totals are enough",
    example("Give me the raw data"),
    agents("analyst"),
    redact("customer.phone", "address.street"),
    read_only,
    ephemeral,
    max_output = 800,
    allow(no_limit)
)]
async fn ledger_dump(shop: State<Shop>) -> Vec<crate::store::Order> {
    shop.all_orders()
}
