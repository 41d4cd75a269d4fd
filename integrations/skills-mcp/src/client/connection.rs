//! One connection to a server, in whichever revision it speaks.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    ClientCapabilities, ClientConfig, Implementation, ProgressNotificationParam, ProgressToken,
    ProtocolVersion, SubscriptionFilter,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService,
    Subscription,
};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use skills_runtime::__private::{Cause, chain};
use skills_runtime::Progress;
use tokio::sync::Notify;

use super::{Address, Remote, within_origin};
use crate::{http, native};

const MAX_IN_FLIGHT: usize = 256;
/// A result of 16 MiB, as text and as structured content.
const MAX_MESSAGE: usize = 40 << 20;

pub(super) struct Connection {
    pub service: RunningService<RoleClient, Listener>,
    /// Whether the server is one of ours.
    pub is_native: bool,
    pub is_stateless: bool,
}

#[derive(Default)]
pub(super) struct Listener {
    pub tools_changed: Notify,
    pub progress: Arc<Mutex<HashMap<ProgressToken, Progress>>>,
}

/// Why there is no connection.
pub(super) struct Trouble {
    pub cause: String,
    /// The server was reached, and does not know the token.
    pub is_refused: bool,
}

impl Trouble {
    pub fn of(cause: impl Into<Cause>) -> Self {
        let cause = cause.into();
        let is_refused = cause.downcast_ref().is_some_and(ClientInitializeError::is_authorization_required)
            || cause.downcast_ref().is_some_and(ServiceError::is_authorization_required);
        Self {
            cause: if is_refused { "the server refuses the token".into() } else { chain(&*cause) },
            is_refused,
        }
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let capabilities = ClientCapabilities::builder().enable_elicitation().enable_tasks().build();
        ClientConfig::new(capabilities, Implementation::new("skills", env!("CARGO_PKG_VERSION")))
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.notify_one();
    }

    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "MCP counts in floats")]
    async fn on_progress(&self, update: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        let progress = self.progress.lock().get(&update.progress_token).cloned().unwrap_or_default();
        let total = update.total.map(|total| total as usize);
        progress.report(update.progress as usize, total, update.message.unwrap_or_default());
    }
}

impl Connection {
    /// A hub keeps a canary's choice for each `conversation`.
    pub async fn open(remote: &Remote, conversation: &str) -> Result<Self, Cause> {
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        };
        let service = match &remote.address {
            Address::Url(url) => {
                let mut headers = remote.header_map()?;
                headers.entry(http::CONVERSATION).or_insert(conversation.try_into()?);
                let client = reqwest::Client::builder()
                    .default_headers(headers)
                    .redirect(within_origin(false))
                    .build()?;
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .max_concurrent_requests(MAX_IN_FLIGHT)
                    .max_json_response_size(MAX_MESSAGE)
                    .max_sse_event_size(MAX_MESSAGE);
                let transport = StreamableHttpClientTransport::with_client(client, config);
                Listener::default().serve_with_lifecycle(transport, lifecycle).await?
            }
            Address::Command { words, environment, directory } => {
                let mut command = tokio::process::Command::new(&words[0]);
                command.args(&words[1..]).env_clear();
                command.envs(environment.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))));
                if let Some(directory) = directory {
                    command.current_dir(directory);
                }
                let (transport, _) =
                    (TokioChildProcess::builder(command).max_line_length(MAX_MESSAGE).spawn())
                        .map_err(|error| format!("cannot start `{}`: {error}", words[0].display()))?;
                Listener::default().serve_with_lifecycle(transport, lifecycle).await?
            }
        };
        let server = service.peer_info().ok_or("the server did not say what it is")?;
        let is_native =
            server.capabilities.experimental.as_ref().is_some_and(|all| all.contains_key(native::NAME));
        Ok(Self {
            service,
            is_native,
            is_stateless: server.protocol_version >= ProtocolVersion::V_2026_07_28,
        })
    }

    /// An older server tells of changes unasked.
    pub async fn subscribe(&self) -> Result<Option<Subscription>, ServiceError> {
        let tools = self.service.peer_info().and_then(|server| server.capabilities.tools.clone());
        if !(self.is_stateless && tools.is_some_and(|tools| tools.list_changed == Some(true))) {
            return Ok(None);
        }
        self.service.listen(SubscriptionFilter::builder().tools_list_changed().build()).await.map(Some)
    }
}
