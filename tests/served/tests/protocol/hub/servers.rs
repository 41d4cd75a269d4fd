//! Other servers' tools in a hub, and a hub's skills in an agent.

use std::sync::{Arc, Mutex};

use serde_json::json;
use skills_mcp::Remote;
use skills_runtime::{
    AgentPolicy, CallOptions, Caller, Dispatcher, ErrorClass, Provider, Record, Registry, Update,
};

use super::{ADA, Site, TOKEN, assert_refused, saying, until};
use crate::support::{call, parse};

/// A server of an older revision, which knows nothing of this project.
const FOREIGN: &str = r#"
while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\),.*/\1/p')
  case "$line" in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"f","version":"1"}}' ;;
    *tools/list*) result='{"tools":[
        {"name":"notes.add","description":"Add a note.","inputSchema":{"type":"object","properties":{"n":{"type":"integer","maximum":9}}}},
        {"name":"broken","description":"Has no sound schema.","inputSchema":{"type":"object","properties":{"n":{"type":"whole"}}}},
        {"name":"own","description":"Takes a name.","inputSchema":{"type":"object"}},
        {"name":"old","description":"Is pinned away.","inputSchema":{"type":"object"}},
        {"name":"refuse","description":"Refuse.","inputSchema":{"type":"object"}},
        {"name":"die","description":"End the server.","inputSchema":{"type":"object"}}]}' ;;
    *'"n":7'*'"notes.add"'* | *'"notes.add"'*'"n":7'*) result='{"content":[{"type":"text","text":"added '"$GIVEN$ADA_TOKEN"'"}]}' ;;
    *'"refuse"'*) result='{"content":[{"type":"text","text":"Not today."}],"isError":true}' ;;
    *'"die"'*) echo died >> deaths; exit ;;
    *) [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"error":{"code":-32601,"message":"no"}}'; continue ;;
  esac
  echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done
"#;

#[tokio::test]
async fn another_servers_tools_get_the_same_checks_and_it_is_started_again() {
    let server = "deny = ['f_later']\npins.f_old = '^2'\n[servers.f]\nrun = ['sh', 'server.sh']\nenv.GIVEN = 'given'\nscopes = ['files']\n\
                  [agents.bob]\ntoken_env = 'BOB_TOKEN'\n[overrides.f_refuse]\ndescription = 'Say no.'\nparameters.gone = 'x'\ncache = '1s'\n";
    let site = Site::new(&format!("{ADA}{server}{}", saying("f_own", "0.1.0", "ours")));
    std::fs::write(site.path("server.sh"), FOREIGN).unwrap();
    let hub = site.start().await;
    assert_eq!(hub.call("f_notes_add", json!({ "n": "7" })).await.unwrap(), "added given");
    assert_refused(hub.call("f_notes_add", json!({ "n": 10 })).await, "did not run");
    assert_eq!(hub.call("f_refuse", json!({})).await.unwrap_err(), "Not today.");
    assert_eq!(hub.call("f_own", json!({})).await.unwrap(), "ours");
    assert_eq!(hub.tool("f_refuse").await.unwrap()["description"], "Say no.");
    assert!(hub.tools("the-token-of-bob").await.iter().all(|tool| tool["name"] != "f_die"));
    assert!(hub.tool("f_broken").await.is_none() && hub.log().contains("f_broken"));
    assert!(hub.tool("f_old").await.is_none());
    until(async || hub.log().contains("no server has the tool `f_later`")).await;

    assert_refused(hub.call("f_die", json!({})).await, "may have taken effect");
    assert_eq!(hub.call("f_notes_add", json!({ "n": 7 })).await.unwrap(), "added given");
    assert_eq!(std::fs::read_to_string(site.path("deaths")).unwrap(), "died\n");
    assert_eq!(site.records().await.iter().filter(|record| record.skill == "f_notes_add").count(), 3);
}

#[tokio::test]
async fn a_server_that_is_down_at_the_start_comes_later_under_its_rules() {
    let inner = Site::new(ADA);
    let mut first = inner.start().await;
    first.kill().await;
    let outer = Site::new(&format!(
        "{ADA}deny = ['up_crash']\n[servers.up]\nurl = '{}'\ntoken_env = 'ADA_TOKEN'",
        first.url
    ));
    let hub = outer.start().await;
    assert!(hub.log().contains("`up` is out of reach") && hub.tool("up_greet").await.is_none());
    let _second = inner.start_on(&first.port()).await;
    until(async || hub.tool("up_greet").await.is_some()).await;
    assert_eq!(hub.call("up_greet", json!({ "name": "Ada" })).await.unwrap(), "Hello, Ada!");
    assert_refused(hub.call("up_crash", json!({})).await, "no tool named");
    let mixed = hub.ask(TOKEN, call(1, "up_test_multiple_content_types", json!({}))).await;
    let kinds: Vec<_> =
        mixed["result"]["content"].as_array().unwrap().iter().map(|block| &block["type"]).collect();
    assert_eq!(kinds, ["text", "image", "resource"]);
}

#[tokio::test]
async fn a_mounted_skill_behaves_like_a_local_one() {
    let long =
        "[[skills]]\nname = 'long'\ndescription = 'Count.'\nread_only = true\ncommand.run = ['seq', '20000']";
    let site = Site::new(&format!("{ADA}{long}"));
    let (hub, records) = (site.start().await, Arc::new(Mutex::new(Vec::new())));
    let kept = Arc::clone(&records);
    let sink = move |record: &Record| kept.lock().unwrap().push(record.clone());
    let (agent, caller) =
        (Dispatcher::builder(Registry::new()).audit(sink).build().unwrap(), Caller::new("local"));
    let refused = Remote::http(&hub.url).token("wrong").mount(&agent).await.unwrap_err();
    assert_eq!(refused.to_string(), "the server refuses the token");
    let mount = Remote::http(&hub.url).token(TOKEN).prefix("hub_").mount(&agent).await.unwrap();

    let tools = agent.tools(&caller, Provider::OpenAi).unwrap();
    assert!(
        tools.as_str().find("\"seconds\":") < tools.as_str().find("\"label\":")
            && !tools.as_str().contains("hub_read_more")
    );
    assert_eq!(agent.call(&caller, "hub_greet", "{'Name': 'Ada'}").await.text(), "Hello, Ada!");
    assert!(agent.call(&caller, "hub_table", r#"{"count":1}"#).await.json().unwrap().contains("[hidden]"));
    let long = agent.call(&caller, "hub_long", "{}").await;
    assert!(long.whole_text().ends_with("\n20000\n") && long.handle().is_some());
    let crashed = agent.call(&caller, "hub_crash", "{}").await;
    assert!(
        crashed.error_class() == Some(ErrorClass::Internal)
            && crashed.text().starts_with("The service behind `crash`")
    );

    let delete = r#"{"path":"a","key":"hunter2"}"#;
    assert!(agent.call(&caller, "hub_delete", delete).await.text().contains("needs approval"));
    let approved = CallOptions::new().approver(|_| async { true });
    assert_eq!(agent.call_with(&caller, "hub_delete", delete, &approved).await.text(), "deleted a");
    assert!(!json!(*records.lock().unwrap()).to_string().contains("hunter2"));

    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&heard);
    let listening = CallOptions::new().progress(move |update| listener.lock().unwrap().push(update.done));
    assert!(!agent.call_with(&caller, "hub_test_tool_with_progress", "{}", &listening).await.is_error());
    assert!(heard.lock().unwrap().contains(&50));

    agent.update(Update::new().agent("local", AgentPolicy::new().deny(["hub_greet"]))).unwrap();
    assert!(agent.call(&caller, "hub_greet", r#"{"name":"Ada"}"#).await.skill().is_none());
    drop(mount);
    assert_eq!(agent.registry().names().count(), 0);
}

#[tokio::test]
async fn a_mount_follows_changes_and_outlasts_a_crash_of_the_hub() {
    let site = Site::new(&format!("{ADA}{}", saying("sale", "1.0.0", "teapots")));
    let mut hub = site.start().await;
    let (agent, caller) = (Dispatcher::builder(Registry::new()).build().unwrap(), Caller::new("local"));
    let _mount = Remote::http(&hub.url).token(TOKEN).mount(&agent).await.unwrap();
    let says = async |word| agent.call(&caller, "sale", "{}").await.text() == word;
    let has = |name| agent.registry().names().any(|held| held == name);
    assert!(says("teapots").await);
    site.change(&hub, &format!("{ADA}{}", saying("offer", "1.0.0", "cups"))).await;
    until(async || has("offer") && !has("sale")).await;

    let started = agent.call(&caller, "ledger_rebuild", r#"{"mark":"m","millis":2000}"#).await;
    until(async || site.ledger() == ["m"]).await;
    // Time for the hub's answer to arrive.
    assert!(!agent.call(&caller, "nap", r#"{"millis":200}"#).await.is_error());
    hub.kill().await;
    site.write(&format!("{ADA}{}", saying("sale", "1.0.0", "spoons")));
    let hub = site.start_on(&hub.port()).await;
    until(async || says("spoons").await).await;
    let query = json!({ "task_id": started.task_id(), "wait_seconds": 30 }).to_string();
    assert_eq!(parse(agent.call(&caller, "query_task_result", &query).await.text())["result"], "m acme");

    site.change(&hub, "[agents.bob]\ntoken_env = 'BOB_TOKEN'").await;
    until(async || !has("sale")).await;
}

#[tokio::test]
async fn a_change_waits_for_its_new_server_and_holds_up_no_later_one() {
    let site = Site::new(ADA);
    let hub = site.start().await;
    site.write(&format!("{ADA}[servers.slow]\nrun = ['sh', '-c', 'touch asked; sleep 600']"));
    until(async || site.path("asked").exists()).await;
    site.change(&hub, &format!("{ADA}[servers.f]\nrun = ['sh', 'server.sh']\nonly = ['notes.add']")).await;
    until(async || hub.log().contains("the server `f` is out of reach")).await;
    std::fs::write(site.path("server.sh"), FOREIGN).unwrap();
    until(async || hub.tool("f_notes_add").await.is_some()).await;
    assert!(hub.tool("f_die").await.is_none() && !hub.log().contains("`slow`"));
}
