//! Give Rust functions to language models.
//!
//! [`#[skill]`](skill) turns a function into a skill. A [`Registry`] gathers the skills that are
//! linked into the program. A [`Dispatcher`] gives the model their definitions, and repairs,
//! validates and runs its calls.
//!
//! ```standalone_crate
//! use skills_runtime::{Caller, Dispatcher, Error, Provider, Registry, skill};
//!
//! /// Split a bill evenly, in cents.
//! #[skill(example("Split 90 euros three ways", cents = 9000, people = 3), read_only)]
//! async fn split_bill(cents: u64, #[param(min = 1, max = 50)] people: u64) -> Result<u64, Error> {
//!     if cents % people != 0 {
//!         return Err(Error::rejected("the amount does not divide evenly"));
//!     }
//!     Ok(cents / people)
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), skills_runtime::Report> {
//! let dispatcher = Dispatcher::builder(Registry::linked()?).build()?;
//! let caller = Caller::new("assistant");
//! assert!(dispatcher.tools(&caller, Provider::OpenAi)?.as_str().contains("split_bill"));
//!
//! let outcome = dispatcher.call(&caller, "split_bill", r#"{"cents": "9000", "people": 3}"#).await;
//! assert_eq!(outcome.text(), "3000");
//! # Ok(())
//! # }
//! ```

#[doc(hidden)]
pub mod __shared;
mod arguments;
mod audit;
mod check;
mod dispatch;
mod manifest;
mod redaction;
mod registry;
mod schema;
mod select;
pub mod store;
pub mod testing;
mod text;

pub use arguments::{Arguments, Fault, FaultKind, Repair, RepairKind};
pub use audit::{AuditSink, JsonLines, Record, RecordKind, TracingSink};
pub use check::{Finding, Overlap, OverlapSide, Report, Severity};
pub use dispatch::{
    AgentPolicy, Approval, CallOptions, Changes, Checkpoint, Dispatcher, DispatcherBuilder, Outcome,
    Oversized, Reason, Stage, Surge, Update,
};
pub use manifest::{
    BuiltIn, Change, Dialect, Diff, Impact, Manifest, Provider, Reply, ReplyError, ToolCall, ToolList,
};
pub use registry::{Answer, CallContext, DynamicSkill, Registry, Revision};
pub use select::{Search, Selected, Selection, Selector, Similarity};
#[doc(hidden)]
pub use skills_core::__private;
pub use skills_core::{
    Caller, Cancellation, Classify, Content, Error, ErrorClass, Media, OrReject, Page, Paging, Part,
    Progress, ProgressUpdate, Schema, State, schemars, serde, serde_json, spec,
};
pub use skills_macros::{runtime_skill as skill, runtime_skill_type as skill_type, runtime_skills as skills};
