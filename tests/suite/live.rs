//! Changing a dispatcher while it serves, its hooks, and its start and end.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use skills_runtime::spec::{Limit, Limits, Redaction};
use skills_runtime::{
    AgentPolicy, Cancellation, Dispatcher, DispatcherBuilder, Error, ErrorClass, Provider, Reason, Registry,
    Revision, Stage, State, Update, skill,
};
use tokio::time::{sleep, timeout};

use crate::support::{Records, builder, caller, offered, only, saying};

fn greeting(text: &'static str) -> Registry {
    saying("greet", text, |_| {})
}

fn said(dispatcher: &Dispatcher) -> String {
    dispatcher.call_blocking(&caller(), "greet", "{}").text().into()
}

#[test]
fn a_view_keeps_its_definitions_and_versions() {
    let dispatcher = Dispatcher::builder(greeting("hello")).build().unwrap();
    let (view, shown) = (dispatcher.view(), dispatcher.tools(&caller(), Provider::OpenAi).unwrap());
    let newer =
        saying("greet", "hi", |spec| (spec.version, spec.description) = ("2.0.0".into(), "Greet.".into()));
    for update in [
        Update::new().add_skills(newer).add_skills(saying("wave", "", |_| {})),
        Update::new().replace(greeting("hey")),
    ] {
        dispatcher.update(update).unwrap();
        assert!(said(&view) == "hello" && said(&dispatcher) != "hello");
        assert_eq!(view.tools(&caller(), Provider::OpenAi).unwrap().as_str(), shown.as_str());
    }
    assert_eq!(offered(&dispatcher, &caller()), ["greet", "wave"]);
    assert!(view.call_blocking(&caller(), "wave", "{}").is_error());
}

#[test]
fn a_withdrawn_permission_holds_at_once_in_a_view() {
    let replaced = |declare: fn(&mut skills_runtime::spec::SkillSpec)| {
        Update::new().replace(saying("greet", "new", declare))
    };
    for (update, reason) in [
        (Update::new().disable("greet"), Reason::Denied),
        (Update::new().remove("greet"), Reason::UnknownSkill),
        (Update::new().agent("test", AgentPolicy::new().read_only()), Reason::Denied),
        (replaced(|spec| spec.access.deny_agents = vec!["test".into()]), Reason::Denied),
        (replaced(|spec| spec.access.scopes = vec!["admin".into()]), Reason::MissingScope),
        (
            Update::new().add_skills(saying("greet", "new", |spec| {
                (spec.version, spec.access.scopes) = ("2.0.0".into(), vec!["admin".into()]);
            })),
            Reason::MissingScope,
        ),
        (replaced(|spec| spec.access.confirm = true), Reason::NotApproved),
        (
            replaced(|spec| {
                spec.output = Some(json!({ "type": "object", "properties": { "pin": {} } }).into());
                spec.redactions = vec![Redaction { path: "pin".into(), unless: None }];
            }),
            Reason::Failed,
        ),
    ] {
        let dispatcher = Dispatcher::builder(greeting("hello")).build().unwrap();
        let view = dispatcher.view();
        assert_eq!(offered(&view, &caller()), ["greet"]);
        dispatcher.update(update).unwrap();
        assert_eq!(view.call_blocking(&caller(), "greet", "{}").reason(), Some(reason));
        assert_eq!(offered(&view, &caller()), offered(&dispatcher, &caller()));
    }
}

#[derive(Default)]
struct Journal(Mutex<Vec<String>>);

impl Journal {
    fn note(&self, entry: impl Into<String>) {
        self.0.lock().unwrap().push(entry.into());
    }

    fn entries(&self) -> String {
        self.0.lock().unwrap().join(", ")
    }
}

/// Work for some seconds.
#[skill(when = "always")]
async fn toil(
    journal: State<Journal>,
    /** How long. */
    seconds: u64,
    cancellation: Cancellation,
) -> &'static str {
    let ending = if timeout(Duration::from_secs(seconds), cancellation.cancelled()).await.is_ok() {
        "stopped"
    } else {
        "done"
    };
    journal.note(ending);
    ending
}

#[tokio::test(start_paused = true)]
async fn a_call_in_flight_keeps_its_skill_and_subscribers_hear_only_of_valid_updates() {
    let (dispatcher, caller) = (builder("toil").state(Journal::default()).build().unwrap(), caller());
    let mut changes = dispatcher.subscribe();
    let blank =
        Revision { parameters: [("minutes".into(), "How long.".into())].into(), ..Revision::default() };
    for (invalid, words) in [
        (Update::new().enable("toyl"), "did you mean `toil`"),
        (Update::new().add_skills(only(&["toil"])), "declared twice"),
        (Update::new().replace(greeting("")), "no skill `greet`"),
        (Update::new().add_skills(only(&["tally"])), "nobody provided"),
        (Update::new().add_skills(only(&["indescribable"])), "no default today"),
        (Update::new().revise("toil", blank), "no parameter `minutes`"),
        (Update::new().agent("a", AgentPolicy::new().deny(["toil"])).remove("toil"), "unknown skill"),
    ] {
        let report =
            dispatcher.update(invalid.add_skills(saying("extra", "", |_| {}))).unwrap_err().to_string();
        assert!(report.contains(words), "{report}");
        assert_eq!(offered(&dispatcher, &caller), ["toil"]);
    }
    assert!(timeout(Duration::from_secs(1), changes.changed()).await.is_err());

    let (outcome, ()) = tokio::join!(dispatcher.call(&caller, "toil", r#"{"seconds":5}"#), async {
        dispatcher.update(Update::new().remove("toil")).unwrap();
    });
    assert_eq!(outcome.text(), "done");
    assert!(changes.changed().await);
    drop(dispatcher);
    assert!(!changes.changed().await);
}

#[tokio::test(start_paused = true)]
async fn a_revision_changes_words_and_limits_until_it_is_undone() {
    let (dispatcher, caller) = (builder("toil").state(Journal::default()).build().unwrap(), caller());
    let tool = || dispatcher.tools(&caller, Provider::Anthropic).unwrap().to_value()[0].clone();
    let declared = tool();
    let revision = Revision {
        description: Some("Labour.".into()),
        parameters: [("seconds".into(), "The time.".into())].into(),
        limits: Limits { timeout_ms: Some(Limit::Of(1000)), ..Limits::UNSET },
        ..Revision::default()
    };
    dispatcher.update(Update::new().revise("toil", revision)).unwrap();
    assert_eq!(tool()["description"], "Labour.\nUse when: always.");
    assert_eq!(tool()["input_schema"]["properties"]["seconds"]["description"], "The time.");
    assert_eq!(dispatcher.call(&caller, "toil", r#"{"seconds":"2"}"#).await.reason(), Some(Reason::TimedOut));
    dispatcher.update(Update::new().revise("toil", Revision::default())).unwrap();
    assert_eq!(tool(), declared);
}

const STAGES: [Stage; 6] =
    [Stage::Resolve, Stage::Admit, Stage::Read, Stage::Run, Stage::Shape, Stage::Record];

#[tokio::test(start_paused = true)]
async fn hooks_follow_each_stage() {
    let journal = Arc::new(Journal::default());
    let add = |builder: DispatcherBuilder, stage| {
        let journal = Arc::clone(&journal);
        builder.hook(stage, move |at| {
            journal.note(format!(
                "{:?} {} {}",
                at.stage,
                at.arguments.is_some(),
                at.text.map_or(0, |text| text.len().min(9))
            ));
            async { Ok(()) }
        })
    };
    let dispatcher = STAGES
        .into_iter()
        .rev()
        .fold(builder("toil"), add)
        .shared_state(Arc::clone(&journal))
        .build()
        .unwrap();
    assert_eq!(dispatcher.call(&caller(), "toil", r#"{"seconds":1}"#).await.text(), "done");
    assert!(dispatcher.call(&caller(), "nothing", "{}").await.is_error());
    assert_eq!(
        journal.entries(),
        "Resolve false 0, Admit false 0, Read true 0, done, Run true 4, Shape true 4, Record true 4, Shape false 9, Record false 9"
    );
}

#[tokio::test(start_paused = true)]
async fn a_hook_can_refuse_a_call_or_withhold_a_result_and_fails_closed() {
    for stage in STAGES {
        for way in ["refuse", "panic", "hang"] {
            let (journal, records) = (Arc::new(Journal::default()), Records::default());
            let builder = builder("toil").shared_state(Arc::clone(&journal)).audit(records.clone());
            let builder = builder.hook(stage, move |_| async move {
                assert!(way != "panic");
                sleep(Duration::from_secs(if way == "hang" { 100 } else { 0 })).await;
                Err(Error::rejected("not today"))
            });
            let outcome = builder.build().unwrap().call(&caller(), "toil", r#"{"seconds":0}"#).await;
            let class = if way == "refuse" { ErrorClass::Business } else { ErrorClass::Internal };
            assert_eq!(
                outcome.error_class(),
                Some(class).filter(|_| stage != Stage::Record),
                "{stage:?}, {way}"
            );
            let has_run = journal.entries() == "done";
            assert_eq!(has_run, stage >= Stage::Run);
            let admits_it =
                outcome.text().contains("ran, but") || outcome.text().contains("may have taken effect");
            assert_eq!(admits_it, has_run && outcome.is_error());
            let recorded: Vec<_> = records.take().iter().map(|record| (record.class, record.ran)).collect();
            assert_eq!(recorded, [(outcome.error_class(), has_run)]);
        }
    }
}

fn managed<const ID: u8>(
    builder: DispatcherBuilder,
    journal: &Arc<Journal>,
    works: bool,
) -> DispatcherBuilder {
    struct Pool<const ID: u8>(Arc<Journal>);
    let journal = Arc::clone(journal);
    let set_up = async move {
        sleep(Duration::from_secs(1)).await;
        journal.note(format!("open {ID}"));
        if works { Ok(Pool::<ID>(journal)) } else { Err(Error::internal("no route")) }
    };
    builder.managed_state(set_up, |pool| async move { pool.0.note(format!("close {ID}")) })
}

#[tokio::test(start_paused = true)]
async fn a_failed_start_cleans_up_what_it_had_set_up() {
    let journal = Arc::new(Journal::default());
    let both = |builder| managed::<2>(managed::<1>(builder, &journal, true), &journal, false);
    assert!(both(Dispatcher::builder(Registry::new())).build().unwrap_err().to_string().contains(".start()"));
    assert!(both(builder("toil")).start().await.unwrap_err().to_string().contains("nobody provided"));
    assert_eq!(journal.entries(), "");
    assert!(
        both(Dispatcher::builder(Registry::new()))
            .start()
            .await
            .unwrap_err()
            .to_string()
            .contains("no route")
    );
    assert_eq!(journal.entries(), "open 1, open 2, close 1");

    let provided = builder("toil").managed_state(async { Ok(Journal::default()) }, |_| async {});
    assert_eq!(
        provided.start().await.unwrap().call(&caller(), "toil", r#"{"seconds":0}"#).await.text(),
        "done"
    );
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_refuses_waits_cancels_and_then_cleans_up() {
    let (journal, caller) = (Arc::new(Journal::default()), caller());
    let builder = builder("toil").shared_state(Arc::clone(&journal));
    let dispatcher =
        managed::<2>(managed::<1>(builder, &journal, true), &journal, true).start().await.unwrap();
    let call = async |after: u64, seconds: u64| {
        sleep(Duration::from_secs(after)).await;
        dispatcher.call(&caller, "toil", json!({ "seconds": seconds })).await.reason()
    };
    let (quick, slow, late, ended) = tokio::join!(call(0, 5), call(0, 50), call(2, 0), async {
        sleep(Duration::from_secs(1)).await;
        dispatcher.shutdown(Duration::from_secs(10)).await
    });
    assert_eq!([quick, slow, late], [None, Some(Reason::Cancelled), Some(Reason::ShuttingDown)]);
    ended.unwrap();
    dispatcher.shutdown(Duration::ZERO).await.unwrap();
    assert_eq!(journal.entries(), "open 1, open 2, done, stopped, close 2, close 1");
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_reports_work_that_would_not_stop() {
    let dispatcher = builder("capped").state(tokio::time::Instant::now()).build().unwrap();
    assert!(dispatcher.call(&caller(), "capped", r#"{"seconds":500}"#).await.is_error());
    assert!(
        dispatcher
            .shutdown(Duration::from_secs(1))
            .await
            .unwrap_err()
            .to_string()
            .contains("still in flight")
    );
}

#[tokio::test(start_paused = true)]
async fn no_skill_starts_once_state_is_cleaned_up() {
    let (journal, caller) = (Arc::new(Journal::default()), caller());
    let builder = builder("toil").shared_state(Arc::clone(&journal)).hook(Stage::Read, |_| async {
        sleep(Duration::from_secs(20)).await;
        Ok(())
    });
    let dispatcher = builder.build().unwrap();
    let (outcome, _) = tokio::join!(biased; dispatcher.call(&caller, "toil", r#"{"seconds":0}"#), dispatcher.shutdown(Duration::ZERO));
    assert_eq!((outcome.reason(), &*journal.entries()), (Some(Reason::Cancelled), ""));
}

#[tokio::test(start_paused = true)]
async fn a_withheld_timeout_still_stops_its_batch_and_a_dropped_batch_records_every_call() {
    let (records, caller) = (Records::default(), caller());
    let builder = builder("toil").state(Journal::default()).audit(records.clone());
    let dispatcher = builder.hook(Stage::Shape, |_| async { Err(Error::rejected("no")) }).build().unwrap();
    let calls =
        [100, 0, 0].map(|seconds| skills_runtime::ToolCall::new("toil", json!({ "seconds": seconds })));
    let outcomes = dispatcher.call_all(&caller, &calls).await;
    assert!(
        outcomes[0].text().contains("withheld. It may have taken effect") && outcomes[0].cause().is_some()
    );
    assert!(timeout(Duration::from_secs(1), dispatcher.call_all(&caller, &calls)).await.is_err());
    let reasons: Vec<_> = records.take().iter().filter_map(|record| record.reason).collect();
    assert_eq!(reasons[..3], [Reason::TimedOut, Reason::Skipped, Reason::Skipped]);
    assert_eq!(reasons[3..], [Reason::Cancelled; 3]);
}
