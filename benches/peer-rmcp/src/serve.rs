//! rmcp's stock servers, as its examples set them up. They take the arguments that ours does.

#[allow(dead_code, reason = "the text-only tools are for the other binary")]
mod tools;

use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::handler::server::tool::ToolRouter;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, stdio};
use tools::Server;

fn router() -> Arc<ToolRouter<Server>> {
    let router = Server::structured() + Server::fillers();
    #[cfg(feature = "thousand")]
    let router = router + Server::searches();
    Arc::new(router)
}

fn main() {
    if std::env::args().nth(1).as_deref() != Some("registry") {
        return serve();
    }
    let start = async || {
        let router = router();
        drop(tools::connect(&router)("search", workloads::TYPICAL).await);
        router
    };
    workloads::time_registry(start, async |router| serde_json::to_string(&router.list_all()).unwrap());
}

#[tokio::main]
async fn serve() {
    let router = router();
    if !std::env::args().any(|argument| argument == "--http") {
        Server(router).serve(stdio()).await.unwrap().waiting().await.unwrap();
        return;
    }
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(
        move || Ok(Server(Arc::clone(&router))),
        sessions,
        StreamableHttpServerConfig::default(),
    );
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    eprintln!("http://{}/mcp", socket.local_addr().unwrap());
    // Otherwise each streamed answer waits some 40 ms for an acknowledgement.
    let socket = axum::serve::ListenerExt::tap_io(socket, |stream| stream.set_nodelay(true).unwrap());
    axum::serve(socket, axum::Router::new().nest_service("/mcp", service)).await.unwrap();
}
