//! The stdio transport.
//!
//! Plain threads read and write, so that pipes, sockets, files and terminals all take one path, and
//! parsing goes on beside the calls.

mod input;
mod output;
mod streams;
mod transport;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use skills_runtime::Caller;

use crate::Server;
use crate::handler::Handler;
use output::Output;
pub use streams::Stdio;

/// How long the client has to read the last answers.
const LAST_WORDS: Duration = Duration::from_secs(60);

impl Server {
    /// Serves one client as this caller, until its input ends and the calls in flight are answered.
    /// Tasks may still be running then: [`Dispatcher::shutdown`](skills_runtime::Dispatcher::shutdown) waits for those.
    pub async fn serve(self, streams: Stdio, caller: Caller) -> io::Result<()> {
        let output = Output::spawn(streams.output, streams.direct)?;
        let lines = transport::Lines::new(input::spawn(streams.input)?, Arc::clone(&output));
        let served = match Handler::new(Arc::new(self), caller).serve(lines).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        };
        _ = tokio::time::timeout(LAST_WORDS, output.ended.cancelled()).await;
        served
    }
}
