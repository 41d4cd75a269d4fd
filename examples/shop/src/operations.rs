//! What a team adds around its tools: limits, long results, tasks, live change and audit.

use std::time::Duration;

use skills_runtime::serde_json::json;
use skills_runtime::{Caller, Record, Report, Update};

use crate::tour::replay;

pub async fn show() -> Result<(), Report> {
    let audit = |record: &Record| {
        let ending =
            record.reason.map_or(if record.cached { "cached" } else { "ok" }, |reason| reason.as_str());
        println!("(audit) {:?} {} {} {ending}", record.kind, record.agent, record.skill);
    };
    let dispatcher = shop::builder()?.audit(audit).build()?;
    let (support, analyst) =
        (Caller::new("support").user("u-1").conversation("c-1").turn(1), Caller::new("analyst"));

    println!("\n== The analyst ==");
    let cut = replay(&dispatcher, &analyst, "A long result, redacted and cut", "ledger_dump", "{}").await;
    _ = replay(
        &dispatcher,
        &analyst,
        "The rest",
        "read_more",
        &json!({ "handle": cut.handle() }).to_string(),
    )
    .await;
    let started = replay(&dispatcher, &analyst, "A slow job", "revenue_report", r#"{"year":2026}"#).await;
    let query = json!({ "task_id": started.task_id(), "wait_seconds": 5 }).to_string();
    _ = replay(&dispatcher, &analyst, "Its result", "query_task_result", &query).await;
    _ = replay(&dispatcher, &support, "Support cannot see that job", "revenue_report", r#"{"year":2026}"#)
        .await;

    println!("\n== Support ==");
    let quote = r#"{"country":"AT","kilograms":2}"#;
    for title in ["A quote", "From the cache", "And again", "The loop guard"] {
        _ = replay(&dispatcher, &support, title, "shipping_quote", quote).await;
    }
    for (title, text) in [("A message", "Hello"), ("Another", "Hello again"), ("The rate limit", "Hello?")] {
        let message = json!({ "channel": { "address": "name@example.com", "via": "email" }, "text": text });
        _ = replay(&dispatcher, &support, title, "notification_send", &message.to_string()).await;
    }
    let view = dispatcher.view();
    dispatcher.update(Update::new().disable("order_search"))?;
    _ = replay(&view, &support, "Disabled in the middle of a turn", "order_search", "{}").await;
    dispatcher.shutdown(Duration::from_secs(5)).await
}
