//! `serve --config`, as a process with a file and a database of its own.

mod agents;
mod commands;
mod crashes;
mod databases;
mod endpoints;
mod files;
mod servers;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use futures_util::TryStreamExt;
use serde_json::{Value, json};
use skills_runtime::Record;
use skills_store::Records;
use sqlx::Connection;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::http::{answer, new};
use crate::support::{call, in_time, parse, program, request, text};

const TOKEN: &str = "the-token-of-ada";
const KEY: &str = "s3cret/key+0123456789";
const ADA: &str = r#"
[agents.ada]
token_env = "ADA_TOKEN"
scopes = ["ledger", "files"]
context = { tenant = "acme" }
"#;

/// A folder with a file, and the database that the file names.
struct Site {
    folder: tempfile::TempDir,
    postgres: Option<String>,
}

impl Site {
    fn new(text: &str) -> Self {
        let site = Self { folder: tempfile::tempdir().unwrap(), postgres: None };
        site.write(text);
        site
    }

    /// In a new database of the server that `SKILLS_POSTGRES` names.
    async fn on_postgres(text: &str) -> Self {
        let server = std::env::var("SKILLS_POSTGRES").expect("SKILLS_POSTGRES is a URL without a database");
        let name = format!("test_{:x}", fastrand::u64(..));
        let mut admin = sqlx::PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut admin)
            .await
            .unwrap();
        let site = Self { folder: tempfile::tempdir().unwrap(), postgres: Some(format!("{server}/{name}")) };
        site.write(text);
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `[store]` goes last, so that the text keeps its lines.
    fn write(&self, text: &str) {
        let url = if self.postgres.is_some() { "url_env = 'DATABASE_URL'" } else { "" };
        std::fs::write(self.path("next"), format!("{text}\n[store]\nlease = '1s'\n{url}\n")).unwrap();
        std::fs::rename(self.path("next"), self.path("skills.toml")).unwrap();
    }

    fn program(&self, arguments: &[&str]) -> Command {
        let mut command = program(&["--config", self.path("skills.toml").to_str().unwrap()]);
        command
            .args(arguments)
            .env("ADA_TOKEN", TOKEN)
            .env("BOB_TOKEN", "the-token-of-bob")
            .env("API_KEY", KEY);
        command.env("LEDGER", self.path("ledger")).env("NO_PROXY", "127.0.0.1");
        command.envs(self.postgres.iter().map(|url| ("DATABASE_URL", url)));
        command
    }

    async fn start(&self) -> Running {
        self.start_on("0").await
    }

    async fn start_on(&self, port: &str) -> Running {
        let mut child = self.program(&["serve", "--http", port]).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut log = String::new();
        let url = loop {
            let line = in_time(lines.next_line()).await.unwrap().unwrap_or_else(|| panic!("{log}"));
            log.extend([&line, "\n"]);
            if let Some((_, url)) = line.split_once("serving MCP at ") {
                break url.to_owned();
            }
        };
        let log = Arc::new(Mutex::new(log));
        let kept = Arc::clone(&log);
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                kept.lock().unwrap().extend([&line, "\n"]);
            }
        });
        Running { child, url, log }
    }

    /// Writes the file, and waits until the hub has applied or refused it.
    async fn change(&self, hub: &Running, text: &str) {
        let verdicts = || hub.log().matches(" applied").count();
        let before = verdicts();
        self.write(text);
        until(async || verdicts() > before).await;
    }

    fn location(&self) -> PathBuf {
        self.postgres.as_ref().map_or_else(|| self.path("skills.db"), Into::into)
    }

    async fn connection(&self) -> sqlx::AnyConnection {
        sqlx::any::install_default_drivers();
        let url = self.postgres.clone().unwrap_or_else(|| format!("sqlite:{}", self.location().display()));
        sqlx::AnyConnection::connect(&url).await.unwrap()
    }

    async fn records(&self) -> Vec<Record> {
        let chunks: Vec<_> = Records::open(self.location())
            .await
            .unwrap()
            .since(SystemTime::UNIX_EPOCH)
            .try_collect()
            .await
            .unwrap();
        chunks
            .iter()
            .flat_map(|chunk| chunk.lines())
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn ledger(&self) -> Vec<String> {
        std::fs::read_to_string(self.path("ledger")).unwrap_or_default().lines().map(Into::into).collect()
    }
}

struct Running {
    child: Child,
    url: String,
    log: Arc<Mutex<String>>,
}

impl Running {
    fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    fn port(&self) -> String {
        self.url.rsplit([':', '/']).nth(1).unwrap().into()
    }

    async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    async fn ask(&self, token: &str, message: Value) -> Value {
        answer(new(&self.url, token, message)).await
    }

    /// What the model is told, or a protocol error's message.
    async fn call(&self, name: &str, arguments: Value) -> Result<String, String> {
        let answer = self.ask(TOKEN, call(1, name, arguments)).await;
        match answer["error"]["message"].as_str() {
            Some(message) => Err(message.into()),
            None if answer["result"]["isError"] == true => Err(text(&answer).into()),
            None => Ok(text(&answer).into()),
        }
    }

    async fn start_task(&self, name: &str, arguments: Value) -> String {
        task_id(&self.call(name, arguments).await.unwrap()).into()
    }

    async fn ended(&self, id: &str) -> Value {
        parse(&self.call("query_task_result", json!({ "task_id": id, "wait_seconds": 30 })).await.unwrap())
    }

    async fn tools(&self, token: &str) -> Vec<Value> {
        self.ask(token, request(1, "tools/list", json!({}))).await["result"]["tools"]
            .as_array()
            .unwrap()
            .clone()
    }

    async fn tool(&self, name: &str) -> Option<Value> {
        self.tools(TOKEN).await.into_iter().find(|tool| tool["name"] == name)
    }
}

fn task_id(said: &str) -> &str {
    said.split('"').nth(3).unwrap_or_else(|| panic!("{said}"))
}

async fn until(mut holds: impl AsyncFnMut() -> bool) {
    in_time(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

#[track_caller]
fn assert_refused(answer: Result<String, String>, words: &str) {
    assert!(answer.as_ref().is_err_and(|text| text.contains(words)), "{answer:?}");
}

/// A skill that prints a fixed word.
fn saying(name: &str, version: &str, word: &str) -> String {
    format!(
        "[[skills]]\nname = '{name}'\nversion = '{version}'\ndescription = 'Say {word}.'\nread_only = true\n\
         command.run = ['printf', '{word}']\n"
    )
}
