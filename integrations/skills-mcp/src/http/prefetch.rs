//! Holding a stream's headers back until its first event, so that a quick answer takes one write and not two.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body, Frame};
use http_body_util::BodyExt;
use http_body_util::combinators::BoxBody;

use super::service::Response;

struct Prefetched {
    first: Option<Frame<Bytes>>,
    rest: BoxBody<Bytes, Infallible>,
}

/// A keep-alive is an event too, so this waits 15 seconds at most.
pub(super) async fn prefetched(mut response: Response) -> Response {
    match response.body_mut().frame().await {
        Some(Ok(first)) => response.map(|rest| Prefetched { first: Some(first), rest }.boxed()),
        None => response.map(|_| BoxBody::default()),
    }
}

impl Body for Prefetched {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        match self.first.take() {
            Some(first) => Poll::Ready(Some(Ok(first))),
            None => Pin::new(&mut self.rest).poll_frame(cx),
        }
    }
}
