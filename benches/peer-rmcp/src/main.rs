//! The workloads as rmcp tools, with a stored router and no transport.

use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{CallToolRequestParams, CallToolResponse, RequestId};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::{ServerHandler, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use workloads::{Found, Line, Status, Total};

#[derive(Deserialize, JsonSchema)]
struct Add {
    a: i64,
    b: i64,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    #[schemars(pattern(r"^\d{4}-\d{2}-\d{2}$"))]
    since: String,
    status: Status,
    customer: Option<String>,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    with_items: bool,
}

impl Search {
    fn run(self) -> Found {
        workloads::search(&self.since, self.status, self.customer, self.limit.unwrap_or(20), self.with_items)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Lines {
    lines: Vec<Line>,
}

struct Server;

impl ServerHandler for Server {}

#[tool_router(router = structured)]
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
}

/// rmcp's quickest form: no output schema and no structured content.
#[tool_router(router = text_only)]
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
}

macro_rules! fillers {
    ($($name:ident)*) => {
        #[tool_router(router = fillers)]
        impl Server {$(
            #[tool(description = "Fill the registry.")]
            async fn $name(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Total> {
                Json(workloads::add(a, b))
            }
        )*}
    };
}
workloads::with_fillers!(fillers);

fn main() {
    workloads::on_one_thread(async {
        let (_client, transport) = tokio::io::duplex(64);
        let service = serve_directly(Server, transport, None);
        let context = RequestContext::new(RequestId::Number(1), service.peer().clone());
        for (system, router) in [("rmcp", Server::structured()), ("rmcp, text only", Server::text_only())] {
            let router: ToolRouter<Server> = router + Server::fillers();
            let call = async |tool, arguments: &str| {
                let request =
                    CallToolRequestParams::new(tool).with_arguments(serde_json::from_str(arguments).unwrap());
                router.call(ToolCallContext::new(&Server, request, context.clone())).await.unwrap()
            };
            let text = |response: &CallToolResponse| match response {
                CallToolResponse::Complete(result) => result.content[0].as_text().unwrap().text.clone(),
                other => format!("{other:?}"),
            };
            workloads::compare_with_floor(system, call, text).await;
        }
    });
}
