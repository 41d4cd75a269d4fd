//! rmcp's router, with no transport.

mod tools;

use std::sync::Arc;

use rmcp::model::CallToolResponse;
use tools::Server;

fn main() {
    for (system, router) in [("rmcp", Server::structured()), ("rmcp, text only", Server::text_only())] {
        let router = Arc::new(router + Server::fillers());
        let text = |response: &CallToolResponse| match response {
            CallToolResponse::Complete(result) => result.content[0].as_text().unwrap().text.clone(),
            other => format!("{other:?}"),
        };
        workloads::compare_with_floor(system, || tools::connect(&router), text);
    }
}
