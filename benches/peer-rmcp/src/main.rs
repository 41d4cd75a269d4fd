//! rmcp's router, with no transport.

mod tools;

use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::model::{CallToolRequestParams, CallToolResponse, RequestId};
use rmcp::service::{RequestContext, serve_directly};
use tools::Server;

fn main() {
    workloads::on_one_thread(async {
        let (_client, transport) = tokio::io::duplex(64);
        let server = Server(Default::default());
        let service = serve_directly(Server(Default::default()), transport, None);
        let context = RequestContext::new(RequestId::Number(1), service.peer().clone());
        for (system, router) in [("rmcp", Server::structured()), ("rmcp, text only", Server::text_only())] {
            let router: ToolRouter<Server> = router + Server::fillers();
            let call = async |tool, arguments: &str| {
                let request =
                    CallToolRequestParams::new(tool).with_arguments(serde_json::from_str(arguments).unwrap());
                router.call(ToolCallContext::new(&server, request, context.clone())).await.unwrap()
            };
            let text = |response: &CallToolResponse| match response {
                CallToolResponse::Complete(result) => result.content[0].as_text().unwrap().text.clone(),
                other => format!("{other:?}"),
            };
            workloads::compare_with_floor(system, call, text).await;
        }
    });
}
