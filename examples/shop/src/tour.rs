//! Shows what a model is given, then replays calls that a model might make.

use crate::operations;
use skills_runtime::{Approval, Caller, Dispatcher, Outcome, Provider, Report, serde_json};

const CALLS: [(&str, &str, &str); 11] = [
    ("A good call", "order_get", r#"{"order_id":"2025A0001","include_items":true}"#),
    ("A method in the second crate", "points_redeem", r#"{"euros":10}"#),
    ("Described in Chinese", "shipment_track", r#"{"order_id":"2026A0002"}"#),
    (
        "Sloppy, with one meaning",
        "order_search",
        "{'Status': 'In Transit', 'since': '2026/3/1', 'limit': '5',}",
    ),
    ("Three faults at once", "order_search", r#"{"status":"packed","limit":500,"from":"2026-03-01"}"#),
    (
        "A fault inside a union",
        "notification_send",
        r#"{"channel":{"via":"sms","phone":"030 1234"},"text":"Hello"}"#,
    ),
    ("Cut off", "order_cancel", r#"{"order_id":"2026A00"#),
    ("An invented name", "get_order", r#"{"order_id":"2025A0001"}"#),
    ("Another user's order", "order_get", r#"{"order_id":"2026B0004"}"#),
    ("Refused by the skill", "return_pickup", r#"{"order_id":"2025A0001","day":"2025-01-01"}"#),
    ("A service is down", "return_pickup", r#"{"order_id":"2025A0001","day":"2026-04-02"}"#),
];

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<(), Report> {
    let dispatcher = shop::builder()?.approver(approve).build()?;
    let caller = Caller::new("support").user("u-1").scopes(["order:write"]);
    show_tools(&dispatcher, &caller)?;

    println!("\n== What the model is told when it calls ==");
    for (title, name, arguments) in CALLS {
        _ = replay(&dispatcher, &caller, title, name, arguments).await;
    }

    println!("\n== The same call from three callers ==");
    for (title, caller) in [
        ("The analyst, who may only read", Caller::new("analyst").user("u-1")),
        ("Support, without the scope", Caller::new("support").user("u-1")),
        ("Support", caller),
    ] {
        _ = replay(&dispatcher, &caller, title, "order_cancel", r#"{"order_id":"2026A0003"}"#).await;
    }
    operations::show().await
}

/// A real host would ask its user.
fn approve(call: Approval) -> impl Future<Output = bool> {
    let Approval { skill, arguments, .. } = call;
    println!("(host only) approved: {skill} {arguments}");
    std::future::ready(true)
}

fn show_tools(dispatcher: &Dispatcher, caller: &Caller) -> Result<(), Report> {
    println!("== What the model is given ==\n");
    let tools = dispatcher.tools(caller, Provider::OpenAi)?.to_value();
    let functions = || tools.as_array().into_iter().flatten().map(|tool| &tool["function"]);
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    for function in functions() {
        println!(
            "{:18} {}",
            text(&function["name"]),
            text(&function["description"]).lines().next().unwrap_or_default()
        );
    }
    for function in functions().filter(|function| function["name"] == "order_get") {
        println!(
            "\nOne of them in full:\n\n{}\n{:#}",
            text(&function["description"]),
            function["parameters"]
        );
    }
    Ok(())
}

pub async fn replay(
    dispatcher: &Dispatcher,
    caller: &Caller,
    title: &str,
    name: &str,
    arguments: &str,
) -> Outcome {
    println!("\n# {title}\n> {name} {arguments}");
    let outcome = dispatcher.call(caller, name, arguments).await;
    println!("{}", outcome.text());
    if !outcome.repairs().is_empty() {
        println!(
            "(host only) repaired: {:?}",
            outcome.repairs().iter().map(|repair| repair.kind).collect::<Vec<_>>()
        );
    }
    if let Some(cause) = outcome.cause() {
        println!("(host only) cause: {cause}");
    }
    outcome
}
