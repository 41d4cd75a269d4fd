//! The settings that both transports share.

use std::num::NonZero;

use rmcp::model::{Implementation, RequestStateCodec, ServerCapabilities, ServerConfig};
use sha2::{Digest, Sha256};
use skills_runtime::Dispatcher;

use crate::approval::Questions;

const MAX_OUTPUT: usize = 25_000;
const PAGE_SIZE: NonZero<usize> = NonZero::new(250).unwrap();

/// An MCP server for one dispatcher. [`Server::serve`] and [`Server::http`] put it on a transport.
#[must_use]
pub struct Server {
    pub(crate) dispatcher: Dispatcher,
    pub(crate) info: ServerConfig,
    pub(crate) max_output: usize,
    pub(crate) page_size: NonZero<usize>,
    pub(crate) seal: RequestStateCodec,
    pub(crate) questions: Questions,
}

impl Server {
    /// Named after the running program.
    ///
    /// # Panics
    /// If the system has no source of randomness.
    pub fn new(dispatcher: Dispatcher) -> Self {
        let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
        let name = program.file_stem().map_or("skills".into(), |stem| stem.to_string_lossy());
        let capabilities =
            ServerCapabilities::builder().enable_tools().enable_tool_list_changed().enable_tasks();
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the system gave no random bytes");
        Self {
            dispatcher,
            info: ServerConfig::new(capabilities.build())
                .with_server_info(Implementation::new(name, "0.0.0")),
            max_output: MAX_OUTPUT,
            page_size: PAGE_SIZE,
            seal: seal(key),
            questions: Questions::default(),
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

    /// The secret that ties a user's approval to the call that they were shown. By default it is
    /// random, so replicas behind one address need the same one here.
    pub fn approval_key(self, secret: impl AsRef<[u8]>) -> Self {
        Self { seal: seal(Sha256::digest(secret).into()), ..self }
    }
}

fn seal(key: [u8; 32]) -> RequestStateCodec {
    RequestStateCodec::try_new(key).expect("32 bytes are enough")
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("dispatcher", &self.dispatcher).finish_non_exhaustive()
    }
}
