//! Where skills run, and how long they are waited for.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use skills_runtime::{Dispatcher, ErrorClass, State, skill};
use tokio::sync::Notify;

use crate::support::{builder, call, caller, only};

/// Pick an item.
#[skill]
fn pick(index: usize) -> u8 {
    [1][index]
}

#[tokio::test]
async fn a_panic_is_contained_and_the_next_call_works() {
    let (dispatcher, caller) = (builder("pick").build().unwrap(), caller());
    let outcome = dispatcher.call(&caller, "pick", r#"{"index":9}"#).await;
    assert_eq!(outcome.error_class(), Some(ErrorClass::Internal));
    assert!(outcome.cause().unwrap().to_string().contains("out of bounds"));
    assert_eq!(dispatcher.call(&caller, "pick", json!({ "index": 0 })).await.text(), "1");
}

fn no_default() -> u8 {
    panic!("no default today")
}

/// Panic while being described.
#[skill]
fn indescribable(#[param(default = no_default())] _size: u8) {}

#[test]
fn a_panic_in_a_declaration_is_contained() {
    assert!(call("indescribable", "{}").cause().unwrap().to_string().contains("no default today"));
    assert!(only(&["indescribable"]).manifest().is_err());
}

struct Gate {
    open: Mutex<Receiver<()>>,
    passed: Sender<()>,
}

/// Block until the gate opens, then write.
#[skill(timeout = "50ms")]
fn blocks(gate: State<Gate>) {
    gate.open.lock().unwrap().recv().unwrap();
    gate.passed.send(()).unwrap();
}

#[tokio::test]
async fn a_sync_skill_leaves_the_executor_free_and_may_finish_after_its_timeout() {
    let ((open, gate), (passed, written)) = (channel(), channel());
    let dispatcher = Dispatcher::builder(only(&["blocks", "pick"]))
        .state(Gate { open: gate.into(), passed })
        .build()
        .unwrap();
    let caller = caller();
    let (blocked, other) = tokio::join!(
        dispatcher.call(&caller, "blocks", "{}"),
        dispatcher.call(&caller, "pick", r#"{"index":0}"#)
    );
    assert_eq!(other.text(), "1");
    assert!(
        blocked.text().contains("timed out") && blocked.text().contains("may have taken effect"),
        "{blocked:?}"
    );
    open.send(()).unwrap();
    written.recv().unwrap();
}

/// Name the thread.
#[skill(inline)]
fn thread_inline() -> String {
    format!("{:?}", std::thread::current().id())
}

#[tokio::test]
async fn an_inline_skill_runs_on_the_callers_thread() {
    assert_eq!(
        builder("thread_inline").build().unwrap().call(&caller(), "thread_inline", "{}").await.text(),
        thread_inline()
    );
}

#[derive(Default)]
struct Steps {
    resume: Notify,
    finished: Notify,
}

/// Write in two steps.
#[skill]
async fn two_steps(steps: State<Steps>) {
    steps.resume.notified().await;
    steps.finished.notify_one();
}

#[tokio::test]
async fn an_effect_is_never_stopped_halfway() {
    let (steps, caller) = (Arc::new(Steps::default()), caller());
    for (timeout, patience) in [(10, 60_000), (60_000, 10)] {
        let dispatcher = builder("two_steps")
            .shared_state(Arc::clone(&steps))
            .timeout(Duration::from_millis(timeout))
            .build()
            .unwrap();
        let waited = tokio::time::timeout(
            Duration::from_millis(patience),
            dispatcher.call(&caller, "two_steps", "{}"),
        )
        .await;
        assert_eq!(waited.is_ok_and(|outcome| outcome.is_error()), timeout < patience);
        steps.resume.notify_one();
        steps.finished.notified().await;
    }
}

/// Never answer, and never rest.
#[skill(read_only, timeout = "20ms")]
async fn spins(held: State<Steps>) {
    loop {
        tokio::task::consume_budget().await;
        let _ = &held;
    }
}

#[tokio::test]
async fn a_read_only_skill_is_dropped_at_its_timeout() {
    let steps = Arc::new(Steps::default());
    let dispatcher = builder("spins").shared_state(Arc::clone(&steps)).build().unwrap();
    let outcome = dispatcher.call(&caller(), "spins", "{}").await;
    assert!(outcome.text().contains("timed out") && !outcome.text().contains("taken effect"), "{outcome:?}");
    assert_eq!(Arc::strong_count(&steps), 2);
}

/// Sleep on Tokio's timer.
#[skill(read_only, timeout = none)]
async fn naps() -> &'static str {
    tokio::time::sleep(Duration::from_millis(20)).await;
    "rested"
}

#[test]
fn the_blocking_entry_point_needs_no_runtime() {
    let dispatcher = builder("naps").timeout(Duration::from_nanos(1)).build().unwrap();
    assert_eq!(dispatcher.call_blocking(&caller(), "naps", "{}").text(), "rested");
}

#[tokio::test]
async fn the_blocking_entry_point_works_inside_a_runtime() {
    assert_eq!(call("naps", "{}").text(), "rested");
}

#[test]
fn a_runtime_without_timers_still_bounds_the_wait() {
    let dispatcher =
        builder("two_steps").state(Steps::default()).timeout(Duration::from_millis(10)).build().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert!(runtime.block_on(dispatcher.call(&caller(), "two_steps", "{}")).text().contains("timed out"));
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_can_be_spawned() {
    let dispatcher = builder("naps").build().unwrap();
    let task = tokio::spawn(async move { dispatcher.call(&caller(), "naps", String::from("{}")).await });
    assert_eq!(task.await.unwrap().text(), "rested");
}
