//! Finding and changing orders.

use skills_runtime::{Caller, Error, Page, Paging, State, skill, skill_type};

use crate::store::{Address, ORDER_ID, Order, Shop, Status};

/// Look up one order: its status, total and address.
#[skill(
    when = "the user asks about one order or what it holds",
    not_when = "the user asks about points or coupons",
    example("What is in order 2025A0001?", order_id = "2025A0001", include_items = true),
    pairs_with(crate::shipping::shipment_track),
    redact("customer.phone", unless = "pii:read"),
    read_only
)]
async fn order_get(
    shop: State<Shop>,
    caller: &Caller,
    /// The order's id, as the user wrote it.
    #[param(pattern = ORDER_ID, example = "2025A0001")]
    order_id: &str,
    /// Whether to list the line items.
    #[param(default = false)]
    include_items: bool,
) -> Result<Order, Error> {
    let mut order = shop.with_order(caller, order_id, |order| Ok(order.clone()))?;
    order.items.retain(|_| include_items);
    Ok(order)
}

#[skill_type(output)]
struct Summary {
    id: String,
    placed_on: String,
    status: Status,
}

/// Search the user's orders, the newest first.
#[skill(
    when = "the user asks about past purchases without giving an id",
    not_when = "the user gives an order's id",
    example("Which purchases are still being packed?", status = Status::Packing),
    read_only
)]
async fn order_search(
    shop: State<Shop>,
    caller: &Caller,
    /// Only orders in this state; any if omitted.
    status: Option<Status>,
    /// Only orders from this day on; any if omitted.
    #[param(format = "date")]
    since: Option<&str>,
    #[param(flatten)] paging: Paging,
) -> Page<Summary> {
    let found = (shop.orders_of(caller).into_iter().rev())
        .filter(|order| status.is_none_or(|status| order.status == status))
        .filter(|order| since.is_none_or(|since| order.placed_on.as_str() >= since))
        .map(|Order { id, placed_on, status, .. }| Summary { id, placed_on, status });
    Page::of(found, paging)
}

/// Cancel an order that has not left the warehouse, and refund it.
#[skill(
    when = "the user clearly asks to cancel",
    not_when = "the user only asks whether cancelling is possible",
    example("Cancel 2026A0003, please", order_id = "2026A0003"),
    counter_example("Could I still cancel if I wanted to?"),
    requires(order_get),
    scopes("order:write"),
    confirm,
    destructive,
    idempotent
)]
async fn order_cancel(
    shop: State<Shop>,
    caller: &Caller,
    /// The order's id.
    #[param(pattern = ORDER_ID, source = "the user's words, or `order_search`")]
    order_id: &str,
) -> Result<String, Error> {
    shop.with_order(caller, order_id, |order| match order.status {
        Status::Packing | Status::Cancelled => {
            order.status = Status::Cancelled;
            Ok(format!("Cancelled. {} cents will be refunded.", order.total_cents))
        }
        Status::InTransit | Status::Delivered => {
            Err(Error::rejected("the order has already left the warehouse"))
        }
    })
}

/// Change the address of an order that has not left the warehouse.
#[skill(
    when = "the user has moved, or gave a wrong address",
    not_when = "the order is already with the carrier",
    example(
        "Use my new address for 2026A0003: Musterplatz 1, Wien",
        order_id = "2026A0003",
        address = Address { street: "Musterplatz 1".into(), city: "Wien".into(), country: "AT".into() }
    ),
    idempotent
)]
async fn order_readdress(
    shop: State<Shop>,
    caller: &Caller,
    /// The order's id.
    #[param(pattern = ORDER_ID)]
    order_id: &str,
    /// Where it should go instead.
    address: Address,
) -> Result<(), Error> {
    shop.with_order(caller, order_id, |order| {
        if order.status != Status::Packing {
            return Err(Error::rejected("the order has already left the warehouse"));
        }
        order.address = address;
        Ok(())
    })
}
