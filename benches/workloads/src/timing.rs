//! Thread CPU time, since the machine may be shared.

use std::hint::black_box;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};

use crate::heap_use;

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

pub fn on_one_thread<T>(run: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(run)
}

/// Times a system on each workload, once it has given the floor's answer, and prints lines for `compare`.
/// Each thread gets a way to call from `connect`.
pub fn compare_with_floor<T, C: AsyncFnMut(&'static str, &str) -> T>(
    system: &str,
    connect: impl Fn() -> C + Sync,
    text: impl Fn(&T) -> String + Sync,
) {
    let measure = async |tool, arguments: &str, start: &Barrier| {
        let (mut call, floor) =
            (connect(), async || crate::floor::call(black_box(tool), black_box(arguments)));
        let parsed = |text: &str| {
            serde_json::from_str::<Value>(text).unwrap_or_else(|_| panic!("{system} said: {text}"))
        };
        assert_eq!(parsed(&text(&call(tool, arguments).await)), parsed(&floor().await));
        let [allocations, floor_allocations] =
            [heap_use(call(tool, arguments)).await[0], heap_use(floor()).await[0]];
        let floor = time(floor).await;
        start.wait();
        let ns = time(async || call(black_box(tool), black_box(arguments)).await).await;
        json!({ "system": system, "ns": ns, "floor": floor, "allocations": allocations, "floor_allocations": floor_allocations })
    };
    let calls = crate::calls();
    let alone = calls.iter().map(|(workload, tool, arguments)| ((*workload).to_owned(), *tool, arguments, 1));
    let together = calls[..2]
        .iter()
        .map(|(workload, tool, arguments)| (format!("{workload}, two threads"), *tool, arguments, 2));
    for (workload, tool, arguments, threads) in alone.chain(together) {
        let start = Barrier::new(threads);
        let run = || on_one_thread(measure(tool, arguments, &start));
        let mut sample = std::thread::scope(|scope| {
            (1..threads).for_each(|_| drop(scope.spawn(run)));
            run()
        });
        sample["workload"] = workload.into();
        println!("{sample}");
    }
}

/// Prints the nanoseconds until a new registry has answered its first call, of its first tool list
/// as text, and of a later one. The first two are wall time, since they may use other threads.
pub fn time_registry<R, L>(start: impl AsyncFnOnce() -> R, list: impl AsyncFn(&R) -> L) {
    on_one_thread(async {
        let began = Instant::now();
        let (registry, answered) = (start().await, Instant::now());
        black_box(list(&registry).await);
        let listed = Instant::now();
        println!(
            "{} {} {}",
            (answered - began).as_nanos(),
            (listed - answered).as_nanos(),
            time(async || list(&registry).await).await
        );
    });
}
