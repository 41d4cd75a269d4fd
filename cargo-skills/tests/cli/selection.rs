//! `select` and `eval`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::Folder;

fn folder(name: &str) -> Folder {
    let skill = |name: &str, description: &str, utterance: &str, arguments: Value| {
        let parameters =
            json!({ "type": "object", "properties": { "n": { "type": "integer", "default": 1 } } });
        let examples = [json!({ "utterance": utterance, "arguments": arguments })];
        json!({ "name": name, "version": "1.0.0", "description": description, "parameters": parameters, "examples": examples })
    };
    let mut skills = [
        skill("pay", "Pay a bill.", "Pay bill 7", json!({ "n": 7 })),
        skill("refund", "Send money back.", "Undo that bill", json!({ "n": 1 })),
        skill("track", "按订单号查询物流进度", "查物流", json!({})),
    ];
    skills[0]["counter_examples"] = json!(["Should I pay?"]);
    let folder = Folder::new(name);
    folder.write("s.json", json!({ "format_version": 1, "skills": skills }).to_string());
    folder
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn select_gives_one_array_for_each_query_however_the_file_was_saved() {
    let folder = folder("select");
    assert_eq!(
        folder.skills("select money --from s.json --json").with(0).out,
        "[\"refund\",\"pay\",\"track\"]\n"
    );
    assert!(folder.skills("select 物流 --from s.json --top 2").with(0).out.ends_with("  track\n"));
    folder
        .write("q", "\u{FEFF}{\"Query\": \"money\", \"expected\": [\"refund\"]}\r\n\r\n  {\"query\":\"物流\"}\r\n{\"query\":\"zebra\"}");
    assert_eq!(
        folder.skills("select --from s.json --queries q --top 8 --json").with(0).out,
        "[\"refund\"]\n[\"track\"]\n[]\n"
    );
    assert_eq!(
        folder
            .write("q", "money\n\"物流\"")
            .skills("select --from s.json --queries q --top 8 --json")
            .with(0)
            .out,
        "[\"refund\"]\n[\"track\"]\n"
    );
    for (content, words) in [
        (&b"{\"query\":\"a\"}\n\n{\"query\":"[..], "q:3: this line is not"),
        (b"{\"text\":\"a\"}", "no `query`"),
        (b"[\n\"a\"\n]", "not a JSON array"),
        (b"\xff\xfea\0", "UTF-8"),
        (b"\n", "no queries"),
        (b"# mine\n{\"query\":\"a\"}", "q:1: this line is no JSON object"),
    ] {
        let ran = folder.write("q", content).skills("select --from s.json --queries q").with(2);
        assert!(ran.err.contains(words) && ran.out.is_empty(), "{}", ran.err);
    }
}

#[test]
fn eval_leaves_each_example_out_and_has_a_threshold() {
    let folder = folder("eval");
    let report = parse(&folder.skills("eval --from s.json --top 1 --json --threshold 50%").with(0).out);
    // "Undo that bill" would find its skill only through itself, and the counter-example says "pay".
    assert_eq!(
        [&report["queries"], &report["score"], &report["counter_examples_respected"]],
        [&json!(4), &json!(50.0), &json!(0.0)]
    );
    assert_eq!(report["confused"], json!([{ "expected": "refund", "picked": "pay", "count": 1 }]));

    folder.write("q", r#"{"query": "money and 物流", "expected": ["refund", "pay"]}"#);
    assert!(
        folder
            .skills("eval --from s.json --queries q --threshold 0.51")
            .with(1)
            .out
            .contains("did not select pay")
    );
    folder.write("q", r#"{"query": "a", "expected": ["gone"]}"#);
    assert!(
        folder.skills("eval --from s.json --queries q").with(2).err.contains("q:1: there is no skill `gone`")
    );
}

/// A model that pays bill "7" when it reads a 7, refunds with no arguments, and tracks with a wrong one.
fn serve_model() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(|stream| BufReader::new(stream.unwrap())) {
            let head: Vec<_> =
                stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
            let request = parse(&std::io::read_to_string(stream.by_ref().take(length)).unwrap());
            let said = request["messages"][0]["content"].as_str().unwrap();
            assert!(!request["tools"].to_string().contains(said), "the answer was in the tools");
            let call = |name: &str, arguments: &str| json!([{ "id": "c", "function": { "name": name, "arguments": arguments } }]);
            let calls = match said {
                "Pay bill 7" => call("pay", r#"{"n":"7"}"#),
                "Undo that bill" => call("refund", "{}"),
                "查物流" => call("track", r#"{"n":"many"}"#),
                _ => json!([]),
            };
            let body =
                json!({ "choices": [{ "finish_reason": "stop", "message": { "tool_calls": calls } }] })
                    .to_string();
            write!(
                stream.get_mut(),
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    url
}

#[test]
fn eval_judges_a_models_skill_and_repaired_arguments() {
    let report = parse(
        &folder("model")
            .skills(&format!("eval --from s.json --json --model m --model-url {}", serve_model()))
            .with(0)
            .out,
    );
    assert_eq!([&report["right_skill"], &report["right_arguments"], &report["score"]], [100.0, 75.0, 75.0]);
    assert_eq!(report["failures"], json!([{ "query": "查物流", "problem": "the arguments were wrong" }]));
}
