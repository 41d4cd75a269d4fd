//! Argument text in, result text out, in a registry of 100 tools.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::programs::{build, fastmcp, output, program, workspace};
use crate::{median, readable};

const ROUNDS: usize = 7;
const PACKAGES: [&str; 3] = ["ours", "peer-rmcp", "peer-rig"];
const SYSTEMS: [&str; 5] = ["skills", "rmcp", "rmcp, text only", "rig", "FastMCP"];

struct Samples(Vec<Value>);

impl Samples {
    fn of<'a>(programs: impl Iterator<Item = &'a PathBuf>) -> Self {
        let (file, calls) = (workspace().join("target/calls.json"), workloads::calls());
        let rows = calls.map(|(workload, tool, arguments)| {
            json!([workload, tool, arguments, workloads::floor(tool, &arguments)])
        });
        std::fs::write(&file, json!(rows).to_string()).unwrap();
        let printed: String = programs.map(|path| output(program(path).arg("calls").arg(&file))).collect();
        Self(printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    fn median(&self, workload: &str, system: &str, key: &str) -> Option<f64> {
        let own = self.0.iter().filter(|sample| sample["workload"] == workload && sample["system"] == system);
        Some(own.filter_map(|sample| sample[key].as_f64()).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
            .map(median)
    }

    fn workloads(&self) -> impl Iterator<Item = &str> {
        let first = self.0.iter().take_while(|sample| sample["system"] == SYSTEMS[0]);
        first.map(|sample| sample["workload"].as_str().unwrap())
    }
}

pub fn compare() {
    let [counting, timed] = ["heap", ""].map(|features| PACKAGES.map(|package| build(package, features)));
    let programs = [&timed[..], &[fastmcp()]].concat();
    let times = Samples::of(programs.iter().cycle().take(ROUNDS * programs.len()));
    println!(
        "\n| Call | Floor | {} | Faster than rmcp |\n|---|---|---|---|---|---|---|---|",
        SYSTEMS.join(" | ")
    );
    for workload in times.workloads() {
        let time = |system, key| times.median(workload, system, key);
        let cells = SYSTEMS.map(|system| match (time(system, "ns"), time(system, "floor")) {
            (Some(own), Some(floor)) => format!("{} ({:.1}×)", readable(own), own / floor),
            (own, _) => own.map(readable).unwrap_or_default(),
        });
        let lead = time("rmcp", "ns").unwrap() / time("skills", "ns").unwrap();
        println!(
            "| {workload} | {} | {} | {lead:.1}× |",
            readable(time("skills", "floor").unwrap()),
            cells.join(" | ")
        );
    }

    let counts = Samples::of(counting.iter());
    println!("\n| Allocations | Floor | {} |\n|---|---|---|---|---|---|", SYSTEMS[..4].join(" | "));
    for (workload, ..) in workloads::calls() {
        let count = |system, key| counts.median(workload, system, key).unwrap().to_string();
        let cells: Vec<_> = SYSTEMS[..4].iter().map(|system| count(system, "allocations")).collect();
        println!("| {workload} | {} | {} |", count("skills", "floor_allocations"), cells.join(" | "));
    }
}
