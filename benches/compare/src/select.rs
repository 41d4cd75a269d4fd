//! Selection among Seal-Tools, and among ten renamed copies of it, beside bm25s.

use std::path::PathBuf;
use std::process::Command;

use crate::{build, median, program, workspace};

pub fn compare() {
    let Some(data) = std::env::var_os("SKILLS_DATA").map(PathBuf::from) else {
        return println!(
            "\n`select` is skipped: it needs SKILLS_DATA, and a python3 with bm25s and PyStemmer."
        );
    };
    let (ours, tools) = (build("ours", ""), std::fs::read_to_string(data.join("seal/tools.jsonl")).unwrap());
    println!("\n| Tools | System | Indexing | Median | 99th percentile |\n|---|---|---|---|---|");
    for copies in [1, 10] {
        let renamed = |copy| {
            tools.lines().map(move |line| {
                let mut tool: serde_json::Value = serde_json::from_str(line).unwrap();
                tool["name"] = format!("{}_{copy}", tool["name"].as_str().unwrap()).into();
                format!("{tool}\n")
            })
        };
        let file = workspace().join("target/tools.jsonl");
        std::fs::write(&file, (0..copies).flat_map(renamed).collect::<String>()).unwrap();
        let figures = |command: &mut Command| -> Vec<f64> {
            let output = command.arg(&file).arg(data.join("seal/queries.jsonl")).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8_lossy(&output.stdout)
                .split_whitespace()
                .map(|figure| figure.parse().unwrap())
                .collect()
        };
        let round = |_| {
            [
                figures(program(&ours).arg("select")),
                figures(Command::new("python3").arg(workspace().join("peer-bm25s.py"))),
            ]
        };
        let rounds: Vec<_> = (0..3).map(round).collect();
        for (at, system) in ["skills", "bm25s"].into_iter().enumerate() {
            let [indexing, middle, tail] =
                [0, 1, 2].map(|figure| median(rounds.iter().map(|round| round[at][figure]).collect()));
            println!(
                "| {} | {system} | {indexing:.0} ms | {middle:.0} µs | {tail:.0} µs |",
                copies * tools.lines().count()
            );
        }
    }
}
