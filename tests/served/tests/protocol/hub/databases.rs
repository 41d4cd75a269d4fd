//! What replicas share, outages, retention and migrations, on both engines.

use std::time::Duration;

use futures_util::future::join_all;
use reqwest::StatusCode;
use serde_json::json;
use skills_inspector::usage::{Calls, Filter, Source};
use skills_runtime::store::Store;
use skills_store::{Database, Settings};

use super::{ADA, Running, Site, TOKEN, assert_refused, until};
use crate::http::{answer, new, old, status};
use crate::support::{call, initialize, parse, request, stateless, text};

macro_rules! on_both_engines {
    ($($name:ident: $text:expr,)*) => {$(
        mod $name {
            use super::*;

            #[tokio::test]
            async fn sqlite() {
                $name(Site::new($text)).await;
            }

            #[tokio::test]
            #[ignore = "needs a PostgreSQL server"]
            async fn postgres() {
                $name(Site::on_postgres($text).await).await;
            }
        }
    )*};
}

on_both_engines! {
    a_rate_holds_across_replicas: &format!("{ADA}[overrides.ledger_post]\nrate = '25/day'\n[overrides.greet]\nrate = '1/2s'"),
    any_replica_answers_any_request: &format!("{ADA}[agents.bob]\ntoken_env = 'BOB_TOKEN'"),
    an_outage_gives_clean_errors_and_then_recovery: ADA,
    nothing_is_deleted_until_that_is_asked_for: ADA,
    usage_is_read_from_the_store: ADA,
}

/// Started at once, so that both may find the database empty.
async fn replicas(site: &Site) -> [Running; 2] {
    tokio::join!(site.start(), site.start()).into()
}

async fn a_rate_holds_across_replicas(site: Site) {
    let hubs = replicas(&site).await;
    let answers =
        join_all((0..100).map(|index| hubs[index % 2].call("ledger_post", json!({ "mark": "a" })))).await;
    let refusals: Vec<_> = answers.into_iter().filter_map(Result::err).collect();
    assert_eq!((site.ledger().len(), refusals.len()), (25, 75));
    assert!(refusals.iter().all(|said| said.contains("the next call is allowed in 34")), "{refusals:?}");
    hubs[0].call("greet", json!({ "name": "" })).await.unwrap();
    until(async || hubs[1].call("greet", json!({ "name": "" })).await.is_ok()).await;
}

async fn any_replica_answers_any_request(site: Site) {
    let [one, other] = &replicas(&site).await;
    let (name, mut read) = ("界\0".repeat(30_000), String::new());
    let mut page = one.call("greet", json!({ "name": name })).await.unwrap();
    while let Some((part, note)) = page.rsplit_once("\n[") {
        read.push_str(part);
        page = other.call("read_more", json!({ "handle": note.split('"').nth(3) })).await.unwrap();
    }
    assert!(read + &page == format!("Hello, {name}!"));
    assert_refused(other.call("read_more", json!({ "handle": "\0-1" })).await, "no such handle");

    let id = one.start_task("ledger_rebuild", json!({ "mark": "a", "millis": 600_000 })).await;
    let query = || json!({ "task_id": id });
    until(async || {
        parse(&other.call("query_task_result", query()).await.unwrap())["progress"]["message"] == "halfway"
    })
    .await;
    assert!(
        text(&other.ask("the-token-of-bob", call(1, "query_task_result", query())).await)
            .contains("no such task")
    );
    let with = |message, capabilities, hub: &Running, method: &str, name: &str| {
        let headers =
            [("mcp-protocol-version", crate::support::NEWEST), ("mcp-method", method), ("mcp-name", name)];
        let post = old(&hub.url, TOKEN, stateless(message, capabilities));
        answer(headers.into_iter().fold(post, |post, (name, value)| post.header(name, value)))
    };
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    with(request(1, "tasks/cancel", json!({ "taskId": id })), tasks, other, "tasks/cancel", &id).await;
    assert_eq!(one.ended(&id).await["status"], "cancelled");

    let mut delete = call(1, "delete", json!({ "path": "a" }));
    let asking = |message, hub| with(message, json!({ "elicitation": {} }), hub, "tools/call", "delete");
    delete["params"]["requestState"] = asking(delete.clone(), one).await["result"]["requestState"].take();
    delete["params"]["inputResponses"] = json!({ "approval": { "action": "accept" } });
    assert_eq!(text(&asking(delete.clone(), other).await), "deleted a");
    assert_eq!(asking(delete, one).await["error"]["code"], -32602, "an approval serves once");

    let opened = old(&one.url, TOKEN, initialize("2025-11-25", json!({}))).send().await.unwrap();
    let session = opened.headers()["mcp-session-id"].clone();
    opened.text().await.unwrap();
    let in_session = |token| {
        old(&other.url, token, call(1, "greet", json!({ "name": "Ada" }))).header("mcp-session-id", &session)
    };
    assert_eq!(status(in_session("the-token-of-bob")).await, StatusCode::NOT_FOUND);
    assert_eq!(text(&answer(in_session(TOKEN)).await), "Hello, Ada!");
    assert_eq!(status(in_session("the-token-of-bob")).await, StatusCode::NOT_FOUND);
    assert_eq!(status(new(&one.url, TOKEN, request(1, "tools/list", json!({})))).await, StatusCode::OK);
}

fn control_postgres(action: &str) {
    let control =
        std::env::var("SKILLS_POSTGRES_CTL").expect("SKILLS_POSTGRES_CTL is a `pg_ctl` command line");
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("{control} {action}")])
            .status()
            .unwrap()
            .success()
    );
}

/// PostgreSQL is stopped. SQLite is locked by another program.
async fn an_outage_gives_clean_errors_and_then_recovery(site: Site) {
    let [one, other] = &replicas(&site).await;
    let ends_during = one.start_task("ledger_transfer", json!({ "mark": "during", "millis": 1500 })).await;
    let mut lock = site.connection().await;
    match site.postgres {
        Some(_) => control_postgres("stop --mode immediate"),
        None => drop(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut lock).await.unwrap()),
    }
    let (posted, started, read) = tokio::join!(
        other.call("ledger_post", json!({ "mark": "refused" })),
        one.call("slow_compute", json!({})),
        other.call("greet", json!({ "name": "Ada" })),
    );
    for said in [posted.unwrap_err(), started.unwrap_err()] {
        assert!(
            said.contains("is unavailable for now")
                && !said.contains("database")
                && !said.contains("taken effect"),
            "{said}"
        );
    }
    assert_eq!(read.unwrap(), "Hello, Ada!");
    sleep_past_the_lease().await;
    match site.postgres {
        Some(_) => control_postgres("start"),
        None => drop(sqlx::raw_sql("ROLLBACK").execute(&mut lock).await.unwrap()),
    }

    until(async || other.call("ledger_post", json!({ "mark": "after" })).await.is_ok()).await;
    // It reads as interrupted until its own process has written the true end.
    until(async || other.ended(&ends_during).await["result"] == "during").await;
    assert_eq!(site.ledger(), ["during", "after"]);
    until(async || {
        let records = site.records().await;
        let has = |skill, ran| records.iter().any(|record| record.skill == skill && record.ran == ran);
        has("greet", true) && has("ledger_post", false) && has("slow_compute", false)
    })
    .await;
}

async fn usage_is_read_from_the_store(site: Site) {
    let hub = site.start().await;
    hub.call("greet", json!({ "Name": "Ada" })).await.unwrap();
    let id = hub.start_task("failing_job", json!({})).await;
    hub.ended(&id).await;
    let output = site.program(&["usage", "--json"]).env_remove("ADA_TOKEN").output().await.unwrap();
    let total = &parse(&String::from_utf8(output.stdout).unwrap())["total"];
    assert_eq!(["calls", "succeeded", "business", "repaired"].map(|key| &total[key]), [3, 2, 1, 1]);

    let calls = Calls::read(&Source::new(site.location()), None).await.unwrap();
    let latest =
        calls.latest(&Filter { skill: Some("failing_job".into()), ..Filter::default() }, 0, 9).await.unwrap();
    assert_eq!(
        latest.concat().iter().map(|record| parse(record)["kind"].take()).collect::<Vec<_>>(),
        ["call", "task_end"]
    );
}

async fn sleep_past_the_lease() {
    tokio::time::sleep(Duration::from_secs(2)).await;
}

async fn nothing_is_deleted_until_that_is_asked_for(site: Site) {
    let hub = site.start().await;
    let ended = hub.start_task("ledger_transfer", json!({ "mark": "a", "millis": 0 })).await;
    let running = hub.start_task("ledger_transfer", json!({ "mark": "b", "millis": 600_000 })).await;
    hub.ended(&ended).await;
    let long = hub.call("greet", json!({ "name": "a".repeat(30_000) })).await.unwrap();
    let pages = long.rsplit('"').nth(1).unwrap().strip_suffix("-1").unwrap();
    let mut connection = site.connection().await;
    let copies = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
                  INSERT INTO skills_records SELECT i / 7, id || i, kind, agent, skill, brief, record FROM n, skills_records";
    sqlx::raw_sql(copies).execute(&mut connection).await.unwrap();
    // Each start sweeps, and notes come last.
    let mut swept = async || {
        let expired = "INSERT INTO skills_notes VALUES ('old', 1, '')";
        sqlx::raw_sql(expired).execute(&mut connection).await.unwrap();
        let _hub = site.start().await;
        let left = "SELECT id FROM skills_notes WHERE id = 'old'";
        until(async || sqlx::raw_sql(left).fetch_all(&mut connection).await.unwrap().is_empty()).await;
        site.records().await.len()
    };
    assert_eq!(swept().await, 5 * 2501);
    let file = std::fs::read_to_string(site.path("skills.toml")).unwrap();
    let keeping = "keep_records = '1d'\nkeep_tasks = '1d'\nkeep_pages = '1d'";
    std::fs::write(site.path("skills.toml"), file + keeping).unwrap();
    assert_eq!(swept().await, 5);
    let database = Settings::default().open(site.location()).await.unwrap();
    assert!(
        database.task(&ended).await.unwrap().is_some() && database.page(pages, 0).await.unwrap().is_some()
    );
    let none = Some(Duration::ZERO);
    let _forgetful = Settings { keep_tasks: none, keep_pages: none, ..Settings::default() }
        .open(site.location())
        .await
        .unwrap();
    until(async || database.page(pages, 0).await.unwrap().is_none()).await;
    assert!(
        database.task(&ended).await.unwrap().is_none() && database.task(&running).await.unwrap().is_some()
    );
    assert_eq!(site.records().await.len(), 5);

    let later = "INSERT INTO skills_migrations (version, description, success, checksum, execution_time)
                 SELECT 99, description, success, checksum, 0 FROM skills_migrations WHERE version = 1";
    sqlx::raw_sql(later).execute(&mut connection).await.unwrap();
    assert!(Database::open(site.location()).await.unwrap_err().to_string().contains("it has format 99"));
}

#[tokio::test]
async fn a_database_that_cannot_be_opened_is_named_without_its_password() {
    use std::os::unix::fs::PermissionsExt;
    let site = Site::new(ADA);
    let odd = site.path("a b?c%20#.db");
    Database::open(&odd).await.unwrap();
    assert!(odd.metadata().is_ok_and(|file| file.len() > 0 && file.permissions().mode() & 0o777 == 0o600));
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let cases = [
        (site.path("skills.toml"), "not a database"),
        (site.path("no/such.db"), "cannot create"),
        ("mysql://ada:hunter2@127.0.0.1/skills".into(), "starts with mysql://"),
        (
            format!("postgres://ada:hunter2@{closed}/skills").into(),
            "the PostgreSQL database 127.0.0.1/skills",
        ),
    ];
    for (location, words) in cases {
        let said = Database::open(location).await.unwrap_err().to_string();
        assert!(said.contains(words) && !said.contains("hunter2"), "{said}");
    }
}
