//! Whole MCP servers, as processes, from a client that does as little as it can.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use crate::median;
use crate::programs::{build_binary, fastmcp, program};

const ROUNDS: usize = 5;
const CONNECTIONS: usize = 16;
const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
pub const STATELESS: &str = r#","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;

fn servers(features: &str) -> [PathBuf; 2] {
    ["ours", "peer-rmcp"].map(|package| build_binary(package, &format!("{package}-serve"), features))
}

pub fn call(id: usize, tool: &str, arguments: &str, meta: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}{meta}}}}}"#
    )
}

fn assert_success(answer: &str) {
    assert!(answer.contains("structuredContent") && answer.contains(r#""isError":false"#), "{answer}");
}

pub struct Server(Child);

impl Server {
    pub fn spawn(path: &Path, arguments: &[&str]) -> Self {
        Self::of(program(path).args(arguments))
    }

    pub fn of(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn first_line(&mut self) -> String {
        BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }

    /// Where it says that it listens. What it says later is passed on.
    pub fn address(&mut self) -> String {
        let mut lines = BufReader::new(self.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let announced = lines.find(|line| line.contains("http://")).unwrap();
        std::thread::spawn(move || {
            lines.filter(|line| line.contains("ERROR")).for_each(|line| eprintln!("{line}"))
        });
        announced.split('/').nth(2).unwrap().into()
    }

    fn initialized(&mut self) -> Pipes {
        let mut pipes = Pipes(
            self.0.stdin.take().unwrap(),
            BufReader::with_capacity(1 << 16, self.0.stdout.take().unwrap()),
        );
        pipes.ask(INITIALIZE);
        writeln!(pipes.0, "{INITIALIZED}").unwrap();
        pipes
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

struct Pipes(ChildStdin, BufReader<ChildStdout>);

impl Pipes {
    fn ask(&mut self, message: &str) -> String {
        self.0.write_all(format!("{message}\n").as_bytes()).unwrap();
        (&mut self.1).lines().next().unwrap().unwrap()
    }
}

/// Each of these gives seconds for `count` calls.
type Way = fn(&Path, &str, &str, usize) -> f64;

fn pipelined(path: &Path, tool: &str, arguments: &str, count: usize) -> f64 {
    let mut server = Server::spawn(path, &["serve"]);
    let Pipes(mut input, output) = server.initialized();
    let all: String = (1..=count).map(|id| call(id, tool, arguments, "") + "\n").collect();
    let start = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(|| input.write_all(all.as_bytes()).unwrap());
        assert_eq!(output.lines().take(count).map(|line| assert_success(&line.unwrap())).count(), count);
    });
    start.elapsed().as_secs_f64()
}

fn one_by_one(path: &Path, tool: &str, arguments: &str, count: usize) -> f64 {
    let mut server = Server::spawn(path, &["serve"]);
    let (mut pipes, start) = (server.initialized(), Instant::now());
    (1..=count).for_each(|id| assert_success(&pipes.ask(&call(id, tool, arguments, ""))));
    start.elapsed().as_secs_f64()
}

pub fn connect(address: &str) -> BufReader<TcpStream> {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_nodelay(true).unwrap();
    BufReader::new(stream)
}

pub fn stateless_headers(tool: &str) -> String {
    format!("MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: {tool}\r\n")
}

/// Gives the head, in lower case, and the body.
pub fn post(stream: &mut BufReader<TcpStream>, headers: &str, body: &str) -> (String, String) {
    post_to(stream, "/mcp", headers, body)
}

pub fn post_to(stream: &mut BufReader<TcpStream>, path: &str, headers: &str, body: &str) -> (String, String) {
    let request = format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.get_mut().write_all(request.as_bytes()).unwrap();
    let mut until = |end: &str| {
        let mut text = String::new();
        while !text.ends_with(end) {
            assert!(stream.read_line(&mut text).unwrap() > 0, "{text}");
        }
        text
    };
    let head = until("\r\n\r\n").to_lowercase();
    let body = match header(&head, "content-length") {
        Some(length) => std::io::read_to_string(stream.take(length.parse().unwrap())).unwrap(),
        None => until("\n0\r\n\r\n"),
    };
    (head, body)
}

fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

fn over_http<const HAS_SESSIONS: bool>(path: &Path, tool: &str, arguments: &str, count: usize) -> f64 {
    let mut server = Server::spawn(path, &["serve", "--http", "0"]);
    let address = &server.address();
    let open = |_| {
        let mut stream = connect(address);
        if !HAS_SESSIONS {
            return (stream, stateless_headers(tool), STATELESS);
        }
        let head = post(&mut stream, "", INITIALIZE).0;
        let headers = format!(
            "MCP-Protocol-Version: 2025-11-25\r\nMcp-Session-Id: {}\r\n",
            header(&head, "mcp-session-id").unwrap()
        );
        post(&mut stream, &headers, INITIALIZED);
        (stream, headers, "")
    };
    let (connections, start) = ((0..CONNECTIONS).map(open).collect::<Vec<_>>(), Instant::now());
    std::thread::scope(|scope| {
        for (mut stream, headers, meta) in connections {
            let calls = (1..=count / CONNECTIONS).map(move |id| call(id, tool, arguments, meta));
            scope.spawn(move || calls.for_each(|call| assert_success(&post(&mut stream, &headers, &call).1)));
        }
    });
    start.elapsed().as_secs_f64()
}

/// The medians of interleaved rounds, for us and for rmcp.
fn side_by_side<const N: usize>(
    servers: &[PathBuf; 2],
    measure: impl Fn(&Path) -> [f64; N],
) -> [[f64; 2]; N] {
    let rounds: Vec<_> = (0..ROUNDS).map(|_| servers.each_ref().map(|path| measure(path))).collect();
    std::array::from_fn(|figure| {
        [0, 1].map(|server| median(rounds.iter().map(|round| round[server][figure]).collect()))
    })
}

pub fn throughput() {
    let servers = servers("serve");
    let ways: [(&str, Way, usize); 4] = [
        ("stdio, pipelined", pipelined, 32_000),
        ("stdio, one by one", one_by_one, 8_000),
        ("HTTP, 2026-07-28", over_http::<false>, 8_000),
        ("HTTP, with sessions", over_http::<true>, 8_000),
    ];
    println!(
        "\n| Calls a second | Call | skills | rmcp | FastMCP | Faster than rmcp |\n|---|---|---|---|---|---|"
    );
    for (title, way, count) in ways {
        for (workload, tool, arguments) in workloads::calls() {
            let count = match workload {
                "small" | "typical" => count,
                "large" | "large result" => 320,
                _ => 32,
            };
            let python = title
                .starts_with("stdio")
                .then(|| count.min(1000) as f64 / way(&fastmcp(), tool, &arguments, count.min(1000)));
            let python = python.map_or_else(String::new, |rate| format!("{rate:.0}"));
            let [[ours, rmcp]] =
                side_by_side(&servers, |path| [count as f64 / way(path, tool, &arguments, count)]);
            println!("| {title} | {workload} | {ours:.0} | {rmcp:.0} | {python} | {:.1}× |", ours / rmcp);
        }
    }
}

fn peak_megabytes(server: &Server) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.0.id())).unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1e3
}

/// From starting a process with 1,000 tools.
pub fn start() {
    let figures = side_by_side(&servers("thousand"), |path| {
        let start = Instant::now();
        let millis = || start.elapsed().as_secs_f64() * 1e3;
        let mut server = Server::spawn(path, &["serve"]);
        let (mut pipes, reply) = (server.initialized(), millis());
        assert_success(&pipes.ask(&call(1, "search", workloads::TYPICAL, "")));
        let called = millis();
        let mut list = || {
            let (mut params, mut tools, start) = ("{}".to_owned(), 0, Instant::now());
            loop {
                let page = pipes
                    .ask(&format!(r#"{{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{params}}}"#));
                tools += page.matches(r#""inputSchema""#).count();
                let Some((_, rest)) = page.split_once(r#""nextCursor":""#) else { break };
                params = format!(r#"{{"cursor":"{}"}}"#, rest.split('"').next().unwrap());
            }
            assert!(tools >= 1000);
            start.elapsed().as_secs_f64() * 1e3
        };
        [reply, called, called + list(), list(), peak_megabytes(&server)]
    });
    println!("\n| 1,000 tools | skills | rmcp | Better |\n|---|---|---|---|");
    let titles = [
        "First reply, ms",
        "First call answered, ms",
        "Whole list received, ms",
        "The list again, ms",
        "Peak memory, MB",
    ];
    for (title, [ours, rmcp]) in titles.into_iter().zip(figures) {
        println!("| {title} | {ours:.1} | {rmcp:.1} | {:.1}× |", rmcp / ours);
    }
}
