//! The usage report over many records, and the inspector's answers with many skills.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use crate::mcp::{Server, connect, post_to};
use crate::programs::{build_binary, catalogues, output, program, run, workspace};
use crate::{medians, readable};

/// Typical calls to 200 skills over 28 days, five to a conversation. A tenth have a repair, and a twentieth fail.
fn write_log(path: &Path, count: usize) {
    let mut log = BufWriter::new(File::create(path).unwrap());
    let summary = json!(workloads::floor("search", workloads::TYPICAL)[..200]);
    for number in 0..count {
        let (random, second) =
            (number.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 20, number * 28 * 86_400 / count);
        let time = format!(
            "2027-02-{:02}T{:02}:{:02}:{:02}.{:06}Z",
            1 + second / 86_400,
            second / 3600 % 24,
            second / 60 % 60,
            second % 60,
            number % 1_000_000
        );
        let more = match random % 20 {
            0 => r#""faults":[["invalid","limit"]],"class":"arguments","reason":"invalid_arguments","#,
            1 | 2 => r#""repairs":[{"kind":"text_to_number","path":"limit"}],"#,
            _ => "",
        };
        let (user, skill, arguments, latency) =
            (number / 5 % 5000, random / 20 % 200, workloads::TYPICAL, random % 50_000);
        let who = format!(r#""agent":"support","user":"u-{user}","conversation":"c-{}""#, number / 5);
        let what = format!(
            r#""skill":"search_{skill}","version":"1.0.0","arguments":{arguments},{more}"ran":true,"summary":{summary}"#
        );
        writeln!(log, r#"{{"format_version":1,"id":"{random:032x}","kind":"call","time":"{time}",{who},{what},"latency_us":{latency}}}"#).unwrap();
    }
}

/// PostgreSQL is measured too if `DATABASE_URL` is set. Its records are counted with any that it has.
pub fn usage() {
    let (ours, folder) = (build_binary("ours", "ours-serve", "hub"), workspace().join("target/usage"));
    println!("\n| `usage` | Records | Time |\n|---|---|---|");
    for count in [100_000, 1_000_000] {
        drop(std::fs::remove_dir_all(&folder));
        std::fs::create_dir_all(&folder).unwrap();
        let log = folder.join("audit.jsonl");
        write_log(&log, count);
        let postgres = std::env::var_os("DATABASE_URL")
            .filter(|_| count == 1_000_000)
            .map(|url| ("PostgreSQL", url.into()));
        for (title, source) in
            [("JSON Lines", log.clone()), ("SQLite", folder.join("skills.db"))].into_iter().chain(postgres)
        {
            if source != log {
                run(program(&ours).env("COPY_LOG", &log).env("COPY_TO", &source));
            }
            let [calls, nanoseconds] = medians(5, || {
                let start = Instant::now();
                let report = output(program(&ours).args(["usage", "--json", "--from"]).arg(&source));
                let elapsed = start.elapsed().as_nanos() as f64;
                [serde_json::from_str::<Value>(&report).unwrap()["total"]["calls"].as_f64().unwrap(), elapsed]
            });
            println!("| {title} | {calls} | {} |", readable(nanoseconds));
        }
    }
}

pub fn page() {
    let ours = build_binary("ours", "ours-serve", "hub");
    let skill = r#""agent":"default","name":"getHighScore","version":"1.0.0""#;
    let requests = [
        ("catalogue", r#""agent":"default""#.to_owned()),
        ("skill", skill.into()),
        ("sent", format!(r#"{skill},"provider":"openai","strict":false"#)),
        ("select", r#""agent":"default","message":"What is the weather in Oslo?""#.into()),
        ("overlaps", String::new()),
    ];
    println!("\n| Skills | The page asks for | First | Again |\n|---|---|---|---|");
    for (count, tools, _) in catalogues() {
        let mut server = Server::of(program(&ours).arg("inspect").env("TOOLS", tools));
        let url = server.first_line();
        let [_, _, address, token, _] = url.split('/').collect::<Vec<_>>()[..] else { panic!("{url}") };
        let mut stream = connect(address);
        for (name, members) in &requests {
            let [first, again] = [(); 2].map(|()| {
                let start = Instant::now();
                let (head, body) =
                    post_to(&mut stream, &format!("/{token}/api/{name}"), "", &format!("{{{members}}}"));
                assert!(head.contains("200 ok"), "{body}");
                readable(start.elapsed().as_nanos() as f64)
            });
            println!("| {count} | {name} | {first} | {again} |");
        }
    }
}
