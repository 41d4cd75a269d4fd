//! What is left after SIGKILL.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use skills_runtime::{Reason, RecordKind};
use tokio::time::sleep;

use super::{ADA, Site, TOKEN, task_id, until};
use crate::http::new;
use crate::support::{Client, call, in_time, initialize, parse, text};

const SKILLS: [&str; 3] = ["ledger_post", "ledger_transfer", "ledger_rebuild"];

async fn killed_20_times_under_load(site: Site, replicas: usize) {
    let mut hubs = join_all((0..replicas).map(|_| site.start())).await;
    let urls = RefCell::new(hubs.iter().map(|hub| hub.url.clone()).collect::<Vec<_>>());
    let (is_over, acknowledged) = (Cell::new(false), RefCell::new(Vec::new()));
    let killing = async {
        let mut random = fastrand::Rng::with_seed(9);
        for kill in 0..20 {
            let before = acknowledged.borrow().len();
            until(async || acknowledged.borrow().len() > before + 20).await;
            // Some live long enough to take tasks over.
            sleep(Duration::from_millis(if kill % 5 == 4 { 1200 } else { random.u64(..100) })).await;
            hubs[kill % replicas].kill().await;
            hubs[kill % replicas] = site.start().await;
            urls.borrow_mut()[kill % replicas].clone_from(&hubs[kill % replicas].url);
        }
        is_over.set(true);
    };
    let load = async |client: u64| {
        let mut random = fastrand::Rng::with_seed(client);
        for number in (0..100_000).take_while(|_| !is_over.get()) {
            let (skill, url) =
                (random.choice(SKILLS).unwrap(), random.choice(&*urls.borrow()).unwrap().clone());
            let mark = format!("{skill}:{client}:{number}");
            let millis = (skill != SKILLS[0]).then(|| random.u64(..600));
            let arguments =
                millis.map_or(json!({ "mark": mark }), |millis| json!({ "mark": mark, "millis": millis }));
            let sent = async { new(&url, TOKEN, call(1, skill, arguments)).send().await?.text().await };
            if let Ok(answer) = sent.await {
                let answer: Value = serde_json::from_str(&answer).unwrap();
                assert_eq!(answer["result"]["isError"], false, "{answer}");
                acknowledged.borrow_mut().push((mark, millis.map(|_| task_id(text(&answer)).to_owned())));
            }
            sleep(Duration::from_millis(random.u64(..40))).await;
        }
    };
    tokio::join!(killing, join_all((0..8).map(load)));

    let (acknowledged, mut interrupted) = (acknowledged.into_inner(), HashSet::new());
    for (index, (mark, id)) in acknowledged.iter().enumerate() {
        let Some(id) = id else { continue };
        let task = hubs[index % replicas].ended(id).await;
        if task["status"] == "interrupted" && mark.starts_with("ledger_transfer") {
            interrupted.insert(mark);
        } else {
            assert!(task["result"].as_str().is_some_and(|result| result.starts_with(mark)), "{mark}: {task}");
        }
    }
    let mut runs = HashMap::<_, u32>::new();
    site.ledger().into_iter().for_each(|mark| *runs.entry(mark).or_default() += 1);
    let records = site.records().await;
    let calls = records.iter().filter(|record| record.kind != RecordKind::TaskEnd);
    let recorded: HashSet<_> =
        calls.filter_map(|record| record.arguments.as_ref()?["mark"].as_str()).collect();
    for (mark, count) in &runs {
        assert!(recorded.contains(mark.as_str()), "{mark} ran unrecorded");
        assert!(*count == 1 || mark.starts_with("ledger_rebuild"), "{mark} ran {count} times");
    }
    assert!(acknowledged.iter().all(|(mark, _)| runs.contains_key(mark) || interrupted.contains(mark)));
    let resumed = runs.values().filter(|count| **count > 1).count();
    println!("{} acknowledged, {} interrupted, {resumed} resumed", acknowledged.len(), interrupted.len());
    assert!(resumed >= 10 && interrupted.len() >= 10, "the kills must catch tasks halfway");
}

#[tokio::test]
async fn sqlite_killed_20_times_under_load() {
    killed_20_times_under_load(Site::new(ADA), 1).await;
}

#[tokio::test]
#[ignore = "needs a PostgreSQL server"]
async fn postgres_killed_20_times_under_load() {
    killed_20_times_under_load(Site::on_postgres(ADA).await, 2).await;
}

#[tokio::test]
async fn only_a_task_that_is_safe_and_still_allowed_is_resumed() {
    let bob = "[agents.bob]\ntoken_env = 'BOB_TOKEN'\nscopes = ['ledger']";
    let site = Site::new(&format!("{ADA}{bob}"));
    let mut hub = site.start().await;
    let told =
        hub.start_task("ledger_rebuild", json!({ "mark": "told", "millis": 0, "key": "hunter2" })).await;
    assert_eq!(hub.ended(&told).await["result"], "told acme [hidden]");
    let slow = |mark| json!({ "mark": mark, "millis": 600_000 });
    let risky = hub.start_task("ledger_transfer", slow("risky")).await;
    let secret = hub
        .start_task("ledger_rebuild", json!({ "mark": "secret", "millis": 600_000, "key": "hunter2" }))
        .await;
    hub.ask("the-token-of-bob", call(1, "ledger_rebuild", slow("revoked"))).await;
    let safe = hub.start_task("ledger_rebuild", json!({ "mark": "safe", "millis": 4000 })).await;
    until(async || site.ledger().len() == 5).await;
    hub.kill().await;
    for file in ["skills.db", "skills.db-wal"] {
        assert!(!String::from_utf8_lossy(&std::fs::read(site.path(file)).unwrap()).contains("hunter2"));
    }

    let look = site.program(&["call", "nap", "--millis", "2000"]).output().await.unwrap();
    assert!(look.status.success() && site.ledger().len() == 5, "only a server takes tasks over");

    site.write(&format!("{ADA}{}", bob.replace("'ledger'", "")));
    let hub = site.start().await;
    assert_eq!(hub.ended(&safe).await["result"], "safe acme");
    assert_eq!(hub.ended(&secret).await["status"], "interrupted");
    let risky = hub.ended(&risky).await;
    assert!(
        risky["status"] == "interrupted"
            && risky["error"].as_str().unwrap().contains("may have taken effect")
    );
    assert_eq!(site.ledger()[5..], ["safe"]);
    let records = site.records().await;
    assert_eq!(records.iter().filter(|record| record.reason == Some(Reason::Interrupted)).count(), 3);
}

#[tokio::test]
async fn a_task_of_a_caller_that_the_file_does_not_name_is_resumed() {
    let site = Site::new("");
    let serve = async || {
        let mut client =
            Client::new(site.program(&["serve", "--scopes", "ledger", "--context", "tenant=acme"]));
        client.ask(initialize("2025-11-25", json!({}))).await;
        client
    };
    let mut first = serve().await;
    let started = first.ask(call(1, "ledger_rebuild", json!({ "mark": "a", "millis": 3000 }))).await;
    until(async || site.ledger() == ["a"]).await;
    first.child.kill().await.unwrap();
    let query = json!({ "task_id": task_id(text(&started)), "wait_seconds": 30 });
    assert_eq!(
        parse(text(&serve().await.ask(call(1, "query_task_result", query)).await))["result"],
        "a acme"
    );
    assert_eq!(site.ledger(), ["a", "a"]);
}

#[tokio::test]
async fn a_call_that_dies_halfway_leaves_its_start_on_record() {
    let site = Site::new(&format!(
        "{ADA}[[skills]]\nname = 'last'\ndescription = 'Kill the hub.'\ncommand.run = ['sh', '-c', 'kill -9 $PPID']"
    ));
    let hub = site.start().await;
    hub.call("ledger_post", json!({ "mark": "a" })).await.unwrap();
    assert!(new(&hub.url, TOKEN, call(1, "last", json!({}))).send().await.is_err());
    let kinds: Vec<_> = site.records().await.into_iter().map(|record| (record.skill, record.kind)).collect();
    assert_eq!(kinds, [("ledger_post".into(), RecordKind::Call), ("last".into(), RecordKind::Start)]);
}

#[tokio::test]
async fn a_task_that_kills_its_server_is_given_up_after_ten_resumptions() {
    let site = Site::new(&format!(
        "{ADA}[[skills]]\nname = 'poison'\ndescription = 'Kill the hub.'\nbackground = true\nidempotent = true\n\
         command.run = ['sh', '-c', 'while [ -e hold ]; do sleep 0.05; done; echo ran >> ledger; kill -9 $PPID']"
    ));
    std::fs::write(site.path("hold"), "").unwrap();
    let mut hub = site.start().await;
    let id = hub.start_task("poison", json!({})).await;
    std::fs::remove_file(site.path("hold")).unwrap();
    in_time(hub.child.wait()).await.unwrap();
    for _ in 0..10 {
        in_time(site.program(&["serve", "--http", "0"]).output()).await.unwrap();
    }
    assert_eq!(site.start().await.ended(&id).await["status"], "interrupted");
    assert_eq!(site.ledger().len(), 11);
}
