//! The shop's data, in memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use skills_runtime::{Caller, Error, skill_type};

/// What an order's id looks like.
pub const ORDER_ID: &str = r"^\d{4}[A-Z]\d{4}$";

/// How far an order has come.
#[skill_type]
#[derive(Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Paid, and still in the warehouse.
    Packing,
    /// With the carrier.
    InTransit,
    Delivered,
    Cancelled,
}

#[skill_type]
#[derive(Clone)]
pub struct Address {
    /// With the house number.
    #[schemars(length(min = 3, max = 100))]
    pub street: String,
    /// The town or city.
    pub city: String,
    /// Two capital letters, such as DE.
    #[schemars(pattern("^[A-Z]{2}$"))]
    pub country: String,
}

#[skill_type]
#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub quantity: u32,
}

#[skill_type]
#[derive(Clone)]
pub struct Customer {
    pub id: String,
    pub phone: String,
}

#[skill_type]
#[derive(Clone)]
pub struct Order {
    pub id: String,
    pub customer: Customer,
    pub placed_on: String,
    pub status: Status,
    pub total_cents: u64,
    pub address: Address,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
}

/// Orders and sent messages.
pub struct Shop {
    orders: Mutex<Vec<Order>>,
    outbox: Mutex<Vec<String>>,
}

impl Shop {
    /// Three orders of the user `u-1`, and one of `u-2`.
    pub fn sample() -> Self {
        let order = |id: &str, user: &str, placed_on: &str, status, total_cents, item: &str| Order {
            id: id.into(),
            customer: Customer { id: user.into(), phone: "+49 30 23125 000".into() },
            placed_on: placed_on.into(),
            status,
            total_cents,
            address: Address { street: "Beispielweg 4".into(), city: "Berlin".into(), country: "DE".into() },
            items: vec![Item { name: item.into(), quantity: 1 }],
        };
        let orders = vec![
            order("2025A0001", "u-1", "2025-11-02", Status::Delivered, 12_900, "Kettle"),
            order("2026A0002", "u-1", "2026-03-14", Status::InTransit, 4_350, "Tea tin"),
            order("2026A0003", "u-1", "2026-03-20", Status::Packing, 2_200, "Two cups"),
            order("2026B0004", "u-2", "2026-03-21", Status::Packing, 8_800, "Teapot"),
        ];
        Self { orders: Mutex::new(orders), outbox: Mutex::default() }
    }

    pub(crate) fn all_orders(&self) -> Vec<Order> {
        lock(&self.orders).clone()
    }

    /// The orders of the caller's user. The model never says whose orders it wants.
    pub(crate) fn orders_of(&self, caller: &Caller) -> Vec<Order> {
        lock(&self.orders).iter().filter(|order| is_own(order, caller)).cloned().collect()
    }

    pub(crate) fn with_order<T>(
        &self,
        caller: &Caller,
        id: &str,
        act: impl FnOnce(&mut Order) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut orders = lock(&self.orders);
        act(orders
            .iter_mut()
            .find(|order| order.id == id && is_own(order, caller))
            .ok_or("the user has no such order")?)
    }

    pub(crate) fn send(&self, message: String) {
        lock(&self.outbox).push(message);
    }
}

fn is_own(order: &Order, caller: &Caller) -> bool {
    caller.user_id() == Some(&order.customer.id)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
