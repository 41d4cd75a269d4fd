//! Skills whose effects can be counted from outside, after the process has been killed.

use std::io::Write;
use std::time::Duration;

use skills_runtime::{Caller, Error, Progress, skill};

/// One write, so that lines from several processes stay whole.
fn enter(mark: &str) -> std::io::Result<()> {
    let path = std::env::var_os("LEDGER").ok_or(std::io::ErrorKind::NotFound)?;
    std::fs::File::options().append(true).create(true).open(path)?.write_all(format!("{mark}\n").as_bytes())
}

/// Make an entry.
#[skill(scopes("ledger"))]
async fn ledger_post(mark: String) -> Result<String, Error> {
    enter(&mark)?;
    tokio::time::sleep(Duration::from_millis(2)).await;
    Ok(mark)
}

/// Make an entry, and take a while over it.
#[skill(scopes("ledger"), background)]
async fn ledger_transfer(mark: String, millis: u64) -> Result<String, Error> {
    enter(&mark)?;
    tokio::time::sleep(Duration::from_millis(millis)).await;
    Ok(mark)
}

/// Do something that may be done again.
#[skill(scopes("ledger"), background, idempotent)]
async fn ledger_rebuild(
    caller: Caller,
    progress: Progress,
    mark: String,
    millis: u64,
    #[param(secret)] key: Option<String>,
) -> Result<String, Error> {
    enter(&mark)?;
    progress.report(1, 2, "halfway");
    tokio::time::sleep(Duration::from_millis(millis)).await;
    let tenant = caller.context_value("tenant").and_then(|tenant| tenant.as_str());
    Ok([Some(&*mark), tenant, key.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" "))
}
