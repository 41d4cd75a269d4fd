//! What each policy adds to the typical call, and to one with a large result.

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

/// List orders.
#[skill(name = "list", version = "1.0.0-sync", read_only)]
fn list_on_a_thread(count: u32) -> Found {
    workloads::list(count)
}

/// List orders.
#[skill(name = "list", version = "1.0.0-redacted", read_only, redact("orders.placed_on"))]
async fn list_redacted(count: u32) -> Found {
    workloads::list(count)
}

pub async fn measure() {
    let plain = || Dispatcher::builder(Registry::linked().unwrap());
    let pinned = |version: &str| {
        plain().agent("bench", skills_runtime::AgentPolicy::new().pin("search", version).pin("list", version))
    };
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
    let listing = |count: u32| [count, count + 1].map(|count| format!(r#"{{"count":{count}}}"#));
    let columns = [
        ("search", [arguments.replace("true", "false"), arguments.to_owned()], 5000),
        ("list", listing(1000), 40),
        ("list", listing(10_000), 4),
    ];
    println!("\n| Microseconds | Typical | Large result | × 10 |\n|---|---|---|---|");
    for (policy, builder, caller) in rows {
        let dispatcher = builder.build().unwrap();
        print!("| {policy} |");
        for (tool, both, calls) in &columns {
            let mut rounds = Vec::new();
            for _ in 0..9 {
                let start = std::time::Instant::now();
                for arguments in both.iter().cycle().take(*calls as usize) {
                    assert!(!dispatcher.call(caller, tool, arguments).await.is_error());
                }
                rounds.push(start.elapsed() / *calls);
            }
            rounds.sort();
            let micros = rounds[rounds.len() / 2].as_secs_f64() * 1e6;
            print!(" {micros:.*} |", if micros < 100.0 { 2 } else { 0 });
        }
        println!();
    }
    std::fs::remove_file(log).unwrap();
}
