//! A crate of 200 tools, built from nothing once its dependencies are.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::median;
use crate::programs::{output, run, workspace};

const TOOLS: usize = 200;

/// In the templates, `№` stands for a tool's number and `@` for that of its types.
const TYPES: &str = r#"
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub enum Status@ { Pending, Shipped, Delivered }
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Found@ { pub since: String, pub status: Status@, pub customer: Option<String>, pub limit: u32, pub with_items: bool }
"#;

struct System {
    name: &'static str,
    dependency: &'static str,
    /// What stands beside each tool.
    item: &'static str,
    /// Around the tools.
    frame: (&'static str, &'static str),
    tool: &'static str,
    /// Around and for each tool, where the author must list them.
    list: (&'static str, &'static str, &'static str),
}

const SYSTEMS: [System; 3] = [
    System {
        name: "skills",
        dependency: r#"skills-runtime = { path = "../../../../skills-runtime" }"#,
        item: "",
        frame: ("", ""),
        tool: r#"
/// Search orders, variant №.
#[skills_runtime::skill(when = "the user asks for orders", read_only)]
pub async fn search№(
    /// The first day.
    #[param(pattern = r"^\d{4}-\d{2}-\d{2}$")] since: String,
    /// The orders' status.
    status: Status@,
    /// The customer's name.
    customer: Option<String>,
    /// How many at most.
    #[param(min = 1, max = 100, default = 20)] limit: u32,
    /// Whether to list the items.
    with_items: bool,
) -> Result<Found@, skills_runtime::Error> { Ok(Found@ { since, status, customer, limit, with_items }) }
"#,
        list: ("", "", ""),
    },
    System {
        name: "rmcp",
        dependency: r#"rmcp = "=3.17.1""#,
        item: r#"
#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Search№ {
    /// The first day.
    #[schemars(pattern(r"^\d{4}-\d{2}-\d{2}$"))] since: String,
    /// The orders' status.
    status: Status@,
    /// The customer's name.
    customer: Option<String>,
    /// How many at most.
    #[schemars(range(min = 1, max = 100))] limit: Option<u32>,
    /// Whether to list the items.
    with_items: bool,
}
"#,
        frame: (
            "use rmcp::handler::server::wrapper::{Json, Parameters};\npub struct Server;\n#[rmcp::tool_router(vis = \"pub\")]\nimpl Server {",
            "}",
        ),
        tool: r#"
#[rmcp::tool(description = "Search orders, variant №.")]
async fn search№(&self, Parameters(Search№ { since, status, customer, limit, with_items }): Parameters<Search№>) -> Result<Json<Found@>, rmcp::ErrorData> {
    Ok(Json(Found@ { since, status, customer, limit: limit.unwrap_or(20), with_items }))
}
"#,
        list: ("", "", ""),
    },
    System {
        name: "rig",
        dependency: r#"rig = { version = "=0.44.0", default-features = false, features = ["agent", "derive"] }"#,
        item: "",
        frame: ("", ""),
        tool: r#"
#[rig::rig_tool(description = "Search orders, variant №.")]
pub async fn search№(since: String, status: Status@, customer: Option<String>, limit: Option<u32>, with_items: bool) -> Result<Found@, rig::tool::ToolExecutionError> {
    Ok(Found@ { since, status, customer, limit: limit.unwrap_or(20), with_items })
}
"#,
        list: (
            "pub fn tools() -> rig::tool::ToolSet { let mut tools = rig::tool::ToolSet::default();",
            "tools.add_tool(Search№);",
            "tools }",
        ),
    },
];

fn source(system: &System, shares_types: bool) -> String {
    let fill = |template: &str, count: usize| -> String {
        let one = |number: usize| {
            template
                .replace('№', &number.to_string())
                .replace('@', &if shares_types { 0 } else { number }.to_string())
        };
        (0..count).map(one).collect()
    };
    let types = fill(TYPES, if shares_types { 1 } else { TOOLS });
    let (items, tools, list) =
        (fill(system.item, TOOLS), fill(system.tool, TOOLS), fill(system.list.1, TOOLS));
    [&types, &items, system.frame.0, &tools, system.frame.1, system.list.0, &list, system.list.2].concat()
}

/// Seconds of wall time.
fn rebuild(package: &Path, source: &str, subcommand: &str) -> f64 {
    fs::write(package.join("lib.rs"), source).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(package)
        .args([subcommand, "--quiet", "--target-dir", "../target"])
        .env("CARGO_INCREMENTAL", "0");
    let start = Instant::now();
    run(&mut cargo);
    start.elapsed().as_secs_f64()
}

pub fn compare(subcommand: &str) {
    let packages = SYSTEMS.each_ref().map(|system| {
        let package = workspace().join("target/compile").join(system.name);
        fs::create_dir_all(&package).unwrap();
        let head = format!(
            "[workspace]\n[package]\nname = \"with-{}\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"",
            system.name
        );
        let shared = "schemars = \"1\"\nserde = { version = \"1\", features = [\"derive\"] }";
        fs::write(
            package.join("Cargo.toml"),
            format!("{head}\n[dependencies]\n{shared}\n{}\n", system.dependency),
        )
        .unwrap();
        fs::copy(workspace().join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
        package
    });
    println!(
        "\n| {TOOLS} tools | skills | rmcp | rig | Faster than the quicker peer |\n|---|---|---|---|---|"
    );
    // A check is short, and so more at the mercy of the machine.
    let rounds = if subcommand == "check" { 5 } else { 3 };
    for package in &packages {
        rebuild(package, "", subcommand);
    }
    for (types, shares_types, borrows) in [
        ("shared types", true, false),
        ("shared types, ours with a `&str`", true, true),
        ("types of their own", false, false),
    ] {
        let mut sources = SYSTEMS.each_ref().map(|system| source(system, shares_types));
        if borrows {
            sources[0] = sources[0]
                .replace("] since: String", "] since: &str")
                .replace("{ since,", "{ since: since.into(),");
        }
        let mut samples = [const { Vec::new() }; 3];
        for index in (0..3).cycle().take(3 * rounds) {
            samples[index].push(rebuild(&packages[index], &sources[index], subcommand));
        }
        let [ours, rmcp, rig] = samples.map(median);
        println!(
            "| `cargo {subcommand}`, {types} | {ours:.2} s | {rmcp:.2} s | {rig:.2} s | {:.1}× |",
            rmcp.min(rig) / ours
        );
    }
    if subcommand == "check" {
        let [ours, rmcp, rig] = packages.each_ref().map(|package| crates(package, &[]) - 1);
        println!("| Crates in a program | {ours} | {rmcp} | {rig} | |");
        println!("| Crates to declare only | {} | | | |", crates(&packages[0], &["-p", "skills-core"]));
    }
}

fn crates(package: &Path, selection: &[&str]) -> usize {
    let tree = ["tree", "--edges", "normal,build", "--prefix", "none"];
    let listed = output(Command::new(env!("CARGO")).current_dir(package).args(tree).args(selection));
    listed.lines().map(|line| line.trim_end_matches(" (*)")).collect::<std::collections::HashSet<_>>().len()
}
