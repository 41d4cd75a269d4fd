//! What each policy adds to the typical call.

use std::time::Duration;

use skills_runtime::{Caller, Dispatcher, DispatcherBuilder, JsonLines, Record, Registry, Stage, skill};
use workloads::{Found, Status};

/// Search orders.
#[skill(name = "search", version = "1.0.0-sync", read_only)]
fn on_a_thread(since: &str, status: Status, customer: Option<String>, limit: u32, with_items: bool) -> Found {
    workloads::search(since, status, customer, limit, with_items)
}

/// Search orders.
#[skill(name = "search", version = "1.0.0-redacted", read_only, redact("customer"))]
async fn redacted(
    since: &str,
    status: Status,
    customer: Option<String>,
    limit: u32,
    with_items: bool,
) -> Found {
    workloads::search(since, status, customer, limit, with_items)
}

pub async fn measure() {
    let plain = || Dispatcher::builder(Registry::linked().unwrap());
    let pinned =
        |version: &str| plain().agent("bench", skills_runtime::AgentPolicy::new().pin("search", version));
    let log = std::env::temp_dir().join(format!("skills-audit-{}.jsonl", std::process::id()));
    let (caller, talking) = (Caller::new("bench"), Caller::new("bench").user("u").conversation("c"));
    let rows: [(&str, DispatcherBuilder, &Caller); 10] = [
        ("defaults", plain(), &caller),
        ("in a conversation, so with the loop guard", plain(), &talking),
        ("a sync skill, on the blocking pool", pinned("=1.0.0-sync"), &caller),
        ("`redact`", pinned("=1.0.0-redacted"), &caller),
        ("`rate`", plain().rate(u32::MAX, Duration::from_secs(10)), &caller),
        ("`concurrency`", plain().concurrency(8), &caller),
        ("a cache hit", pinned("=1.0.0-sync").cache(Duration::from_secs(600)), &caller),
        ("a hook", plain().hook(Stage::Read, |_| async { Ok(()) }), &caller),
        ("audit to a closure", plain().audit(|_: &Record| ()), &caller),
        ("audit to a JSON Lines file", plain().audit(JsonLines::append(&log).unwrap()), &caller),
    ];
    let arguments = workloads::TYPICAL;
    // Two calls in turn, since one over and over would be refused as a loop.
    let both = [arguments.replace("true", "false"), arguments.replace("false", "true")];
    println!("\n| Typical call | Time |\n|---|---|");
    for (policy, builder, caller) in rows {
        let dispatcher = builder.build().unwrap();
        let mut rounds = Vec::new();
        for _ in 0..9 {
            let start = std::time::Instant::now();
            for arguments in both.iter().cycle().take(5000) {
                assert!(!dispatcher.call(caller, "search", arguments).await.is_error());
            }
            rounds.push(start.elapsed() / 5000);
        }
        rounds.sort();
        println!("| {policy} | {:.2} µs |", rounds[rounds.len() / 2].as_secs_f64() * 1e6);
    }
    std::fs::remove_file(log).unwrap();
}
