//! The workloads as rmcp tools, with a stored router.

use std::sync::Arc;

use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{CallToolRequestParams, CallToolResponse, RequestId};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use workloads::{Found, Line, Status, Total};

#[derive(Deserialize, JsonSchema)]
struct Add {
    a: i64,
    b: i64,
}

#[derive(Deserialize, JsonSchema)]
struct Search<const OWNER: usize = 0> {
    #[schemars(pattern(r"^\d{4}-\d{2}-\d{2}$"))]
    since: String,
    status: Status,
    customer: Option<String>,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    with_items: bool,
}

impl<const OWNER: usize> Search<OWNER> {
    fn run(self) -> Found {
        workloads::search(&self.since, self.status, self.customer, self.limit.unwrap_or(20), self.with_items)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Lines {
    lines: Vec<Line>,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    count: u32,
}

pub struct Server(pub Arc<ToolRouter<Self>>);

/// A way to call a router with no transport. It needs a runtime.
pub fn connect(
    router: &Arc<ToolRouter<Server>>,
) -> impl AsyncFnMut(&'static str, &str) -> CallToolResponse + use<> {
    let ((client, transport), server) = (tokio::io::duplex(64), Server(Arc::clone(router)));
    let service = serve_directly(Server(Arc::default()), transport, None);
    let context = RequestContext::new(RequestId::Number(1), service.peer().clone());
    async move |tool, arguments: &str| {
        let _open = (&client, &service);
        let request =
            CallToolRequestParams::new(tool).with_arguments(serde_json::from_str(arguments).unwrap());
        server.0.call(ToolCallContext::new(&server, request, context.clone())).await.unwrap()
    }
}

#[tool_handler(router = self.0)]
impl ServerHandler for Server {}

#[tool_router(router = structured, vis = "pub")]
impl Server {
    #[tool(description = "Add two integers.")]
    async fn add(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Total> {
        Json(workloads::add(a, b))
    }

    #[tool(description = "Search orders.")]
    async fn search(&self, Parameters(search): Parameters<Search>) -> Json<Found> {
        Json(search.run())
    }

    #[tool(description = "Add up line items.")]
    async fn total(&self, Parameters(Lines { lines }): Parameters<Lines>) -> Json<Total> {
        Json(workloads::total(&lines))
    }

    #[tool(description = "List orders.")]
    async fn list(&self, Parameters(List { count }): Parameters<List>) -> Json<Found> {
        Json(workloads::list(count))
    }
}

/// rmcp's quickest form: no output schema and no structured content.
#[tool_router(router = text_only, vis = "pub")]
impl Server {
    #[tool(name = "add", description = "Add two integers.")]
    async fn add_text(&self, Parameters(Add { a, b }): Parameters<Add>) -> String {
        serde_json::to_string(&workloads::add(a, b)).unwrap()
    }

    #[tool(name = "search", description = "Search orders.")]
    async fn search_text(&self, Parameters(search): Parameters<Search>) -> String {
        serde_json::to_string(&search.run()).unwrap()
    }

    #[tool(name = "total", description = "Add up line items.")]
    async fn total_text(&self, Parameters(Lines { lines }): Parameters<Lines>) -> String {
        serde_json::to_string(&workloads::total(&lines)).unwrap()
    }

    #[tool(name = "list", description = "List orders.")]
    async fn list_text(&self, Parameters(List { count }): Parameters<List>) -> String {
        serde_json::to_string(&workloads::list(count)).unwrap()
    }
}

macro_rules! fillers {
    ($($name:ident)*) => {
        #[tool_router(router = fillers, vis = "pub")]
        impl Server {$(
            #[tool(description = "Fill the registry.")]
            async fn $name(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Total> {
                Json(workloads::add(a, b))
            }
        )*}
    };
}
workloads::with_fillers!(fillers);

// Each has argument and result types of its own, as real tools do.
#[cfg(feature = "thousand")]
seq_macro::seq!(N in 1..=900 {
    #[tool_router(router = searches, vis = "pub")]
    impl Server {#(
        #[tool(description = "Search orders.")]
        async fn search~N(&self, Parameters(search): Parameters<Search<N>>) -> Json<workloads::Own<N, Found>> {
            Json(workloads::Own(search.run()))
        }
    )*}
});
