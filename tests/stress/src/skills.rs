//! A skill for each way that a call can go.

use std::time::Duration;

use skills_runtime::{Cancellation, Error, Progress, skill, skill_type};
use tokio::time::sleep;

/// Add.
#[skill(read_only, cache = "200ms")]
async fn add(a: u8, b: u8) -> u16 {
    u16::from(a) + u16::from(b)
}

/// Be limited.
#[skill(rate = "2/100ms", concurrency = 4)]
async fn limited() {
    tokio::task::yield_now().await;
}

/// Fail in one of four ways, each of which quotes the secret.
#[skill]
fn leaky(way: u8, #[param(secret)] token: &str) -> Result<(), Error> {
    match way {
        0 => panic!("with {token}"),
        1 => Err(Error::internal(format!("with {token:?}"))),
        2 => Err(Error::invalid(format!("with {token}")).at("token")),
        _ => Err(Error::rejected(format!("with {token}"))),
    }
}

/// Outlast the wait, until signalled.
#[skill(timeout = "3ms")]
async fn slow(cancellation: &Cancellation) {
    cancellation.cancelled().await;
}

#[skill_type(output)]
struct Row {
    id: u32,
    card: &'static str,
}

/// List many rows, each with a field that nobody may see.
#[skill(read_only, redact("card"))]
async fn long() -> Vec<Row> {
    (0..120).map(|id| Row { id, card: crate::CANARY }).collect()
}

/// Work for a moment.
#[skill(background)]
async fn task(#[param(secret)] token: &str, progress: Progress) -> &'static str {
    progress.report(0, None, token);
    sleep(Duration::from_millis(1)).await;
    "done"
}
