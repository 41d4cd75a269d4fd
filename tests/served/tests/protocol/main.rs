//! The embedded command line, both MCP transports, the agent loop and embeddings, from the outside.

#![allow(clippy::needless_pass_by_value, reason = "messages are built in place")]

mod agent;
mod command_line;
mod embeddings;
mod http;
mod mock;
mod stdio;
mod support;
