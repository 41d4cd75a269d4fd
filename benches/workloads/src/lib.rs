//! The work that every system is given, and the stopwatch.

mod floor;
mod heap;
mod timing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use floor::call as floor;
pub use heap::heap_use;
pub use timing::{compare_with_floor, on_one_thread, time, time_registry};

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Shipped,
    Delivered,
}

#[derive(Serialize, JsonSchema)]
pub struct Order {
    id: String,
    status: Status,
    total_cents: u64,
    placed_on: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    orders: Vec<Order>,
    limit: u32,
    customer: Option<String>,
    with_items: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Price {
    pub cents: u64,
    pub currency: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Line {
    pub sku: String,
    #[schemars(range(min = 1, max = 999))]
    pub quantity: u32,
    pub price: Price,
}

#[derive(Serialize, JsonSchema)]
pub struct Total {
    pub total: i64,
}

pub fn add(a: i64, b: i64) -> Total {
    Total { total: a + b }
}

pub fn search(since: &str, status: Status, customer: Option<String>, limit: u32, with_items: bool) -> Found {
    let order = |id: &str, total_cents| Order { id: id.into(), status, total_cents, placed_on: since.into() };
    Found { orders: vec![order("2026A0001", 12_900), order("2026A0002", 4_350)], limit, customer, with_items }
}

pub fn list(count: u32) -> Found {
    let order = |n: u32| Order {
        id: format!("2026A{n:04}"),
        status: Status::Shipped,
        total_cents: n.into(),
        placed_on: "2026-03-14".into(),
    };
    Found { orders: (0..count).map(order).collect(), limit: count, customer: None, with_items: false }
}

pub fn total(lines: &[Line]) -> Total {
    Total { total: lines.iter().map(|line| line.price.cents as i64 * i64::from(line.quantity)).sum() }
}

/// The same data as a type of one tool's own, which is what real tools have.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Own<const TOOL: usize, T>(pub T);

pub const TYPICAL: &str = r#"{"since":"2026-03-14","status":"shipped","customer":"Margarethe Oyelaran-Whitcombe, Upper Harbour Road 118, Flat 4","limit":25,"with_items":true}"#;

/// The arguments of `total`.
pub fn lines(count: usize) -> String {
    let line = |n: usize| json!({ "sku": format!("SKU-{n:06}"), "quantity": n % 9 + 1, "price": { "cents": 199 + n % 5_000, "currency": "EUR" } });
    json!({ "lines": (0..count).map(line).collect::<Vec<_>>() }).to_string()
}

/// Each workload's name, tool and arguments.
pub fn calls() -> [(&'static str, &'static str, String); 6] {
    [
        ("small", "add", r#"{"a":1234,"b":5678}"#.into()),
        ("typical", "search", TYPICAL.into()),
        ("large", "total", lines(1_000)),
        ("large × 10", "total", lines(10_000)),
        ("large result", "list", r#"{"count":1000}"#.into()),
        ("large result × 10", "list", r#"{"count":10000}"#.into()),
    ]
}

/// Calls a macro with the names of the 96 tools that fill the registry up to 100.
#[macro_export]
macro_rules! with_fillers {
    ($declare:ident) => {
        $declare!(
            fill01 fill02 fill03 fill04 fill05 fill06 fill07 fill08 fill09 fill10 fill11 fill12 fill13 fill14 fill15 fill16 fill17 fill18 fill19 fill20 fill21 fill22 fill23 fill24 fill25
            fill26 fill27 fill28 fill29 fill30 fill31 fill32 fill33 fill34 fill35 fill36 fill37 fill38 fill39 fill40 fill41 fill42 fill43 fill44 fill45 fill46 fill47 fill48 fill49 fill50
            fill51 fill52 fill53 fill54 fill55 fill56 fill57 fill58 fill59 fill60 fill61 fill62 fill63 fill64 fill65 fill66 fill67 fill68 fill69 fill70 fill71 fill72 fill73 fill74 fill75
            fill76 fill77 fill78 fill79 fill80 fill81 fill82 fill83 fill84 fill85 fill86 fill87 fill88 fill89 fill90 fill91 fill92 fill93 fill94 fill95 fill96
        );
    };
}
