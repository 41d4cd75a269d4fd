//! Selection by words, one query at a time: `select TOOLS QUERIES`.

use std::time::Instant;

use serde_json::Value;
use skills_runtime::{Manifest, Selector};

/// Prints the milliseconds of indexing, and the median and 99th percentile of a query in microseconds.
pub fn measure(tools: &str, queries: &str) {
    let manifest = Manifest::parse(&std::fs::read_to_string(tools).unwrap(), tools).unwrap();
    let start = Instant::now();
    let (selector, indexing) = (Selector::new(&manifest), start.elapsed().as_secs_f64() * 1e3);
    let time = |line: &str| {
        let (query, start) = (serde_json::from_str::<Value>(line).unwrap(), Instant::now());
        std::hint::black_box(selector.select(query["query"].as_str().unwrap()));
        start.elapsed().as_secs_f64() * 1e6
    };
    let mut times: Vec<_> = std::fs::read_to_string(queries).unwrap().lines().map(time).collect();
    times.sort_by(f64::total_cmp);
    println!("{indexing} {} {}", times[times.len() / 2], times[times.len() * 99 / 100]);
}
