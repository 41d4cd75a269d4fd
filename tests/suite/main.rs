//! The product as its users meet it, in one test binary.

#![allow(
    clippy::needless_pass_by_value,
    clippy::unnecessary_wraps,
    reason = "skills are written as users write them"
)]

mod checks;
mod declaring;
mod errors;
mod faults;
mod real_calls;
mod registration;
mod repairs;
mod running;
mod schema_suite;
mod support;
mod types;
