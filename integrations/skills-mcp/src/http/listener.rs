//! Serving on a socket of our own.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpStream, ToSocketAddrs, lookup_host};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tower_service::Service;

use super::resource::METADATA_PATH;
use super::service::plain;
use super::{Http, HttpService};

/// How long answers that are ready get to reach their clients, before open streams are ended.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// Such as when the process has no file descriptor left.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

/// A bound socket, from [`Http::bind`].
#[derive(Debug)]
#[must_use]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    service: HttpService,
    connections: Arc<Semaphore>,
    max_calls: u32,
    patience: Duration,
}

impl Http {
    /// Opens the socket. The endpoint is `/mcp`, or the path of the public URL.
    ///
    /// # Errors
    /// When the address is not loopback and there is no authentication, or it cannot be bound.
    pub async fn bind(self, address: impl ToSocketAddrs) -> io::Result<Listener> {
        let addresses: Vec<_> = lookup_host(address).await?.collect();
        if let Some(exposed) =
            addresses.iter().find(|address| self.access.is_open() && !address.ip().is_loopback())
        {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                format!("{exposed} is not a loopback address, so serving on it needs authentication"),
            ));
        }
        let socket = TcpListener::bind(&addresses[..]).await?;
        let (address, Self { max_calls, max_connections, patience, .. }) = (socket.local_addr()?, &self);
        let (connections, max_calls, patience) =
            (Arc::new(Semaphore::new(*max_connections as usize)), *max_calls, *patience);
        Ok(Listener {
            service: self.allow_host(address.to_string()).service()?,
            socket,
            address,
            connections,
            max_calls,
            patience,
        })
    }
}

impl Listener {
    /// The address that was bound, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The endpoint on that address.
    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.service.0.resource.path)
    }

    /// Serves until `shutdown` ends. Then it takes no more calls, and gives those in flight as long
    /// as [`Http::patience`] says.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let (graceful, mut shutdown) = (GracefulShutdown::new(), pin!(shutdown));
        loop {
            let (stream, permit) =
                tokio::select! { accepted = self.accept() => accepted, () = &mut shutdown => break };
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(self.patience));
            let service = self.service.clone();
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(self.patience)
                .serve_connection(
                    TokioIo::new(Box::pin(stream)),
                    hyper::service::service_fn(move |request| route(service.clone(), request)),
                );
            let connection = graceful.watch(connection);
            tokio::spawn(async move { drop((connection.await, permit)) });
        }
        let Self { socket, service, max_calls, patience, .. } = self;
        drop(socket);
        let _all_ended = timeout(patience, service.0.calls.acquire_many(max_calls)).await;
        let mut closed = pin!(graceful.shutdown());
        if timeout(LAST_WORDS, &mut closed).await.is_err() {
            service.0.rmcp.config.cancellation_token.cancel();
            _ = timeout(LAST_WORDS, closed).await;
        }
        service.0.rmcp.config.cancellation_token.cancel();
    }

    async fn accept(&self) -> (TcpStream, Option<OwnedSemaphorePermit>) {
        let permit = Arc::clone(&self.connections).acquire_owned().await.ok();
        loop {
            match self.socket.accept().await {
                Ok((stream, _)) => {
                    _ = stream.set_nodelay(true);
                    return (stream, permit);
                }
                Err(cause) => tracing::warn!(%cause, "a connection could not be accepted"),
            }
            sleep(PAUSE_AFTER_ERROR).await;
        }
    }
}

async fn route(
    mut service: HttpService,
    request: Request<Incoming>,
) -> Result<super::service::Response, std::convert::Infallible> {
    let (path, own) = (request.uri().path(), &service.0.resource.path);
    if path.trim_end_matches('/') == own || path.starts_with(METADATA_PATH) {
        return service.call(request).await;
    }
    Ok(plain(StatusCode::NOT_FOUND, format!("the MCP endpoint is {own}")))
}
