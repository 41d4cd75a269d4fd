//! Agents, overrides, and changes of the file while it is served.

use std::cell::Cell;

use futures_util::future::join_all;
use reqwest::StatusCode;
use serde_json::json;

use super::{ADA, Site, TOKEN, assert_refused, saying, until};
use crate::http::{answer, new, status};
use crate::support::{Client, call, initialize, parse, request, text};

/// Of `test`.
const DIGEST: &str = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";

#[tokio::test]
async fn each_agent_has_its_own_skills_and_versions() {
    let versions = ["1.0.0", "2.0.0", "3.0.0-rc.1"].map(|version| saying("which", version, version)).concat();
    let site = Site::new(&format!(
        "{ADA}canaries.which = {{ version = '3.0.0-rc.1', share = 0.3 }}\ndeny = ['crash']\n\
         [agents.bob]\ntoken_sha256 = '{DIGEST}'\nuser = 'u-1'\nallow = ['which', 'whoami', 'ledger_post']\npins.which = '^1'\n{versions}"
    ));
    let hub = site.start().await;
    let names: Vec<_> = hub.tools("test").await.iter().map(|tool| tool["name"].clone()).collect();
    assert_eq!(names, ["which", "whoami", "read_more"]);
    assert_eq!(text(&hub.ask("test", call(1, "which", json!({}))).await), "1.0.0");
    assert_eq!(parse(text(&hub.ask("test", call(1, "whoami", json!({}))).await))["user"], "u-1");
    assert_eq!(parse(&hub.call("whoami", json!({})).await.unwrap())["tenant"], "acme");
    assert_refused(hub.call("crash", json!({})).await, "no tool named");
    assert_eq!(status(new(&hub.url, DIGEST, call(1, "which", json!({})))).await, StatusCode::UNAUTHORIZED);

    assert_eq!(hub.call("which", json!({})).await.unwrap(), "2.0.0");
    let in_conversation = async |id: u32| {
        text(
            &answer(new(&hub.url, TOKEN, call(1, "which", json!({}))).header("skills-conversation", id))
                .await,
        )
        .to_owned()
    };
    let first = join_all((0..100).map(in_conversation)).await;
    assert!((15..45).contains(&first.iter().filter(|version| *version == "3.0.0-rc.1").count()), "{first:?}");
    for _ in 0..5 {
        assert_eq!(in_conversation(7).await, first[7], "it stays, and is no loop");
    }
}

#[tokio::test]
async fn a_change_applies_is_told_and_is_undone() {
    let site = Site::new(ADA);
    let hub = site.start().await;
    let declared = hub.tool("nap").await.unwrap();
    let mut client = Client::new(site.program(&["serve", "--agent", "ada"]));
    client.ask(initialize("2025-11-25", json!({}))).await;
    client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
    assert_eq!(text(&client.ask(call(1, "ledger_post", json!({ "mark": "a" }))).await), "a");

    let overrides = "[overrides.nap]\ndescription = 'Doze.'\nwhen = 'tired'\nparameters.millis = 'How long.'\n\
                     timeout = '50ms'\nrate = '1/h'\n[overrides.glimpse]\ndisabled = true\n";
    site.change(
        &hub,
        &format!("{}{overrides}{}", ADA.replace("\"ledger\", ", ""), saying("sale", "1.0.0", "teapots")),
    )
    .await;
    let revised = hub.tool("nap").await.unwrap();
    assert_eq!(revised["description"], "Doze.\nUse when: tired.");
    assert_eq!(revised["inputSchema"]["properties"]["millis"]["description"], "How long.");
    assert_refused(hub.call("nap", json!({ "millis": 60_000 })).await, "timed out");
    assert_refused(hub.call("nap", json!({ "millis": 0 })).await, "too often");
    assert_refused(hub.call("glimpse", json!({})).await, "no tool named");
    assert_refused(hub.call("ledger_post", json!({ "mark": "b" })).await, "needs the scope `ledger`");
    assert_eq!(hub.call("sale", json!({})).await.unwrap(), "teapots");
    assert_eq!(client.next().await["method"], "notifications/tools/list_changed");
    let list = || request(2, "tools/list", json!({}));
    until(async || !client.answer(list()).await.to_string().contains("ledger_post")).await;
    let refused = client.answer(call(2, "ledger_post", json!({ "mark": "c" }))).await;
    assert!(text(&refused).contains("needs the scope"));

    site.change(&hub, "[agents.bob]\ntoken_env = 'ADA_TOKEN'").await;
    assert_eq!((hub.tool("nap").await, hub.tool("sale").await), (Some(declared), None));
    site.change(&hub, "[agents.bob]\ntoken_env = 'BOB_TOKEN'").await;
    assert_eq!(status(new(&hub.url, TOKEN, call(1, "whoami", json!({})))).await, StatusCode::UNAUTHORIZED);
    let gone = "the agent `ada` no longer has access";
    until(async || client.answer(call(3, "whoami", json!({}))).await["error"]["message"] == gone).await;
    assert_eq!(site.ledger(), ["a"]);
}

#[tokio::test]
async fn a_bad_change_is_logged_with_its_line_and_changes_nothing() {
    let good = format!("{ADA}deny = ['crash']\n");
    let site = Site::new(&good);
    let hub = site.start().await;
    let changes = [
        ("deny = ['crash'", "skills.toml:"),
        ("deny = ['crsh']", "unknown skill `crsh`\n  --> SITE:6\n   = help: did you mean `crash`?"),
        ("[servers.gone]\nrun = ['./no-such-program']", "the server `gone` is out of reach: cannot start"),
    ];
    for (bad, words) in changes {
        site.change(&hub, &format!("{}{bad}", ADA.replace("ADA_TOKEN", "BOB_TOKEN"))).await;
        let words = words.replace("SITE", site.path("skills.toml").to_str().unwrap());
        until(async || hub.log().contains(&words)).await;
        assert_refused(hub.call("crash", json!({})).await, "no tool named");
    }
    std::fs::remove_file(site.path("skills.toml")).unwrap();
    until(async || hub.log().contains("cannot read")).await;
    assert_eq!(hub.log().matches("is not applied").count(), 4);

    site.change(
        &hub,
        &format!(
            "{good}[overrides.nap]\ndescription = 'Nap.'\n{}",
            saying("snooze", "1.0.0", "x").replace("Say x.", "Nap.")
        ),
    )
    .await;
    until(async || hub.log().lines().any(|line| line.contains("warning[") && line.contains("`snooze`")))
        .await;
}

#[tokio::test]
async fn the_file_is_replaced_100_times_under_load_and_no_call_fails() {
    let served = env!("CARGO_BIN_EXE_served");
    let text = |round: u32| {
        format!(
            "{ADA}[overrides.nap]\ndescription = 'Nap, round {round}.'\nconcurrency = {}\n\
             [servers.inner]\nrun = ['{served}', 'serve']\nonly = ['nap']\n{}{}",
            1 + round % 3,
            saying("round", &format!("1.{round}.0"), &round.to_string()),
            saying(&format!("only_{round}"), "1.0.0", "x"),
        )
    };
    let site = Site::new(&text(0));
    let (hub, applied) = (site.start().await, Cell::new(0));
    let changing = async {
        for round in 1..=100 {
            site.change(&hub, &text(round)).await;
            applied.set(round);
        }
    };
    let load = async |(name, arguments): (&str, serde_json::Value)| {
        let mut calls = 0;
        while let at_least @ ..100 = applied.get() {
            let said = hub.call(name, arguments.clone()).await.unwrap();
            assert!(name != "round" || said.parse::<u32>().unwrap() >= at_least);
            calls += 1;
        }
        assert!(calls > 20, "{name}: {calls}");
    };
    let nap = json!({ "millis": 20 });
    let calls = [("round", json!({})), ("ledger_post", json!({ "mark": "a" })), ("inner_nap", nap.clone())];
    let queued = std::iter::repeat_n(("nap", nap), 4);
    tokio::join!(changing, join_all(calls.into_iter().chain(queued).map(load)));
    assert_eq!(hub.log().matches("is applied").count(), 100);
}
