//! The embedded command line, both MCP transports, the hub, the inspector, the agent loop and embeddings, from the outside.

#![allow(clippy::needless_pass_by_value, reason = "messages are built in place")]

mod agent;
mod command_line;
mod embeddings;
mod http;
#[cfg(unix)]
mod hub;
mod inspector;
mod mock;
mod stdio;
mod support;
