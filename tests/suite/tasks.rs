//! Cancellation, progress and `background` skills.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use skills_runtime::store::TaskStatus;
use skills_runtime::testing::Trial;
use skills_runtime::{
    CallOptions, Caller, Cancellation, Dispatcher, Error, Progress, Provider, Reason, RecordKind, State,
    Update, skill, skill_type,
};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{sleep, timeout};

use crate::support::{Records, builder, caller, listed, only, parse, spec};

/// Wait for the signal, on a thread.
#[skill]
fn heeds_blocking(heard: State<UnboundedSender<&'static str>>, cancellation: &Cancellation) {
    heard.send("started").unwrap();
    while !cancellation.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
    heard.send("signalled").unwrap();
}

/// Wait for the signal.
#[skill(read_only, example("Wait"))]
async fn heeds(heard: State<UnboundedSender<&'static str>>, cancellation: Cancellation) {
    heard.send("started").unwrap();
    cancellation.cancelled().await;
    heard.send("signalled").unwrap();
}

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_or_is_dropped_signals_its_skill_and_is_recorded() {
    assert_eq!(spec("heeds").parameters.properties().len(), 0);
    for name in ["heeds", "heeds_blocking"] {
        for way in ["timeout", "cancel", "drop"] {
            let ((sender, mut heard), records) = (unbounded_channel::<&str>(), Records::default());
            let limit = Duration::from_millis(if way == "timeout" { 300 } else { 60_000 });
            let dispatcher =
                builder(name).state(sender).timeout(limit).audit(records.clone()).build().unwrap();
            let (stop, caller) = (Cancellation::new(), caller());
            let options = CallOptions::new().cancellation(stop.clone());
            let mut call = Box::pin(dispatcher.call_with(&caller, name, "{}", &options));
            tokio::select! { biased; _ = heard.recv() => {}, outcome = &mut call => panic!("{outcome:?}") }
            if way == "cancel" {
                stop.cancel();
            }
            if way == "drop" {
                drop(call);
            } else {
                assert_eq!(call.await.text().contains("may have taken effect"), name == "heeds_blocking");
            }
            assert_eq!(heard.recv().await, Some("signalled"));
            let expected = if way == "timeout" { Reason::TimedOut } else { Reason::Cancelled };
            let endings: Vec<_> = records.take().iter().map(|record| (record.reason, record.ran)).collect();
            assert_eq!(endings, [(Some(expected), true)], "{name}, {way}");
        }
    }
}

#[tokio::test]
async fn a_call_that_is_cancelled_already_does_not_start() {
    let ((sender, heard), stop) = (unbounded_channel::<&str>(), Cancellation::new());
    stop.cancel();
    let dispatcher = builder("heeds").state(sender).build().unwrap();
    let outcome =
        dispatcher.call_with(&caller(), "heeds", "{}", &CallOptions::new().cancellation(stop)).await;
    assert!(outcome.reason() == Some(Reason::Cancelled) && heard.is_empty());
}

#[skill_type]
#[derive(Debug, PartialEq)]
struct Export {
    rows: Vec<usize>,
    owner: String,
}

/// Export rows, one a second.
#[skill(background, scopes("export"), redact("owner", unless = "pii"), concurrency = 1)]
async fn export(
    rows: usize,
    #[param(secret)] key: Option<String>,
    progress: Progress,
) -> Result<Export, Error> {
    for row in 0..rows {
        progress.report(row, rows, format_args!("with {}", key.as_deref().unwrap_or("no key")));
        sleep(Duration::from_secs(1)).await;
    }
    assert!(rows != 13, "unlucky {key:?}");
    Ok(Export { rows: (0..rows).collect(), owner: "Ada".into() })
}

fn exporter() -> Caller {
    caller().user("u").scopes(["export"]).conversation("c")
}

async fn start(dispatcher: &Dispatcher, arguments: Value) -> String {
    let outcome = dispatcher.call(&exporter(), "export", arguments).await;
    let id = outcome.task_id().unwrap_or_else(|| panic!("{outcome:?}"));
    assert!(outcome.text().contains(id) && outcome.text().contains("query_task_result"));
    id.into()
}

async fn query(dispatcher: &Dispatcher, id: &str, wait: u8) -> Value {
    parse(
        dispatcher
            .call(&exporter(), "query_task_result", json!({ "task_id": id, "wait_seconds": wait }))
            .await
            .text(),
    )
}

#[tokio::test(start_paused = true)]
async fn a_task_gives_its_progress_and_then_its_redacted_result() {
    let records = Records::default();
    let dispatcher = builder("export").audit(records.clone()).build().unwrap();
    assert_eq!(listed(&dispatcher, &exporter()), ["export", "query_task_result", "read_more"]);
    assert_eq!(dispatcher.tools(&exporter(), Provider::Mcp).unwrap().to_value()[0].get("outputSchema"), None);

    let id = start(&dispatcher, json!({ "rows": 3, "key": "hunter2" })).await;
    sleep(Duration::from_millis(1500)).await;
    for _ in 0..5 {
        let progress = json!({ "done": 1, "total": 3, "message": "with [hidden]" });
        assert_eq!(query(&dispatcher, &id, 0).await, json!({ "status": "running", "progress": progress }));
    }
    let result = json!({ "rows": [0, 1, 2], "owner": "[hidden]" });
    assert_eq!(query(&dispatcher, &id, 30).await, json!({ "status": "succeeded", "result": result }));

    let records: Vec<_> = records.take().into_iter().filter(|record| record.skill == "export").collect();
    let kinds: Vec<_> = records.iter().map(|record| (record.kind, record.task.as_deref())).collect();
    assert_eq!(kinds, [(RecordKind::Call, Some(&*id)), (RecordKind::TaskEnd, Some(&*id))]);
}

#[tokio::test(start_paused = true)]
async fn a_task_may_run_for_long_wait_its_turn_fail_or_be_cut() {
    let dispatcher = builder("export").build().unwrap();
    let long = start(&dispatcher, json!({ "rows": 900 })).await;
    let failing = start(&dispatcher, json!({ "rows": 13, "key": "hunter2" })).await;
    sleep(Duration::from_secs(100)).await;
    assert_eq!(query(&dispatcher, &failing, 1).await, json!({ "status": "running", "progress": null }));
    sleep(Duration::from_secs(900)).await;

    let failed = query(&dispatcher, &failing, 0).await;
    assert!(failed["status"] == "failed" && !failed.to_string().contains("unlucky"), "{failed}");
    let cut = dispatcher.call(&exporter(), "query_task_result", json!({ "task_id": long })).await;
    assert!(cut.text().starts_with(r#"{"status":"succeeded""#) && cut.text().len() <= 2000);
    let rest = dispatcher.call(&exporter(), "read_more", json!({ "handle": cut.handle() })).await;
    assert!(rest.text().ends_with(r#"899],"owner":"[hidden]"}}"#), "{rest:?}");
}

#[tokio::test(start_paused = true)]
async fn only_its_caller_reads_or_cancels_a_task() {
    let dispatcher = builder("export").build().unwrap();
    let id = start(&dispatcher, json!({ "rows": 5 })).await;
    let unscoped = caller().user("u");
    for stranger in [exporter().user("v"), Caller::new("other").user("u").scopes(["export"]), unscoped] {
        let outcome = dispatcher.call(&stranger, "query_task_result", json!({ "task_id": id })).await;
        assert!(outcome.text().contains("no such task"), "{outcome:?}");
        assert!(dispatcher.cancel_task(&stranger, &id).await.unwrap().is_none());
    }
    assert_eq!(query(&dispatcher, &id, 1).await["status"], "running");
    let cancelled = dispatcher.cancel_task(&exporter(), &id).await.unwrap().unwrap();
    assert!(
        matches!(cancelled.status, TaskStatus::Cancelled(text) if text.contains("may have taken effect"))
    );

    dispatcher.update(Update::new().disable("export")).unwrap();
    assert!(dispatcher.task(&exporter(), &id).await.unwrap().is_none());
}

#[tokio::test(start_paused = true)]
async fn running_tasks_are_limited_and_one_task_over_and_over_is_a_loop() {
    let (dispatcher, hurried) = (builder("export").build().unwrap(), caller().scopes(["export"]));
    let mut reasons = Vec::new();
    for caller in std::iter::repeat_n(&exporter(), 4).chain(std::iter::repeat_n(&hurried, 998)) {
        reasons.extend(dispatcher.call(caller, "export", r#"{"rows":1}"#).await.reason());
    }
    assert_eq!(reasons, [Reason::Loop, Reason::Busy]);
}

#[tokio::test(start_paused = true)]
async fn without_a_way_back_a_background_skill_is_waited_for_and_reports_to_the_host() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&heard);
    let options = CallOptions::new().progress(move |update| listener.lock().unwrap().push(update.done));
    let dispatcher = Dispatcher::builder(only(&["export"])).built_ins(false).build().unwrap();
    let outcome = timeout(
        Duration::from_secs(3),
        dispatcher.call_with(&exporter(), "export", r#"{"rows":2}"#, &options),
    )
    .await;
    assert!(outcome.unwrap().json().is_some());
    assert_eq!(*heard.lock().unwrap(), [0, 1]);

    let trial = Trial::of(export).caller(exporter().scopes(["pii"]));
    let tried = trial.call_async(json!({ "rows": 1 })).await;
    assert_eq!((tried.value(), tried.progress().len()), (Export { rows: vec![0], owner: "Ada".into() }, 1));
    trial.call_async(json!({ "rows": 13 })).await.assert_failed("unlucky");
}

#[tokio::test]
async fn no_task_starts_for_a_call_that_was_cancelled_or_withdrawn_meanwhile() {
    for way in [Reason::Cancelled, Reason::Denied] {
        let (stop, live) = (Cancellation::new(), Arc::new(std::sync::OnceLock::<Dispatcher>::new()));
        let (options, known) = (CallOptions::new().cancellation(stop.clone()), Arc::clone(&live));
        let builder = builder("export").hook(skills_runtime::Stage::Read, move |_| {
            match way {
                Reason::Cancelled => stop.cancel(),
                _ => known.get().unwrap().update(Update::new().disable("export")).unwrap(),
            }
            async { Ok(()) }
        });
        let dispatcher = live.get_or_init(|| builder.build().unwrap());
        assert_eq!(
            dispatcher.call_with(&exporter(), "export", r#"{"rows":1}"#, &options).await.reason(),
            Some(way)
        );
    }
}
