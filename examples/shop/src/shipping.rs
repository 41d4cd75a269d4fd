//! Parcels and their prices.

use skills_runtime::{Caller, Error, State, skill};

use crate::store::{ORDER_ID, Shop, Status};

/// 按订单号查询物流进度。
#[skill(
    when = "用户询问包裹到了哪里、何时送达",
    not_when = "用户询问运费",
    example("我的订单 2026A0002 到哪儿了？", order_id = "2026A0002"),
    keywords("快递", "parcel", "tracking"),
    read_only
)]
pub(crate) async fn shipment_track(
    shop: State<Shop>,
    caller: &Caller,
    /// 订单号。
    #[param(pattern = ORDER_ID)]
    order_id: &str,
) -> Result<&'static str, Error> {
    shop.with_order(caller, order_id, |order| match order.status {
        Status::Packing => Ok("仓库正在打包。"),
        Status::InTransit => Ok("运输中，预计明天送达。"),
        Status::Delivered => Ok("已签收。"),
        Status::Cancelled => Err(Error::rejected("订单已取消，没有物流信息")),
    })
}

/// Quote the cost of shipping a parcel.
///
/// # Returns
/// The price in cents.
#[skill(
    when = "the user asks what delivery would cost",
    not_when = "the user asks where a parcel is",
    example("How much is postage for 2 kg to Austria?", country = "AT", kilograms = 2.0),
    read_only,
    inline,
    cache = "10min"
)]
fn shipping_quote(
    /// Two capital letters, such as DE.
    #[param(pattern = "^[A-Z]{2}$")]
    country: &str,
    /// The parcel's weight.
    #[param(min = 0.01, max = 30)]
    kilograms: f64,
) -> f64 {
    let base = if country == "DE" { 390.0 } else { 990.0 };
    base + kilograms.ceil() * 60.0
}

/// Ask the carrier to collect a delivered order that the user wants to return.
#[skill(
    when = "the user wants to return something",
    not_when = "the order has not been delivered yet",
    example("Have 2025A0001 collected on 2 April 2026", order_id = "2025A0001", day = "2026-04-02"),
    open_world,
    timeout = "5s"
)]
async fn return_pickup(
    shop: State<Shop>,
    caller: &Caller,
    /// The order's id.
    #[param(pattern = ORDER_ID)]
    order_id: &str,
    /// When the user is at home.
    #[param(format = "date")]
    day: &str,
) -> Result<String, Error> {
    let placed_on = shop.with_order(caller, order_id, |order| Ok(order.placed_on.clone()))?;
    if day <= placed_on.as_str() {
        return Err(Error::invalid(format!("it must be after the order's date, {placed_on}")).at("day"));
    }
    Ok(book_with_carrier(order_id, day)?)
}

/// The carrier is always down here, to show what becomes of an error that nobody classed.
fn book_with_carrier(order_id: &str, day: &str) -> std::io::Result<String> {
    Err(std::io::Error::other(format!(
        "carrier.internal:8443 refused the connection (booking {order_id} for {day})"
    )))
}
