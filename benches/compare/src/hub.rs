//! A hub with durable audit, under 64 clients that each wait for their answer.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::mcp::{STATELESS, Server, call, connect, post, stateless_headers};
use crate::medians;
use crate::programs::{build_binary, workspace};

const CLIENTS: usize = 64;
const ROUNDS: usize = 3;
const ROUND: Duration = Duration::from_secs(4);
/// Its token is `test`.
const AGENT: &str =
    "[agents.bench]\ntoken_sha256 = '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08'\n";

/// Calls a second, and the median and 99th percentile in milliseconds.
fn load(addresses: &[String], tool: &str, arguments: &str) -> [f64; 3] {
    let (headers, start) = (stateless_headers(tool) + "Authorization: Bearer test\r\n", Instant::now());
    let client = |index: usize| {
        let (mut stream, mut latencies) = (connect(&addresses[index % addresses.len()]), Vec::new());
        while start.elapsed() < ROUND {
            let (message, sent) = (call(latencies.len(), tool, arguments, STATELESS), Instant::now());
            let answer = post(&mut stream, &headers, &message).1;
            latencies.push(sent.elapsed().as_secs_f64() * 1e3);
            assert!(answer.contains(r#""isError":false"#), "{answer}");
        }
        latencies
    };
    let mut latencies: Vec<_> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|index| scope.spawn(move || client(index))).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    latencies.sort_by(f64::total_cmp);
    let count = latencies.len();
    [count as f64 / start.elapsed().as_secs_f64(), latencies[count / 2], latencies[count * 99 / 100]]
}

fn rows(program: &Path, title: &str, config: Option<&Path>, replicas: usize) {
    let mut arguments = vec!["serve", "--http", "0"];
    arguments.extend(config.into_iter().flat_map(|config| ["--config", config.to_str().unwrap()]));
    let mut servers: Vec<_> = (0..replicas).map(|_| Server::spawn(program, &arguments)).collect();
    let addresses: Vec<_> = servers.iter_mut().map(Server::address).collect();
    let small = r#"{"a":2,"b":3}"#;
    let calls = [
        ("typical, with effects", "search", workloads::TYPICAL),
        ("small, read-only", "add_quietly", small),
        ("small, with effects and a rate", "add_limited", small),
        ("a task started", "add_later", small),
    ];
    for (workload, tool, arguments) in calls {
        let [rate, p50, p99] = medians(ROUNDS, || load(&addresses, tool, arguments));
        println!("| {title} | {workload} | {rate:.0} | {p50:.1} | {p99:.1} |");
    }
}

/// PostgreSQL is measured too if `DATABASE_URL` is set.
pub fn measure() {
    let (program, folder) = (build_binary("ours", "ours-serve", "hub"), workspace().join("target/hub"));
    drop(std::fs::remove_dir_all(&folder));
    std::fs::create_dir_all(&folder).unwrap();
    let config = folder.join("skills.toml");
    println!("\n| Store | Call | Calls a second | p50, ms | p99, ms |\n|---|---|---|---|---|");
    rows(&program, "None", None, 1);
    std::fs::write(&config, AGENT).unwrap();
    rows(&program, "SQLite", Some(&config), 1);
    if std::env::var_os("DATABASE_URL").is_some() {
        std::fs::write(&config, format!("{AGENT}[store]\nurl_env = 'DATABASE_URL'\n")).unwrap();
        rows(&program, "PostgreSQL, two replicas", Some(&config), 2);
    }
}
