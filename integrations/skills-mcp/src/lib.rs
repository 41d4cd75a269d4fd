//! Serve skills to any MCP client, over stdio or Streamable HTTP.
//!
//! Every revision from 2024-11-05 to 2026-07-28 is spoken. Each call goes through the
//! [`Dispatcher`], as a caller that the host chooses and a request cannot.
//!
//! ```no_run
//! use skills_runtime::{Caller, Dispatcher, Registry, skill};
//!
//! /// Add two integers.
//! #[skill(read_only)]
//! async fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let dispatcher = Dispatcher::builder(Registry::linked()?).build()?;
//!     Ok(skills_mcp::serve_stdio(dispatcher, Caller::new("desktop")).await?)
//! }
//! ```

mod approval;
mod call;
#[cfg(feature = "client")]
mod client;
mod envelope;
mod gap;
mod handler;
mod http;
mod list;
mod native;
mod notes;
mod result;
mod server;
mod stdio;
mod tasks;

use skills_runtime::{Caller, Dispatcher};

pub use crate::http::{Access, Http, HttpService, Listener, bearer_token};
#[cfg(feature = "client")]
pub use client::{Link, Mount, Remote};
pub use server::Server;
pub use stdio::Stdio;

/// For `skills-hub`. Any release may change it.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "client")]
    pub use crate::client::{portable, within_origin};
    pub use crate::http::CONVERSATION;
}

/// Serves on standard input and output with every default, until the input ends and the calls in
/// flight are answered. See [`Stdio::claim`] for what becomes of those streams.
pub async fn serve_stdio(dispatcher: Dispatcher, caller: Caller) -> std::io::Result<()> {
    Server::new(dispatcher).serve(Stdio::claim()?, caller).await
}
