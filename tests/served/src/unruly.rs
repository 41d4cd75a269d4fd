//! Skills that try a server's patience.

use std::time::Duration;

use skills_runtime::serde_json::{Value, json};
use skills_runtime::{Caller, Error, skill, skill_type};

/// Print, and start a child that reads standard input and prints.
#[skill]
fn chatter() -> Result<String, Error> {
    print!("half a line");
    println!(r#"{{"jsonrpc":"2.0","id":1,"result":{{}}}}"#);
    let status = std::process::Command::new("sh").args(["-c", "cat; echo from the child"]).status()?;
    Ok(format!("{status}; read {:?}", std::io::read_to_string(std::io::stdin())?))
}

/// Take a while.
#[skill(read_only)]
async fn nap(millis: u64) -> &'static str {
    tokio::time::sleep(Duration::from_millis(millis)).await;
    "rested"
}

/// Catch a glimpse.
#[skill(read_only, ephemeral)]
async fn glimpse() -> &'static str {
    "fleeting"
}

/// Crash.
#[skill]
fn crash() {
    panic!("the password is hunter2");
}

/// Say who is calling.
#[skill(read_only)]
async fn whoami(caller: Caller) -> Value {
    let scopes: Vec<_> = caller.granted_scopes().collect();
    json!({ "agent": caller.agent(), "user": caller.user_id(), "scopes": scopes, "tenant": caller.context_value("tenant") })
}

#[skill_type]
struct Row {
    share: f64,
    phone: String,
}

#[skill_type]
struct Table {
    rows: Vec<Row>,
}

/// List rows in an object.
#[skill(read_only, redact("rows.phone", unless = "pii"))]
async fn table(count: u32) -> Table {
    Table {
        rows: (0..count).map(|row| Row { share: f64::from(row) / 7.0e-23, phone: "555".into() }).collect(),
    }
}

/// List numbers.
#[skill(read_only)]
async fn numbers(count: u32) -> Vec<u32> {
    (0..count).collect()
}

/// Delete a file.
#[skill(destructive, confirm, scopes("files"), example("Delete Ada's notes", path = "Ada's $HOME `notes`"))]
async fn delete(
    path: String,
    #[param(inject = "tenant")] _tenant: Option<String>,
    #[param(secret)] _key: Option<String>,
) -> String {
    format!("deleted {path}")
}

#[skill_type]
struct Typed {
    /// Its name is also one of the command's own options.
    user: Option<String>,
    count: Option<i64>,
    dry_run: Option<bool>,
    tags: Option<Vec<String>>,
    sizes: Option<Vec<u8>>,
    row: Option<Row>,
}

/// Answer with the arguments.
#[skill(read_only)]
async fn typed(#[param(flatten)] all: Typed) -> Typed {
    all
}
