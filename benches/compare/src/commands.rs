//! Each command of `cargo skills`, and so each dialect, as a whole process.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::programs::{catalogues, program, run, workspace};
use crate::{medians, readable};

const DIALECTS: [&str; 11] = [
    "native",
    "openai",
    "openai --strict",
    "openai-responses",
    "anthropic",
    "anthropic --strict",
    "gemini",
    "bedrock",
    "mcp",
    "markdown",
    "skill-md --out OUT",
];
const OTHERS: [&str; 6] =
    ["list", "show getHighScore", "check", "select parcel", "eval --queries QUERIES", "diff TOOLS TOOLS"];

/// `check` may find errors, and then ends with 1.
fn time(command: &mut Command) -> String {
    let [nanoseconds] = medians(3, || {
        drop(std::fs::remove_dir_all(workspace().join("target/skill-md")));
        let start = Instant::now();
        let output = command.stdout(Stdio::null()).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{command:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        [start.elapsed().as_nanos() as f64]
    });
    readable(nanoseconds)
}

pub fn measure() {
    let (root, target) = (workspace().parent().unwrap(), workspace().join("target"));
    let build = ["build", "--quiet", "--release", "-p", "cargo-skills", "--target-dir"];
    run(Command::new(env!("CARGO")).current_dir(root).args(build).arg(&target));
    let (binary, catalogues) = (target.join("release/cargo-skills"), catalogues());
    let counts: String = catalogues.iter().map(|(count, ..)| format!(" {count} tools |")).collect();
    println!("\n| `cargo skills` |{counts}\n|---|{}", "---|".repeat(catalogues.len()));
    for line in OTHERS
        .map(String::from)
        .into_iter()
        .chain(DIALECTS.map(|format| format!("manifest --format {format}")))
    {
        print!(
            "| `{}` |",
            line.split(' ').filter(|word| *word != "OUT" && *word != "--out").collect::<Vec<_>>().join(" ")
        );
        for (_, tools, queries) in &catalogues {
            let (mut command, out) = (program(&binary), target.join("skill-md"));
            let word = |word| match word {
                "TOOLS" => tools,
                "QUERIES" => queries,
                "OUT" => &out,
                other => Path::new(other),
            };
            command.arg("skills").args(line.split(' ').map(word));
            if !line.starts_with("diff") {
                command.arg("--from").arg(tools);
            }
            print!(" {} |", time(&mut command));
        }
        println!();
    }
    println!(
        "\n`list -p shop`, once that is built: {}",
        time(program(&binary).current_dir(root).args(["skills", "list", "-p", "shop"]))
    );
}
