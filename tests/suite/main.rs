//! The product as its users meet it, in one test binary.

#![allow(
    clippy::needless_pass_by_value,
    clippy::unnecessary_wraps,
    reason = "skills are written as users write them"
)]

mod access;
mod audit;
mod batches;
mod budget;
mod checks;
mod context;
mod declaring;
mod dialects;
mod diff;
mod docs;
mod errors;
mod faults;
mod limits;
mod lint;
mod live;
mod parameter_policies;
mod provider_rules;
mod random;
mod real_calls;
mod recovery;
mod redaction;
mod registration;
mod repairs;
mod replies;
mod running;
mod schema_suite;
mod selection;
mod support;
mod tasks;
mod types;
mod versions;
