//! Writes that must not be lost.

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::wait::{catching, timer};

const FIRST_PAUSE_MS: u64 = 50;
const LAST_PAUSE_MS: u64 = 1000;

/// The writes that wait for one destination. They take turns, so an outage is probed at the same
/// pace however many there are.
#[derive(Default)]
pub(super) struct Retries {
    turn: tokio::sync::Mutex<()>,
    /// Zero once a retry has succeeded.
    pause_ms: AtomicU64,
}

impl Retries {
    /// Says whether that settled it. A panic does, since it would recur.
    pub async fn attempt<E: Display>(&self, what: &str, write: impl Future<Output = Result<(), E>>) -> bool {
        match catching(async { write.await.map_err(|error| error.to_string()) }).await {
            Ok(Ok(())) => true,
            Ok(Err(cause)) => {
                if self.pause_ms.fetch_max(FIRST_PAUSE_MS, Ordering::Relaxed) == 0 {
                    tracing::error!(cause, "{what} could not be written, and will be tried again");
                }
                false
            }
            Err(panic) => {
                tracing::error!("{what} is lost, since its writer {panic}");
                true
            }
        }
    }

    /// After a first attempt has failed.
    pub async fn insist<E: Display, F: Future<Output = Result<(), E>>>(
        &self,
        what: &str,
        write: impl Fn() -> F,
    ) {
        loop {
            let turn = self.turn.lock().await;
            let pause_ms = self.pause_ms.load(Ordering::Relaxed);
            if pause_ms > 0 {
                self.pause_ms.store(LAST_PAUSE_MS.min(2 * pause_ms), Ordering::Relaxed);
                timer(Duration::from_millis(pause_ms)).await;
            }
            drop(turn);
            if self.attempt(what, async { write().await }).await {
                return self.pause_ms.store(0, Ordering::Relaxed);
            }
        }
    }
}
