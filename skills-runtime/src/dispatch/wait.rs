//! Waiting, with an end: for skills, for the host's own code and for storage.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use skills_core::__private::contained;
use skills_core::Cancellation;
use tokio::runtime::Handle;
use tokio::time::{Sleep, sleep};

use super::executor;

#[derive(Clone, Copy)]
pub(crate) struct Wait<'a> {
    pub timeout: Option<Duration>,
    /// The call's own, and the dispatcher's.
    pub cancellations: [Option<&'a Cancellation>; 2],
}

pub(crate) enum Interrupted {
    TimedOut(Duration),
    Cancelled,
}

impl Wait<'_> {
    pub fn up_to(timeout: Duration) -> Self {
        Self { timeout: Some(timeout), cancellations: [None; 2] }
    }

    /// What is ready at once gets no timer.
    pub async fn bounded<T>(self, future: impl Future<Output = T>) -> Result<T, Interrupted> {
        let mut future = pin!(future);
        let mut expired = pin!(tokio::task::unconstrained(async {
            let Some(timeout) = self.timeout else { return pending().await };
            timer(timeout).await;
            Interrupted::TimedOut(timeout)
        }));
        let [own, overall] = self.cancellations.map(|signal| async move {
            let Some(signal) = signal else { return pending().await };
            signal.cancelled().await;
        });
        let (mut own, mut overall) = (pin!(own), pin!(overall));
        poll_fn(|cx| {
            if let Poll::Ready(value) = future.as_mut().poll(cx) {
                Poll::Ready(Ok(value))
            } else if own.as_mut().poll(cx).is_ready() || overall.as_mut().poll(cx).is_ready() {
                Poll::Ready(Err(Interrupted::Cancelled))
            } else {
                // Unconstrained, or a job that uses up the task's budget would starve its own timer.
                expired.as_mut().poll(cx).map(Err)
            }
        })
        .await
    }

    /// For the host's own code. The error ends a sentence about that code.
    pub async fn consult<T>(self, future: impl Future<Output = T>) -> Result<T, String> {
        match self.bounded(catching(future)).await {
            Ok(ended) => ended,
            Err(Interrupted::TimedOut(limit)) => Err(format!("timed out after {limit:?}")),
            Err(Interrupted::Cancelled) => Err("was cancelled".into()),
        }
    }
}

pub(crate) async fn catching<T>(future: impl Future<Output = T>) -> Result<T, String> {
    let mut future = pin!(future);
    poll_fn(|cx| {
        contained(|| future.as_mut().poll(cx))
            .map_or_else(|panic| Poll::Ready(Err(panic)), |polled| polled.map(Ok))
    })
    .await
}

/// Tokio panics if its runtime was built without timers. The wait must be bounded all the same.
pub(crate) fn timer(timeout: Duration) -> Sleep {
    let on = |runtime: Handle| {
        let _entered = runtime.enter();
        sleep(timeout)
    };
    contained(|| on(executor::current())).unwrap_or_else(|_| on(executor::fallback()))
}
