//! Records, sinks, spans and metrics.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
use serde_json::{Value, json};
use skills_runtime::{
    AgentPolicy, AuditSink, CallOptions, Caller, Dispatcher, Error, JsonLines, Reason, Record, TracingSink,
    skill, skill_type,
};
use tokio::time::{Instant, sleep, timeout};

use crate::support::{Records, builder, caller, only, parse};

#[skill_type]
struct Session {
    phone: String,
    note: String,
}

/// Sign in.
#[skill(version = "2.1.0", scopes("account"), redact("phone", unless = "pii"))]
async fn sign_in(
    name: String,
    #[param(secret)] password: String,
    #[param(default = 1)] days: u8,
) -> Result<Session, Error> {
    tracing::info!("inside");
    match days {
        0 => Err(Error::internal(format!("the directory refused {name}:{password}"))),
        9 => panic!("{password}"),
        _ => Ok(Session { phone: "555".into(), note: format!("{}{password}", "x".repeat(170)) }),
    }
}

fn member() -> Caller {
    Caller::new("support").user("u").conversation("c").request("r").scopes(["account", "pii"])
}

#[tokio::test]
async fn a_record_says_who_called_what_and_holds_no_secret_or_redacted_field() {
    let records = Records::default();
    let dispatcher = builder("sign_in").audit(records.clone()).build().unwrap();
    let arguments = "{'name': 'ada hunter2', 'Password': 'hunter2'}";
    let outcome =
        dispatcher.call_with(&member(), "sign_in", arguments, &CallOptions::new().id("call_1")).await;
    assert!(outcome.text().contains("555"));
    let [record] = &records.take()[..] else { panic!() };
    let mut written = serde_json::to_value(record).unwrap();
    for varying in ["id", "time", "latency_us"] {
        written.as_object_mut().unwrap().remove(varying).unwrap();
    }
    let expected = json!({
        "format_version": 1, "kind": "call", "agent": "support", "user": "u", "conversation": "c", "request": "r",
        "call": "call_1", "skill": "sign_in", "version": "2.1.0", "ran": true,
        "arguments": { "name": "ada [hidden]", "password": "[hidden]", "days": 1 },
        "repairs": [{ "kind": "python_literal", "path": "" }, { "kind": "key_spelling", "path": "password" }],
        "summary": format!(r#"{{"phone":"[hidden]","note":"{}[h…"#, "x".repeat(170)),
    });
    assert_eq!(written, expected);
}

#[tokio::test]
async fn every_refusal_and_failure_is_recorded_without_the_secret() {
    let records = Records::default();
    let builder = Dispatcher::builder(only(&["sign_in", "members"]))
        .agent("denied", AgentPolicy::new().deny(["sign_in"]));
    let dispatcher = builder.audit(records.clone()).build().unwrap();
    let (good, masked) =
        (r#"{"name":"ada","password":"hunter2"}"#, json!({ "name": "ada", "password": "[hidden]" }));
    let with = |key: &str, value: Value| {
        let mut arguments = masked.clone();
        arguments[key] = value;
        Some(arguments)
    };
    for (caller, name, arguments, reason, recorded) in [
        (member(), "sign_up", good, Reason::UnknownSkill, None),
        (Caller::new("denied"), "sign_in", good, Reason::Denied, Some(masked.clone())),
        (caller(), "sign_in", good, Reason::MissingScope, Some(masked.clone())),
        (caller(), "members", "{oops", Reason::MissingScope, Some("{oops".into())),
        (member(), "sign_in", r#"{"name":"ada","password":"hunter2"#, Reason::InvalidArguments, None),
        (member(), "sign_in", r#"["hunter2"]"#, Reason::InvalidArguments, None),
        (
            member(),
            "sign_in",
            r#"{"name":{"pw":"hunter2"},"pw":"hunter2"}"#,
            Reason::InvalidArguments,
            Some(json!({ "name": "[hidden]", "pw": "[hidden]" })),
        ),
        (
            member(),
            "sign_in",
            r#"{"name":"ada","password":"hunter2","days":0}"#,
            Reason::Failed,
            with("days", 0.into()),
        ),
        (
            member(),
            "sign_in",
            r#"{"name":"ada","password":"hunter2","days":9}"#,
            Reason::Failed,
            with("days", 9.into()),
        ),
    ] {
        let outcome = dispatcher.call(&caller, name, arguments).await;
        let [record] = &records.take()[..] else { panic!("{arguments}") };
        assert_eq!((record.reason, &record.arguments, &*record.skill), (Some(reason), &recorded, name));
        assert_eq!(
            (record.reference.as_deref(), record.cause.is_some()),
            (outcome.reference(), reason == Reason::Failed)
        );
        assert!(!format!("{record:?}").contains("hunter2"), "{record:?}");
    }
}

#[tokio::test]
async fn reading_on_does_not_put_a_hidden_field_in_the_log() {
    let (records, caller) = (Records::default(), caller().scopes(["members", "pii"]));
    let dispatcher = builder("members").audit(records.clone()).build().unwrap();
    let outcome = dispatcher.call(&caller, "members", r#"{"count":100}"#).await;
    assert!(
        dispatcher
            .call(&caller, "read_more", json!({ "handle": outcome.handle() }))
            .await
            .text()
            .contains("twice")
    );
    let records = records.take();
    assert!(records.len() == 2 && !format!("{records:?}").contains("twice"), "{records:?}");
}

/// Takes a second for each try, and fails the first ones.
struct Flaky(AtomicU32, Records);

impl AuditSink for Flaky {
    async fn write(&self, record: &Record) -> io::Result<()> {
        sleep(Duration::from_secs(1)).await;
        match self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |failures| failures.checked_sub(1)) {
            Ok(_) => Err(io::ErrorKind::StorageFull.into()),
            Err(_) => self.1.write(record).await,
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_or_failing_sink_slows_calls_and_loses_nothing() {
    for (failures, is_dropped) in [(0, false), (3, false), (3, true), (100, false)] {
        let (records, start) = (Records::default(), Instant::now());
        let dispatcher = builder("counted").audit(Flaky(failures.into(), records.clone())).build().unwrap();
        let patience = Duration::from_millis(if is_dropped { 10 } else { 61_000 });
        let outcome = timeout(patience, dispatcher.call(&caller(), "counted", "{}")).await;
        assert_eq!(outcome.is_err(), is_dropped);
        assert!(is_dropped || start.elapsed().as_secs() == 1, "a call waits for one attempt");
        dispatcher.shutdown(Duration::from_secs(3600)).await.unwrap();
        let summaries: Vec<_> = records.take().into_iter().map(|record| record.summary).collect();
        assert_eq!(summaries, ["1"]);
    }
}

#[test]
fn json_lines_are_appended_after_a_torn_line_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let (path, records) = (folder.path().join("audit.jsonl"), Records::default());
    std::fs::write(&path, r#"{"format_vers"#).unwrap();
    let dispatcher =
        builder("counted").audit(JsonLines::append(&path).unwrap()).audit(records.clone()).build().unwrap();
    for name in ["counted", "line\nbreak"] {
        drop(dispatcher.call_blocking(&caller(), name, "{}"));
    }
    let log = std::fs::read_to_string(&path).unwrap();
    let read: Vec<Record> = log.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(serde_json::to_value(read).unwrap(), serde_json::to_value(records.take()).unwrap());
    assert!(JsonLines::append(folder.path().join("no/such")).unwrap_err().to_string().contains("no/such"));
}

#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_call_has_a_span_by_the_gen_ai_conventions() {
    let buffer = Buffer::default();
    let writer = buffer.clone();
    let subscriber = tracing_subscriber::fmt().json().with_writer(move || writer.clone());
    let subscriber = subscriber.with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE).finish();
    let dispatcher = builder("sign_in").audit(TracingSink).build().unwrap();
    // With one subscriber, tracing would cache what another test's thread thinks of a call site.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    tracing::subscriber::with_default(subscriber, || {
        drop(dispatcher.call_blocking(
            &member(),
            "sign_in",
            r#"{"name":"ada","password":"hunter2","days":0}"#,
        ));
    });
    let log = String::from_utf8(buffer.0.lock().unwrap().clone()).unwrap();
    let [inside, failure, record, close] = &log.lines().map(parse).collect::<Vec<_>>()[..] else {
        panic!("{log}")
    };
    assert!(!log.contains("hunter2"), "{log}");
    assert_eq!([&inside["span"]["name"], &failure["span"]["name"]], ["execute_tool"; 2]);
    assert_eq!(
        parse(record["fields"]["record"].as_str().unwrap())["reference"],
        failure["fields"]["reference"]
    );
    let expected = json!({
        "name": "execute_tool", "otel.name": "execute_tool sign_in", "otel.kind": "internal", "otel.status_code": "error",
        "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "sign_in", "gen_ai.tool.type": "function",
        "gen_ai.agent.name": "support", "gen_ai.conversation.id": "c", "skills.version": "2.1.0", "error.type": "failed",
    });
    assert_eq!(close["span"], expected);
}

/// Notes the series that are asked for.
#[derive(Default)]
struct Series(Mutex<Vec<String>>);

impl Series {
    fn note(&self, key: &Key) {
        let labels: Vec<_> = key.labels().map(metrics::Label::value).collect();
        self.0.lock().unwrap().push(format!("{} {}", key.name(), labels.join("/")));
    }
}

impl Recorder for Series {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        self.note(key);
        Counter::noop()
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        self.note(key);
        Histogram::noop()
    }
}

#[test]
fn metrics_count_calls_and_invented_names_make_no_series() {
    let (dispatcher, series) = (builder("counted").metrics(true).build().unwrap(), Series::default());
    metrics::with_local_recorder(&series, || {
        for (name, arguments) in [("counted", ""), ("invented", "{}")] {
            drop(dispatcher.call_blocking(&caller(), name, arguments));
        }
    });
    let expected = [
        "skills_calls_total counted/1.0.0/ok",
        "skills_call_duration_seconds counted/1.0.0",
        "skills_repaired_calls_total counted/1.0.0",
        "skills_calls_total unknown//unknown_skill",
        "skills_call_duration_seconds unknown/",
    ];
    assert_eq!(*series.0.lock().unwrap(), expected);
}

#[test]
fn a_secret_in_the_wrong_place_or_for_another_version_stays_hidden() {
    let (records, newer) = (
        Records::default(),
        crate::support::saying("sign_in", "", |spec| spec.version = "3.0.0-rc.1".into()),
    );
    let builder = Dispatcher::builder(only(&["sign_in"]).merge(newer).unwrap()).audit(records.clone());
    let dispatcher = builder.agent("denied", AgentPolicy::new().deny(["sign_in"])).build().unwrap();
    let long = "hunter2 ".repeat(30);
    for (caller, arguments) in [
        (Caller::new("denied"), json!({ "name": "ada", "password": "hunter2" })),
        (member(), json!({ "name": "ada", "password": long, "days": long })),
        (member(), json!({ "days": r#"{"password":"hunter2"}"# })),
    ] {
        let caller = caller.context("token", "hunter2");
        let said = format!(
            "{:?} {caller:?} {:?}",
            dispatcher.call_blocking(&caller, "sign_in", arguments),
            records.take()
        );
        assert!(!said.contains("hunter2"), "{said}");
    }
}

/// Takes a few bytes at a time, and fails on every third write or flush.
struct Stutter(Buffer, u32);

impl Stutter {
    fn step(&mut self) -> io::Result<()> {
        self.1 += 1;
        if self.1.is_multiple_of(3) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

impl Write for Stutter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.step()?;
        self.0.write(&bytes[..bytes.len().min(100)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.step()
    }
}

#[tokio::test(start_paused = true)]
async fn a_log_that_fails_now_and_then_gets_each_line_once() {
    let (buffer, caller) = (Buffer::default(), caller());
    let dispatcher = builder("counted").audit(JsonLines::new(Stutter(buffer.clone(), 0))).build().unwrap();
    for _ in 0..3 {
        _ = tokio::join!(
            dispatcher.call(&caller, "counted", "{}"),
            dispatcher.call(&caller, "counted", "{}")
        );
    }
    dispatcher.shutdown(Duration::from_secs(3600)).await.unwrap();
    let log = String::from_utf8(buffer.0.lock().unwrap().clone()).unwrap();
    let ids: std::collections::BTreeSet<_> = log.lines().map(|line| parse(line)["id"].to_string()).collect();
    assert_eq!((ids.len(), log.lines().count()), (6, 6));
}
