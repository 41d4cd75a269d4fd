//! The settings that both transports share.

use std::num::NonZero;

use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use skills_runtime::{Caller, Dispatcher};

use crate::native;

const MAX_OUTPUT: usize = 25_000;
const PAGE_SIZE: NonZero<usize> = NonZero::new(250).unwrap();

/// An MCP server for one dispatcher. [`Server::serve`] and [`Server::http`] put it on a transport.
#[must_use]
pub struct Server {
    pub(crate) dispatcher: Dispatcher,
    pub(crate) info: ServerConfig,
    pub(crate) max_output: usize,
    pub(crate) page_size: NonZero<usize>,
    pub(crate) refresh_caller: Option<Refresh>,
}

type Refresh = Box<dyn Fn(&Caller) -> Option<Caller> + Send + Sync>;

impl Server {
    /// Named after the running program.
    pub fn new(dispatcher: Dispatcher) -> Self {
        let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
        let name = program.file_stem().map_or("skills".into(), |stem| stem.to_string_lossy());
        let mut capabilities =
            ServerCapabilities::builder().enable_tools().enable_tool_list_changed().enable_tasks().build();
        capabilities.experimental = Some([(native::NAME.into(), serde_json::Map::new())].into());
        Self {
            dispatcher,
            info: ServerConfig::new(capabilities).with_server_info(Implementation::new(name, "0.0.0")),
            max_output: MAX_OUTPUT,
            page_size: PAGE_SIZE,
            refresh_caller: None,
        }
    }

    /// What clients are told that the server is.
    pub fn identity(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.info.server_info = Implementation::new(name, version);
        self
    }

    /// Advice on the tools as a whole, which a client may pass to its model.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.info.instructions = Some(instructions.into());
        self
    }

    /// The result budget, where neither the skill nor the dispatcher sets one: 25,000 characters
    /// unless this is called.
    pub fn max_output(self, chars: usize) -> Self {
        Self { max_output: chars, ..self }
    }

    /// How many tools are on one page of the list: 250 unless this is called.
    pub fn page_size(self, tools: NonZero<usize>) -> Self {
        Self { page_size: tools, ..self }
    }

    /// Says who a caller is now, just before each request is served, or with `None` that they are
    /// gone. It lets a change of scopes reach a client on stdio, which is never authenticated again.
    pub fn refresh_caller(self, current: impl Fn(&Caller) -> Option<Caller> + Send + Sync + 'static) -> Self {
        Self { refresh_caller: Some(Box::new(current)), ..self }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("dispatcher", &self.dispatcher).finish_non_exhaustive()
    }
}
