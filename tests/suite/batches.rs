//! Several calls from one reply.

use std::sync::Mutex;

use serde_json::json;
use skills_runtime::{Dispatcher, State, ToolCall, skill};
use tokio::sync::Barrier;

use crate::support::{caller, only};

type Journal = Mutex<Vec<u8>>;

/// Wait for another reader, then read the journal.
#[skill(read_only, timeout = "5s")]
async fn journal_read(readers: State<Barrier>, journal: State<Journal>) -> Vec<u8> {
    readers.wait().await;
    journal.lock().unwrap().clone()
}

/// Append to the journal, the sooner the lower the entry is.
#[skill]
async fn journal_append(journal: State<Journal>, entry: u8) {
    for _ in 0..entry {
        tokio::task::yield_now().await;
    }
    journal.lock().unwrap().push(entry);
}

/// Never end.
#[skill(timeout = "5ms")]
async fn journal_stall() {
    std::future::pending::<()>().await;
}

/// Never end, harmlessly.
#[skill(timeout = "5ms", idempotent)]
async fn journal_sync() {
    std::future::pending::<()>().await;
}

async fn texts(calls: &[ToolCall]) -> Vec<String> {
    let registry = only(&["journal_read", "journal_append", "journal_stall", "journal_sync"]);
    let dispatcher =
        Dispatcher::builder(registry).state(Barrier::new(2)).state(Journal::default()).build().unwrap();
    let calls = calls.to_vec();
    // A batch can be sent to another thread.
    let outcomes = tokio::spawn(async move { dispatcher.call_all(&caller(), &calls).await }).await.unwrap();
    outcomes.iter().map(|outcome| outcome.text().into()).collect()
}

fn plain(name: &str) -> ToolCall {
    ToolCall::new(name, "{}")
}

fn append(entry: u8) -> ToolCall {
    ToolCall::new("journal_append", json!({ "entry": entry }))
}

#[tokio::test]
async fn reads_run_together_and_effects_in_order() {
    let read = || plain("journal_read");
    let texts = texts(&[read(), read(), append(9), append(1), read(), read()]).await;
    assert_eq!(texts, ["[]", "[]", "Done.", "Done.", "[9,1]", "[9,1]"]);
}

#[tokio::test]
async fn after_a_timeout_with_an_unknown_outcome_only_reads_go_on() {
    let read = || plain("journal_read");
    let calls =
        [plain("journal_sync"), append(1), plain("journal_stall"), append(2), read(), read(), append(3)];
    let texts = texts(&calls).await;
    for skipped in [&texts[3], &texts[6]] {
        assert!(skipped.contains("was skipped, since `journal_stall` did not finish"), "{skipped}");
    }
    assert_eq!(texts[4], "[1]");
}
