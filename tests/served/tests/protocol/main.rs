//! The embedded command line and both MCP transports, from the outside.

#![allow(clippy::needless_pass_by_value, reason = "messages are built in place")]

mod command_line;
mod http;
mod stdio;
mod support;
