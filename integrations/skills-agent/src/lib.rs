//! The agent loop: select skills, ask the model, run its calls, and again until it answers.
//!
//! ```standalone_crate
//! use skills_agent::{Agent, Conversation, ScriptedModel};
//! use skills_runtime::{Caller, Dispatcher, Registry, skill};
//!
//! /// Add two integers.
//! #[skill(read_only)]
//! async fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // For a real one: `HttpModel::anthropic("model-name")`.
//! let model = ScriptedModel::new().call("add", r#"{"a": 2, "b": 3}"#).say("It is 5.");
//! let agent = Agent::new(Dispatcher::builder(Registry::linked()?).build()?, model);
//!
//! let mut conversation = Conversation::new(Caller::new("assistant"));
//! let turn = agent.run(&mut conversation, "What is 2 and 3?").await?;
//! assert_eq!((turn.calls[0].1.text(), turn.text.as_str()), ("5", "It is 5."));
//! # Ok(())
//! # }
//! ```

mod agent;
mod conversation;
mod events;
mod http;
mod model;
mod offer;
mod scripted;

pub use agent::{Agent, Ending, Turn};
pub use conversation::Conversation;
pub use events::{Event, RunOptions};
pub use http::HttpModel;
pub use model::{Error, Model, Request};
pub use scripted::ScriptedModel;
