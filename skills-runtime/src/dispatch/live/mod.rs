//! Which skills a dispatcher has at each moment, and who gets which.

mod catalog;
mod inventory;
mod lists;
mod policy;
mod selection;
mod update;
mod versions;

pub(super) use catalog::{Catalog, Plan};
pub(super) use lists::Lists;
pub use policy::AgentPolicy;
pub use update::{Changes, Update};
