//! What rmcp asks of a server.

use std::borrow::Cow;
use std::sync::Arc;

use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelTaskParams, CustomRequest, CustomResult, ErrorCode,
    Extensions, GetTaskParams, GetTaskResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
    ServerConfig, SubscriptionFilter, Tool, UpdateTaskParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use skills_runtime::{Caller, Cancellation};

use crate::envelope::Sent;
use crate::gap::Gap;
use crate::{Server, call, list, native, tasks};

pub(crate) type Context = RequestContext<RoleServer>;

/// There is one for each stdio stream, HTTP session or stateless request.
pub(crate) struct Handler {
    server: Arc<Server>,
    /// Whoever opened it. Over HTTP, each request brings the caller that its credential means now.
    opener: Caller,
    closed: Cancellation,
}

/// What the HTTP front has found out about a request.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub caller: Caller,
    pub sent: Option<Sent>,
    pub gap: Option<Gap>,
    /// A call's place among those in flight.
    pub permit: Option<Arc<parking_lot::Mutex<Option<tokio::sync::OwnedSemaphorePermit>>>>,
}

pub(crate) fn admitted(extensions: &Extensions) -> Option<&Admitted> {
    extensions.get::<Parts>()?.extensions.get()
}

/// Whether the client speaks 2026-07-28 or later.
pub(crate) fn is_stateless(context: &Context) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

/// The cause goes to the log, and not to the client.
pub(crate) fn internal(what: &'static str, cause: impl std::fmt::Display) -> ErrorData {
    tracing::error!(%cause, "{what}");
    ErrorData::internal_error(what, None)
}

impl Handler {
    pub fn new(server: Arc<Server>, opener: Caller) -> Self {
        Self { server, opener, closed: Cancellation::new() }
    }

    fn caller<'a>(&'a self, context: &'a Context) -> Result<Cow<'a, Caller>, ErrorData> {
        let caller = admitted(&context.extensions).map_or(&self.opener, |admitted| &admitted.caller);
        let Some(current) = &self.server.refresh_caller else { return Ok(Cow::Borrowed(caller)) };
        let gone = || {
            ErrorData::invalid_request(format!("the agent `{}` no longer has access", caller.agent()), None)
        };
        current(caller).map(Cow::Owned).ok_or_else(gone)
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.server.info.clone()
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        list::page(
            &self.server,
            &*self.caller(&context)?,
            request.and_then(|request| request.cursor).as_deref(),
            Gap::of(&context),
        )
    }

    /// rmcp wants this only to check `Mcp-Param` headers, which no schema but a verbatim one can ask for.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        let spec = self.server.dispatcher.spec(&self.opener, name).filter(|spec| spec.verbatim)?;
        Some(Tool::new(spec.name.clone(), "", spec.parameters.as_value().as_object()?.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let sent = context.extensions.get::<Sent>().or_else(|| admitted(&context.extensions)?.sent.as_ref());
        let parsed =
            || serde_json::Value::Object(request.arguments.clone().unwrap_or_default()).to_string().into();
        let arguments = sent.map_or_else(parsed, |sent| Arc::clone(&sent.0));
        call::call(&self.server, &*self.caller(&context)?, &request, &arguments, &context).await
    }

    async fn get_task(&self, request: GetTaskParams, context: Context) -> Result<GetTaskResult, ErrorData> {
        tasks::get(&self.server, &*self.caller(&context)?, &request.task_id, &context).await
    }

    /// No task asks for input, so there is nothing to take.
    async fn update_task(&self, request: UpdateTaskParams, context: Context) -> Result<(), ErrorData> {
        tasks::found(self.server.dispatcher.task(&*self.caller(&context)?, &request.task_id).await).map(drop)
    }

    async fn cancel_task(&self, request: CancelTaskParams, context: Context) -> Result<(), ErrorData> {
        tasks::found(self.server.dispatcher.cancel_task(&*self.caller(&context)?, &request.task_id).await)
            .map(drop)
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Result<CustomResult, ErrorData> {
        if request.method != native::METHOD {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        native::manifest(&self.server.dispatcher, &*self.caller(&context)?)
            .map_err(|report| internal("the skills could not be listed", report))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (mut changes, closed) = (self.server.dispatcher.subscribe(), self.closed.clone());
        let tell = async move {
            while changes.changed().await && context.peer.notify_tool_list_changed().await.is_ok() {}
        };
        tokio::spawn(async move {
            tokio::select! { () = tell => {}, () = closed.cancelled() => {} }
        });
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.supported_by(&self.server.info.capabilities))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.server.dispatcher.subscribe();
        let tell = async {
            while changes.changed().await {
                // It fails where the client did not ask for these.
                drop(context.sink().notify_tool_list_changed().await);
            }
        };
        tokio::select! { () = tell => {}, () = context.cancelled() => {} }
        Ok(())
    }
}
