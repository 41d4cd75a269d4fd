//! Thread CPU time, since the machine may be shared.

use std::hint::black_box;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};

const BATCH: Duration = Duration::from_millis(8);
const BATCHES: usize = 7;

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}

/// The median nanoseconds of one run.
pub async fn time<T>(mut run: impl AsyncFnMut() -> T) -> f64 {
    let mut batch = async |runs: u32| {
        let start = cpu_time();
        for _ in 0..runs {
            black_box(run().await);
        }
        cpu_time() - start
    };
    batch(1).await;
    let mut runs = 1;
    while batch(runs).await < BATCH {
        runs *= 2;
    }
    let mut times = Vec::new();
    for _ in 0..BATCHES {
        times.push(batch(runs).await);
    }
    times.sort();
    times[BATCHES / 2].as_secs_f64() * 1e9 / f64::from(runs)
}

/// One line for `compare` to read.
pub fn report(workload: &str, system: &str, nanoseconds: f64, floor: f64) {
    println!("{}", json!({ "workload": workload, "system": system, "ns": nanoseconds, "floor": floor }));
}

pub fn on_one_thread(run: impl Future<Output = ()>) {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(run);
}

/// Times a system on each workload, once it has given the floor's answer.
pub async fn compare_with_floor<T>(
    system: &str,
    mut call: impl AsyncFnMut(&'static str, &str) -> T,
    text: impl Fn(&T) -> String,
) {
    for (workload, tool, arguments) in crate::calls() {
        let parsed = |text: &str| {
            serde_json::from_str::<Value>(text).unwrap_or_else(|_| panic!("{system} said: {text}"))
        };
        assert_eq!(
            parsed(&text(&call(tool, &arguments).await)),
            parsed(&crate::floor::call(tool, &arguments))
        );
        let floor = time(async || crate::floor::call(black_box(tool), black_box(&arguments))).await;
        report(
            workload,
            system,
            time(async || call(black_box(tool), black_box(&arguments)).await).await,
            floor,
        );
    }
}
