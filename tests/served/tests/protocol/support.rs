use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

pub const NEWEST: &str = "2026-07-28";

pub fn program(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_served"));
    command.args(arguments).env_remove("SKILLS_TOKEN").env_remove("CLICOLOR_FORCE").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Only so that a fault fails the test and does not hang it.
pub async fn in_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_mins(1), future).await.unwrap()
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

pub fn request(id: u32, method: &str, params: Value) -> Value {
    let mut request = json!({ "jsonrpc": "2.0", "id": id, "method": method });
    request["params"] = params;
    request
}

pub fn call(id: u32, name: &str, arguments: Value) -> Value {
    let mut call = request(id, "tools/call", json!({ "name": name }));
    call["params"]["arguments"] = arguments;
    call
}

/// The request as a client of the newest revision sends it.
pub fn stateless(mut request: Value, capabilities: Value) -> Value {
    request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEWEST.into();
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
    request
}

pub fn initialize(version: &str, capabilities: Value) -> Value {
    let mut request = request(
        0,
        "initialize",
        json!({ "protocolVersion": version, "clientInfo": { "name": "test", "version": "1" } }),
    );
    request["params"]["capabilities"] = capabilities;
    request
}

#[track_caller]
pub fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}"))
}

/// A client on the program's standard streams.
pub struct Client {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    pub fn new(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub async fn initialized(arguments: &[&str], capabilities: Value) -> Self {
        let mut client = Self::new(program(arguments));
        client.ask(initialize("2025-11-25", capabilities)).await;
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
        client
    }

    pub async fn write(&mut self, bytes: impl AsRef<[u8]>) {
        in_time(self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref())).await.unwrap();
    }

    pub async fn send(&mut self, message: Value) {
        self.write(format!("{message}\n")).await;
    }

    pub async fn next(&mut self) -> Value {
        parse(&in_time(self.lines.next_line()).await.unwrap().expect("the server ended"))
    }

    pub async fn ask(&mut self, message: Value) -> Value {
        self.send(message).await;
        self.next().await
    }

    /// [`Client::ask`], passing over notifications.
    pub async fn answer(&mut self, message: Value) -> Value {
        let mut next = self.ask(message).await;
        while next["id"].is_null() {
            next = self.next().await;
        }
        next
    }

    /// Ends the input. Gives the messages that still came, and standard error.
    pub async fn end(mut self) -> (Vec<Value>, String) {
        drop(self.child.stdin.take());
        let mut rest = Vec::new();
        while let Some(line) = in_time(self.lines.next_line()).await.unwrap() {
            rest.push(parse(&line));
        }
        let output = in_time(self.child.wait_with_output()).await.unwrap();
        assert!(output.status.success(), "{output:?}");
        (rest, String::from_utf8(output.stderr).unwrap())
    }
}
