//! A million mixed calls from 256 tasks and 100,000 callers, while skills are swapped. Afterwards
//! each call must have exactly one record, no output the canary, and the heap must not have grown.
//!
//! It is a program of its own because it counts allocations: `cargo run --release -p stress`.

mod skills;

use std::alloc::System;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};
use skills_runtime::serde_json::{self, Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::store::MemoryStore;
use skills_runtime::{
    CallOptions, Caller, Cancellation, Dispatcher, DynamicSkill, Outcome, Reason, Record, RecordKind,
    Registry, Update,
};

const CALLS: usize = 1_000_000;
const TASKS: u64 = 256;
const CALLERS: usize = 100_000;
const CANARY: &str = "canary-7f3a9c";
/// Every bounded table is full by this call.
const WARM: usize = CALLS * 2 / 5;
/// A leak of 4 bytes a call would pass this.
const MAX_GROWTH: usize = 2 << 20;

#[global_allocator]
static HEAP: PeakMemAlloc<System> = PeakMemAlloc::new(System);

static NEXT: AtomicUsize = AtomicUsize::new(0);
static WARM_PEAK: AtomicUsize = AtomicUsize::new(0);
static LEAKS: AtomicUsize = AtomicUsize::new(0);
static TASKS_STARTED: AtomicUsize = AtomicUsize::new(0);
static TASKS_ENDED: AtomicUsize = AtomicUsize::new(0);
static REASONS: Mutex<BTreeMap<Option<Reason>, usize>> = Mutex::new(BTreeMap::new());
/// For each call, the sum of its endings' codes: as recorded, and as the host saw it.
static ENDINGS: LazyLock<Vec<[AtomicU8; 2]>> =
    LazyLock::new(|| (0..CALLS).map(|_| Default::default()).collect());

/// From 100 to 127, so that two are told from one.
fn code(reason: Option<Reason>) -> u8 {
    100 + reason.map_or(0, |reason| reason as u8 + 1)
}

fn audit(record: &Record) {
    LEAKS.fetch_add(serde_json::to_string(record).unwrap().matches(CANARY).count(), Relaxed);
    if record.kind == RecordKind::TaskEnd {
        TASKS_ENDED.fetch_add(1, Relaxed);
        return;
    }
    TASKS_STARTED.fetch_add(record.task.iter().count(), Relaxed);
    *REASONS.lock().unwrap().entry(record.reason).or_default() += 1;
    let number: usize = record.call.as_ref().unwrap().parse().unwrap();
    ENDINGS[number][0].fetch_add(code(record.reason), Relaxed);
}

fn swapped(generation: usize) -> Registry {
    let spec = SkillSpec::new("swapped", "Say which definition this is.", json!({ "type": "object" }));
    Registry::new().with(DynamicSkill::new(spec, move |_, _| async move { Ok(json!(generation)) })).unwrap()
}

fn pick(random: &mut fastrand::Rng) -> (&'static str, Value) {
    match random.u8(..20) {
        0 => ("leaky", json!({ "way": random.u8(..4), "token": CANARY })),
        1 => ("leaky", json!({ "way": "many", "tokn": CANARY })),
        2 => ("laeky", json!({ "token": CANARY })),
        3 => ("task", json!({ "token": CANARY })),
        4 => ("long", json!({})),
        5 | 6 => ("slow", json!({})),
        7..=9 => ("limited", json!({})),
        10..=13 => ("swapped", json!({})),
        _ => ("add", json!({ "a": random.u8(..2).to_string(), "B": 1 })),
    }
}

/// `None` if the call was dropped.
async fn call(
    dispatcher: &Dispatcher,
    caller: &Caller,
    (name, arguments): &(&str, Value),
    number: usize,
) -> Option<Outcome> {
    let stop = Cancellation::new();
    let options = CallOptions::new().id(number.to_string()).cancellation(stop.clone());
    let mut call = std::pin::pin!(dispatcher.call_with(caller, name, arguments, &options));
    if number % 7 > 1 {
        return Some(call.await);
    }
    tokio::select! {
        biased;
        outcome = &mut call => return Some(outcome),
        () = tokio::task::yield_now() => stop.cancel(),
    }
    if number.is_multiple_of(7) { Some(call.await) } else { None }
}

async fn work(live: Dispatcher, seed: u64) {
    let (mut random, mut turn) = (fastrand::Rng::with_seed(seed), 0);
    loop {
        turn += 1;
        let user = (turn * usize::try_from(TASKS).unwrap() + usize::try_from(seed).unwrap()) % CALLERS;
        let caller = Caller::new("stress").user(user.to_string()).conversation(format!("{seed}-{turn}"));
        let (view, mut next) = (live.view(), pick(&mut random));
        for _ in 0..8 {
            let number = NEXT.fetch_add(1, Relaxed);
            match number {
                CALLS.. => return,
                WARM => WARM_PEAK.store(HEAP.get_peak_memory(), Relaxed),
                _ if number.is_multiple_of(1000) => {
                    live.update(Update::new().replace(swapped(number)).enable("limited")).unwrap();
                }
                _ if number % 1000 == 950 => live.update(Update::new().disable("limited")).unwrap(),
                _ => {}
            }
            let outcome = call(&view, &caller, &next, number).await;
            ENDINGS[number][1]
                .fetch_add(code(outcome.as_ref().map_or(Some(Reason::Cancelled), Outcome::reason)), Relaxed);
            let Some(outcome) = outcome else { continue };
            LEAKS.fetch_add(format!("{outcome:?}{}", outcome.whole_text()).matches(CANARY).count(), Relaxed);
            next = match (outcome.handle(), outcome.task_id()) {
                (Some(handle), _) => ("read_more", json!({ "handle": handle })),
                (_, Some(id)) => ("query_task_result", json!({ "task_id": id })),
                _ if random.u8(..3) == 0 => next,
                _ => pick(&mut random),
            };
            tokio::task::yield_now().await;
        }
    }
}

#[tokio::main]
async fn main() {
    LazyLock::force(&ENDINGS);
    let registry = Registry::linked().unwrap().merge(swapped(0)).unwrap();
    let store = MemoryStore::new(4 << 20, Duration::from_secs(3600));
    let dispatcher = Dispatcher::builder(registry).store(store).audit(audit).build().unwrap();
    let start = Instant::now();
    let workers: Vec<_> = (0..TASKS).map(|seed| tokio::spawn(work(dispatcher.clone(), seed))).collect();
    for worker in workers {
        worker.await.unwrap();
    }
    dispatcher.shutdown(Duration::from_secs(30)).await.unwrap();

    let (warm, peak, reasons) =
        (WARM_PEAK.load(Relaxed), HEAP.get_peak_memory(), REASONS.lock().unwrap().clone());
    println!(
        "{CALLS} calls in {:.1?}; peak heap {} KiB at call {WARM}, {} KiB at the end",
        start.elapsed(),
        warm >> 10,
        peak >> 10
    );
    for (reason, count) in &reasons {
        println!("{count:>8} {}", reason.map_or("ok", Reason::as_str));
    }
    let is_wrong = |[recorded, seen]: &[AtomicU8; 2]| {
        recorded.load(Relaxed) != seen.load(Relaxed) || !(100..128).contains(&seen.load(Relaxed))
    };
    assert_eq!(ENDINGS.iter().position(is_wrong), None, "a call's record and outcome differ");
    assert_eq!(reasons.values().sum::<usize>(), CALLS);
    assert_eq!(TASKS_STARTED.load(Relaxed), TASKS_ENDED.load(Relaxed), "each task ends once");
    assert_eq!(LEAKS.load(Relaxed), 0, "the canary got out");
    assert!(peak - warm < MAX_GROWTH, "the heap grew");
    for reason in [
        Reason::Failed,
        Reason::TimedOut,
        Reason::Cancelled,
        Reason::Denied,
        Reason::RateLimited,
        Reason::Loop,
    ] {
        assert!(reasons.contains_key(&Some(reason)), "no call ended as {reason:?}");
    }
}
