//! What a dispatcher does for a store that outlives it. Real databases are tried in `tests/served`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use skills_runtime::spec::{Rate, SkillSpec};
use skills_runtime::store::{Claim, KeptPage, MemoryStore, Store, Stored, Task, TaskStatus};
use skills_runtime::{
    CallContext, CallOptions, Caller, Dispatcher, DispatcherBuilder, DynamicSkill, ProgressUpdate, Registry,
};
use tokio::time::sleep;

/// Its tasks become orphans when the test says so.
#[derive(Clone, Default)]
struct Shared {
    memory: Arc<MemoryStore>,
    saved: Arc<Mutex<Vec<Task>>>,
    orphans: Arc<Mutex<Vec<Task>>>,
    loses_next_reply: Arc<AtomicBool>,
}

impl Shared {
    fn last(&self) -> Task {
        self.saved.lock().unwrap().last().unwrap().clone()
    }
}

impl Store for Shared {
    fn save_task<'a>(&'a self, task: &'a Task) -> Stored<'a, ()> {
        self.saved.lock().unwrap().push(task.clone());
        let is_lost = self.loses_next_reply.swap(false, Ordering::Relaxed);
        Box::pin(async move {
            self.memory.save_task(task).await.and(if is_lost { Err("lost".into()) } else { Ok(()) })
        })
    }

    fn lease(&self) -> Option<Duration> {
        Some(Duration::from_secs(1))
    }

    fn adopt(&self, _: usize) -> Stored<'_, Vec<Task>> {
        Box::pin(async { Ok(std::mem::take(&mut *self.orphans.lock().unwrap())) })
    }

    fn save_pages<'a>(&'a self, id: &'a str, claim: Claim, pages: Vec<String>) -> Stored<'a, ()> {
        self.memory.save_pages(id, claim, pages)
    }

    fn page<'a>(&'a self, id: &'a str, index: usize) -> Stored<'a, Option<KeptPage>> {
        self.memory.page(id, index)
    }

    fn save_progress<'a>(&'a self, id: &'a str, progress: ProgressUpdate) -> Stored<'a, ()> {
        self.memory.save_progress(id, progress)
    }

    fn task<'a>(&'a self, id: &'a str) -> Stored<'a, Option<Task>> {
        self.memory.task(id)
    }

    fn spend<'a>(&'a self, key: &'a str, rate: Rate) -> Stored<'a, Option<Duration>> {
        self.memory.spend(key, rate)
    }

    fn save_note<'a>(&'a self, key: &'a str, text: &'a str, lifetime: Duration) -> Stored<'a, ()> {
        self.memory.save_note(key, text, lifetime)
    }

    fn note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        self.memory.note(key)
    }

    fn take_note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        self.memory.take_note(key)
    }
}

/// With the task `rebuild`, which takes a minute.
fn process(store: &Shared) -> DispatcherBuilder {
    let mut spec = SkillSpec::new("rebuild", "Rebuild.", json!({ "type": "object" }));
    (spec.effects.idempotent, spec.handling.background) = (true, true);
    let rebuild = DynamicSkill::with_context(spec, |_, context: CallContext| async move {
        tokio::select! { () = sleep(Duration::from_secs(60)) => {}, () = context.cancellation.cancelled() => {} }
        Ok(json!(context.caller.context_value("tenant")))
    });
    Dispatcher::builder(Registry::new().with(rebuild).unwrap()).store(store.clone())
}

#[tokio::test(start_paused = true)]
async fn a_task_that_was_refused_is_ended_even_if_its_write_landed() {
    let store = Shared::default();
    store.loses_next_reply.store(true, Ordering::Relaxed);
    let dispatcher = process(&store).build().unwrap();
    assert!(dispatcher.call(&Caller::new("a"), "rebuild", "{}").await.text().contains("did not run"));
    dispatcher.shutdown(Duration::from_secs(5)).await.unwrap();
    assert!(matches!(store.last().status, TaskStatus::Failed(..)));
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_leaves_a_task_to_the_next_process_which_needs_its_context() {
    let with_context = Caller::new("a").context("tenant", "acme");
    let cases = [
        (Caller::new("a"), false, Some("null")),
        (with_context.clone(), false, None),
        (with_context, true, Some("\"acme\"")),
    ];
    for (caller, knows_callers, result) in cases {
        let store = Shared::default();
        let first = process(&store).build().unwrap();
        assert!(first.call(&caller, "rebuild", "{}").await.task_id().is_some());
        first.shutdown(Duration::from_secs(1)).await.unwrap();
        assert!(
            store.last().status == TaskStatus::Running && !json!(store.last()).to_string().contains("acme")
        );

        store.orphans.lock().unwrap().push(store.last());
        let next = process(&store);
        let next = if knows_callers { next.resume_as(move |_| Some(caller.clone())) } else { next };
        let _next = next.build().unwrap();
        sleep(Duration::from_secs(70)).await;
        match store.last().status {
            TaskStatus::Succeeded(answer) => assert_eq!(answer.json(), result),
            status => assert!(result.is_none() && matches!(status, TaskStatus::Interrupted(_)), "{status:?}"),
        }
    }
}

#[tokio::test]
async fn a_hidden_key_reaches_neither_result_nor_progress() {
    let spec = SkillSpec::new("echo", "Echo.", json!({ "type": "object" }));
    let echo = DynamicSkill::with_context(spec, |_, context: CallContext| async move {
        context.progress.report(1, 2, "using k&y-123");
        let json = r#"{"z": 1e400, "k\u0026y-123": ["a k&y-123", -4711.5, 14711], "a": true}"#;
        Ok(serde_json::from_str::<&serde_json::value::RawValue>(json)?)
    });
    let dispatcher = Dispatcher::builder(Registry::new().with(echo.hiding(["k&y-123", "14711"])).unwrap())
        .build()
        .unwrap();
    let heard = Arc::new(Mutex::new(String::new()));
    let listener = Arc::clone(&heard);
    let options = CallOptions::new().progress(move |update| *listener.lock().unwrap() = update.message);
    let outcome = dispatcher.call_with(&Caller::new("a"), "echo", "{}", &options).await;
    assert_eq!(outcome.text(), r#"{"z": 1e400, "[hidden]": ["a [hidden]", -4711.5, "[hidden]"], "a": true}"#);
    assert_eq!(*heard.lock().unwrap(), "using [hidden]");
}
