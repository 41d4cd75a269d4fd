//! Argument text in, result text out, in a registry of 100 tools.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{build, median, program};

const ROUNDS: usize = 9;
const SYSTEMS: [&str; 4] = ["skills", "rmcp", "rmcp, text only", "rig"];

pub fn compare() {
    let programs = ["ours", "peer-rmcp", "peer-rig"].map(|package| build(package, ""));
    let mut samples: BTreeMap<(String, String), Vec<Value>> = BTreeMap::new();
    for path in programs.iter().cycle().take(ROUNDS * programs.len()) {
        let output = program(path).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        for sample in
            serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap)
        {
            let text = |key: &str| sample[key].as_str().unwrap().to_owned();
            samples.entry((text("workload"), text("system"))).or_default().push(sample);
        }
    }
    println!(
        "\n| Call | Floor | {} | Faster than rmcp |\n|---|---|---|---|---|---|---|",
        SYSTEMS.join(" | ")
    );
    for workload in ["small", "typical", "large"] {
        let time = |system: &str, key| {
            median(
                samples[&(workload.into(), system.into())]
                    .iter()
                    .map(|sample| sample[key].as_f64().unwrap())
                    .collect(),
            )
        };
        let cells = SYSTEMS.map(|system| {
            format!("{} ({:.1}×)", readable(time(system, "ns")), time(system, "ns") / time(system, "floor"))
        });
        let lead = time("rmcp", "ns") / time("skills", "ns");
        println!(
            "| {workload} | {} | {} | {lead:.1}× |",
            readable(time("skills", "floor")),
            cells.join(" | ")
        );
    }
    println!();
}

fn readable(nanoseconds: f64) -> String {
    if nanoseconds < 10_000.0 {
        format!("{nanoseconds:.0} ns")
    } else {
        format!("{:.0} µs", nanoseconds / 1e3)
    }
}
