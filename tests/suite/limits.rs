//! Rates, concurrency, the loop guard, surges and the cache.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use skills_runtime::spec::{Limit, Limits, SkillSpec};
use skills_runtime::{
    Caller, Dispatcher, DispatcherBuilder, Error, Reason, Registry, Revision, State, Update, skill,
};
use tokio::time::{advance, sleep};

use crate::support::{caller, echo, only, saying};

#[derive(Default)]
struct Counter(AtomicU32);

impl Counter {
    fn next(&self) -> u32 {
        self.0.fetch_add(1, Ordering::SeqCst) + 1
    }
}

fn counting(names: &[&str]) -> DispatcherBuilder {
    Dispatcher::builder(only(names)).state(Counter::default())
}

/// Send a text.
#[skill(rate = "2/min")]
async fn rationed(#[param(max = 9)] _to: u8) {}

/// Never be limited.
#[skill(rate = none)]
async fn unrationed() {}

#[tokio::test(start_paused = true)]
async fn a_rate_holds_for_each_skill_agent_and_user_and_outlasts_a_replacement() {
    let dispatcher = counting(&["rationed"]).build().unwrap();
    let call = async |caller: &Caller, to: u8| dispatcher.call(caller, "rationed", json!({ "to": to })).await;
    let first = Caller::new("a").user("u");
    let reasons = [call(&first, 10).await, call(&first, 1).await, call(&first, 2).await]
        .map(|outcome| outcome.reason());
    assert_eq!(reasons, [Some(Reason::InvalidArguments), None, None]);

    dispatcher.update(Update::new().replace(only(&["rationed"]))).unwrap();
    let refused = call(&first.clone().conversation("another"), 3).await;
    assert_eq!(refused.reason(), Some(Reason::RateLimited));
    assert!(refused.text().contains("in 30 s. Trying again later may help"), "{refused:?}");
    assert!(
        !call(&Caller::new("a").user("v"), 1).await.is_error()
            && !call(&Caller::new("b").user("u"), 1).await.is_error()
    );

    advance(Duration::from_secs(30)).await;
    assert_eq!([call(&first, 1).await.is_error(), call(&first, 1).await.is_error()], [false, true]);
}

#[tokio::test(start_paused = true)]
async fn a_crowd_of_callers_does_not_free_a_limited_one() {
    let dispatcher = counting(&["unrationed", "tally"]).rate(1, Duration::from_secs(60)).build().unwrap();
    let is_let_in =
        async |user: String, name| !dispatcher.call(&caller().user(user), name, "{}").await.is_error();
    for user in 0..3000 {
        assert!(is_let_in(user.to_string(), "tally").await);
    }
    assert!(!is_let_in("0".into(), "tally").await);
    assert!(is_let_in("0".into(), "unrationed").await && is_let_in("0".into(), "unrationed").await);
}

/// Work for some seconds, and say when that began.
#[skill(concurrency = 2, timeout = "10s")]
async fn capped(start: State<tokio::time::Instant>, seconds: u64) -> u64 {
    let began = start.elapsed().as_secs();
    sleep(Duration::from_secs(seconds)).await;
    began
}

#[tokio::test(start_paused = true)]
async fn calls_wait_for_a_permit_which_timed_out_work_keeps() {
    let (dispatcher, caller) =
        (counting(&["capped"]).state(tokio::time::Instant::now()).build().unwrap(), caller());
    let call = async |seconds: u64| dispatcher.call(&caller, "capped", json!({ "seconds": seconds })).await;
    let (a, b, c) = tokio::join!(call(3), call(4), call(1));
    assert_eq!([a.text(), b.text(), c.text()], ["0", "0", "3"]);

    let (a, b) = tokio::join!(call(25), call(25));
    assert_eq!([a.reason(), b.reason()], [Some(Reason::TimedOut); 2]);
    let turned_away = call(0).await;
    assert!(
        turned_away.reason() == Some(Reason::Busy) && !turned_away.text().contains("effect"),
        "{turned_away:?}"
    );
    assert_eq!(call(0).await.text(), "29");
}

#[tokio::test(start_paused = true)]
async fn an_overall_cap_holds_and_a_waiting_call_loses_a_withdrawn_skill() {
    let builder = counting(&["capped", "tally"]).state(tokio::time::Instant::now()).total_concurrency(1);
    let (dispatcher, caller) = (builder.build().unwrap(), caller());
    let (_, waiting, ()) = tokio::join!(
        dispatcher.call(&caller, "capped", r#"{"seconds":5}"#),
        dispatcher.call(&caller, "tally", "{}"),
        async {
            dispatcher.update(Update::new().disable("tally")).unwrap();
        }
    );
    assert_eq!(waiting.reason(), Some(Reason::Denied));
    assert!(counting(&[]).concurrency(0).build().unwrap_err().to_string().contains("above zero"));
}

/// Answer the same each time.
#[skill(read_only)]
async fn stubborn(_a: Option<u8>, _b: Option<u8>) -> &'static str {
    "nothing found"
}

/// Answer the same each time, and be asked again.
#[skill(read_only, repeatable)]
async fn patient() {}

/// Count calls.
#[skill]
async fn tally(counter: State<Counter>) -> u32 {
    counter.next()
}

#[tokio::test(start_paused = true)]
async fn the_fourth_identical_call_with_identical_results_is_refused() {
    let dispatcher = counting(&["stubborn", "patient", "tally"]).build().unwrap();
    let loops = async |caller: &Caller, calls: &[(&str, &str)]| {
        let mut refused = Vec::new();
        for (index, (name, arguments)) in calls.iter().enumerate() {
            let outcome = dispatcher.call(caller, name, *arguments).await;
            refused.extend((outcome.reason() == Some(Reason::Loop)).then_some(index));
        }
        refused
    };
    let talk = |id: &str| caller().conversation(id).turn(1);
    let same = ("stubborn", r#"{"a":1,"b":2}"#);
    assert_eq!(
        loops(&talk("1"), &[same, ("stubborn", "{'b': '2', 'a': 1}"), same, same, same]).await,
        [3, 4]
    );
    assert_eq!(loops(&talk("1").user("other"), &[same]).await, [0; 0]);
    assert_eq!(loops(&talk("1").turn(2), &[same; 4]).await, [3]);
    assert_eq!(loops(&talk("2"), &[("stubborn", r#"{"a":"x"}"#); 4]).await, [3]);
    assert_eq!(
        loops(&talk("3"), &[same, same, ("stubborn", "{}"), same, same, ("patient", "{}"), same, same]).await,
        [0; 0]
    );
    for (caller, call) in [(caller(), same), (talk("4"), ("patient", "{}")), (talk("5"), ("tally", "{}"))] {
        assert_eq!(loops(&caller, &[call; 6]).await, [0; 0]);
    }

    let unnumbered = caller().conversation("6");
    assert_eq!(loops(&unnumbered, &[same; 4]).await, [3]);
    advance(Duration::from_secs(121)).await;
    assert_eq!(loops(&unnumbered, &[same; 3]).await, [0; 0]);
    assert_eq!(loops(&unnumbered.request("next"), &[same; 3]).await, [0; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_surge_is_measured_against_the_usual_and_reported_once() {
    let alerts = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&alerts);
    let builder = counting(&["tally"])
        .on_surge(Duration::from_secs(60), 10, move |surge| heard.lock().unwrap().push(surge.calls));
    let dispatcher = builder.build().unwrap();
    for calls in [8, 8, 20, 100] {
        for _ in 0..calls {
            assert!(!dispatcher.call(&caller(), "tally", "{}").await.is_error());
        }
        advance(Duration::from_secs(60)).await;
    }
    // The usual number had risen to 11.6.
    assert_eq!(*alerts.lock().unwrap(), [35]);
}

/// Count the calls that ran.
#[skill(read_only, cache = "30s")]
async fn remembered(
    counter: State<Counter>,
    key: Value,
    #[param(default = 0)] seconds: u64,
) -> Result<u32, Error> {
    let count = counter.next();
    sleep(Duration::from_secs(seconds)).await;
    if key == "fail" { Err(Error::rejected(format!("attempt {count}"))) } else { Ok(count) }
}

#[tokio::test(start_paused = true)]
async fn the_cache_is_by_final_arguments_and_whole_caller() {
    let dispatcher = counting(&["remembered"]).build().unwrap();
    let ask = async |caller: &Caller, arguments: &str| dispatcher.call(caller, "remembered", arguments).await;
    let (first, arguments) = (caller().user("u"), r#"{"key":{"a":1,"b":[2]},"seconds":0}"#);
    assert!(!ask(&first, arguments).await.is_cached());
    let again = ask(&first.clone().request("r"), "{'seconds': '0', 'key': {'b': [2], 'a': 1}}").await;
    assert!(again.is_cached() && again.text() == "1");

    let like = || first.clone();
    for other in [
        caller(),
        like().user("v"),
        like().scopes(["x"]),
        like().context("tenant", 2),
        like().conversation("c"),
    ] {
        assert!(!ask(&other, arguments).await.is_cached(), "{other:?}");
    }
    for key in [
        json!([[1], 2]),
        json!([[1, 2]]),
        json!(1),
        json!("1"),
        json!(1.0),
        json!(true),
        json!("fail"),
        json!("fail"),
    ] {
        assert!(!ask(&first, &json!({ "key": key }).to_string()).await.is_cached(), "{key}");
    }
    advance(Duration::from_secs(31)).await;
    assert!(!ask(&first, arguments).await.is_cached());
    dispatcher.update(Update::new().replace(only(&["remembered"]))).unwrap();
    assert!(!ask(&first, arguments).await.is_cached());
    dispatcher.update(Update::new().disable("remembered")).unwrap();
    assert!(ask(&first, arguments).await.is_error());
}

#[tokio::test(start_paused = true)]
async fn a_call_with_effects_clears_its_callers_entries_even_those_being_read() {
    let dispatcher =
        counting(&["remembered", "tally", "capped"]).state(tokio::time::Instant::now()).build().unwrap();
    let (writer, other) = (caller().user("w"), caller().user("o"));
    let is_cached = async |caller: &Caller| {
        dispatcher.call(caller, "remembered", r#"{"key":1,"seconds":2}"#).await.is_cached()
    };
    assert!(!is_cached(&other).await);
    let (_, _) = tokio::join!(is_cached(&writer), dispatcher.call(&writer, "tally", "{}"));
    assert_eq!(
        [is_cached(&writer).await, is_cached(&writer).await, is_cached(&other).await],
        [false, true, true]
    );

    assert!(dispatcher.call(&writer, "capped", r#"{"seconds":15}"#).await.is_error());
    assert_eq!([is_cached(&writer).await, is_cached(&writer).await], [false, true]);
    sleep(Duration::from_secs(4)).await;
    assert!(!is_cached(&writer).await, "the write that timed out has now ended");
}

#[test]
fn only_reads_are_cached() {
    let mut spec = SkillSpec::new("write", "Write.", json!({ "type": "object" }));
    spec.limits.cache_ms = Some(Limit::Of(1000));
    assert!(Registry::new().with(echo(spec)).unwrap_err().to_string().contains("only a read-only skill"));

    let skills = saying("write", "", |_| {}).merge(only(&["stubborn", "patient"])).unwrap();
    let dispatcher = Dispatcher::builder(skills).cache(Duration::from_secs(60)).build().unwrap();
    let twice = |name| [(); 2].map(|()| dispatcher.call_blocking(&caller(), name, "{}").is_cached())[1];
    assert_eq!(["write", "stubborn", "patient"].map(twice), [false, true, false]);
}

#[tokio::test(start_paused = true)]
async fn calls_in_flight_count_against_a_revised_cap() {
    for (cap, began) in [(1, ["0", "0", "4", "5"]), (3, ["0", "0", "0", "1"])] {
        let (dispatcher, caller) =
            (counting(&["capped"]).state(tokio::time::Instant::now()).build().unwrap(), caller());
        let call =
            async |seconds: u64| dispatcher.call(&caller, "capped", json!({ "seconds": seconds })).await;
        let limits = Limits { concurrency: std::num::NonZero::new(cap).map(Limit::Of), ..Limits::UNSET };
        let revise = async {
            dispatcher
                .update(Update::new().revise("capped", Revision { limits, ..Revision::default() }))
                .unwrap();
        };
        let (a, b, (), c, d) = tokio::join!(biased; call(3), call(4), revise, call(1), call(1));
        let mut starts = [a.text(), b.text(), c.text(), d.text()];
        starts.sort_unstable();
        assert_eq!(starts, began);
    }
}
