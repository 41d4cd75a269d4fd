//! rmcp's stock servers, as its examples set them up. They take the arguments that ours does.

#[allow(dead_code, reason = "the text-only tools are for the other binary")]
mod tools;

use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, stdio};
use tools::Server;

#[tokio::main]
async fn main() {
    let router = Server::structured() + Server::fillers();
    #[cfg(feature = "thousand")]
    let router = router + Server::searches();
    let router = Arc::new(router);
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
