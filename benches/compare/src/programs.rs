//! Building and running the programs that are compared.

use std::path::{Path, PathBuf};
use std::process::Command;

const PYTHON_PACKAGES: [&str; 3] = ["fastmcp==4.2.12", "bm25s", "PyStemmer"];

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "failed: {command:?}");
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The numbers that a program prints.
pub fn figures<const N: usize>(command: &mut Command) -> [f64; N] {
    output(command)
        .split_whitespace()
        .map(|figure| figure.parse().unwrap())
        .collect::<Vec<_>>()
        .try_into()
        .unwrap()
}

pub fn build(package: &str, features: &str) -> PathBuf {
    build_binary(package, package, features)
}

/// One package at a time, so that no peer's features reach another. It gives a stripped copy.
pub fn build_binary(package: &str, binary: &str, features: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--quiet", "--release", "--target-dir", "target"]);
    run(cargo.args(["-p", package, "--bin", binary, "--features", features]));
    let copy = workspace().join(format!("target/{binary}-{features}"));
    run(Command::new("strip").arg("-o").args([&copy, &workspace().join("target/release").join(binary)]));
    copy
}

/// Without heap trimming, which would make rmcp look twice as slow on large calls. A script runs in
/// a Python environment that is made on first use.
pub fn program(path: &Path) -> Command {
    let mut command = Command::new(path);
    if path.extension().is_some_and(|extension| extension == "py") {
        let environment = workspace().join("target/python");
        if !environment.join("bin/fastmcp").exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(&environment));
            run(Command::new(environment.join("bin/pip")).args(["install", "--quiet"]).args(PYTHON_PACKAGES));
        }
        command = Command::new(environment.join("bin/python"));
        command.arg(path).env("FASTMCP_CHECK_FOR_UPDATES", "off");
    }
    command.env("MALLOC_TRIM_THRESHOLD_", "1073741824").env("MALLOC_TOP_PAD_", "67108864");
    command
}

pub fn fastmcp() -> PathBuf {
    workspace().join("peer-fastmcp.py")
}

/// Seal-Tools, and ten renamed copies of it: how many tools each has, its file, and the queries.
pub fn catalogues() -> Vec<(usize, PathBuf, PathBuf)> {
    let Some(data) = std::env::var_os("SKILLS_DATA").map(PathBuf::from) else {
        println!("\nA part is skipped, since it needs SKILLS_DATA.");
        return Vec::new();
    };
    let tools = std::fs::read_to_string(data.join("seal/tools.jsonl")).unwrap();
    let renamed = |copy: usize| {
        tools.lines().map(move |line| {
            let mut tool: serde_json::Value = serde_json::from_str(line).unwrap();
            if copy > 0 {
                tool["name"] = format!("{}_{copy}", tool["name"].as_str().unwrap()).into();
            }
            format!("{tool}\n")
        })
    };
    let catalogue = |copies: usize| {
        let file = workspace().join(format!("target/tools-{copies}.jsonl"));
        std::fs::write(&file, (0..copies).flat_map(renamed).collect::<String>()).unwrap();
        (copies * tools.lines().count(), file, data.join("seal/queries.jsonl"))
    };
    [1, 10].map(catalogue).into()
}
