//! MCP on standard input and output.

use serde_json::{Value, json};

use crate::support::{Client, call, initialize, parse, program, request, stateless, text};

#[tokio::test]
async fn each_revision_is_spoken_and_hidden_skills_are_explained() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::new(program(&["serve"]));
        let opened = client.ask(initialize(version, json!({}))).await;
        assert_eq!(opened["result"]["protocolVersion"], version);
        assert_eq!(opened["result"]["serverInfo"], json!({ "name": "served", "version": "1.2.3" }));
        assert_eq!(text(&client.ask(call(1, "greet", json!({ "Name": "Ada" }))).await), "Hello, Ada!");
        let audio = client.ask(call(2, "test_audio_content", json!({}))).await;
        assert_eq!(audio["result"]["content"][0]["type"] == "audio", version != "2024-11-05");
        assert!(client.end().await.1.contains("`delete` is hidden: it needs the scope `files`"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn neither_prints_nor_children_reach_the_protocol() {
    let mut command = program(&["serve"]);
    command.env("NOISY", "1");
    let mut client = Client::new(command);
    for id in 1..4 {
        assert_eq!(
            text(&client.ask(stateless(call(id, "chatter", json!({})), json!({}))).await),
            r#"exit status: 0; read """#
        );
    }
    let (rest, stderr) = client.end().await;
    assert!(
        rest.is_empty()
            && ["setting up", "half a line", "from the child"].iter().all(|said| stderr.contains(said)),
        "{stderr}"
    );
}

#[tokio::test]
async fn the_end_of_input_lets_calls_finish_and_ends_a_question() {
    let mut client = Client::initialized(&["serve", "--scopes", "files"], json!({ "elicitation": {} })).await;
    assert_eq!(client.ask(call(1, "delete", json!({ "path": "a" }))).await["method"], "elicitation/create");
    // Longer than rmcp would wait, and with no end to its line.
    client.write(call(2, "nap", json!({ "millis": 5500 })).to_string()).await;
    let (rest, _) = client.end().await;
    assert!(text(&rest[0]).contains("declined") && text(&rest[1]) == "rested", "{rest:?}");
}

#[tokio::test]
async fn a_client_may_write_everything_before_it_reads() {
    let mut client = Client::initialized(&["serve"], json!({})).await;
    for id in 1..=3000 {
        client.send(call(id, if id % 2 == 0 { "nap" } else { "no_such" }, json!({ "millis": 20 }))).await;
    }
    let mut ids: Vec<_> = client.end().await.0.iter().map(|answer| answer["id"].as_u64().unwrap()).collect();
    ids.sort_unstable();
    assert!(ids.into_iter().eq(1..=3000));
}

#[tokio::test]
async fn answers_stay_whole_when_a_slow_client_lets_its_pipe_fill() {
    let mut client = Client::initialized(&["serve"], json!({})).await;
    // The ids come back, and are on both sides of what a pipe takes in one piece.
    let ids: Vec<_> = (0..200).map(|index| format!("{index:03}").repeat(index * 8 + 200)).collect();
    for id in &ids {
        client.send(json!({ "jsonrpc": "2.0", "id": id, "method": "ping" })).await;
        tokio::time::sleep(std::time::Duration::from_millis(2)).await;
    }
    let answers = client.end().await.0;
    let mut answered: Vec<_> = answers.iter().map(|answer| answer["id"].as_str().unwrap()).collect();
    answered.sort_unstable();
    assert_eq!(answered, ids);
}

#[tokio::test]
async fn malformed_frames_get_errors_and_the_server_goes_on() {
    let mut client = Client::new(program(&["serve"]));
    client
        .write("\r\n{\"jsonrpc\":\"2.0\",\"id\":9,\"result\":{}}\n{\"jsonrpc\":\"2.0\",\"method\":7}\n")
        .await;
    client.write(format!("\u{FEFF}{}\r\n", initialize("2025-11-25", json!({})))).await;
    assert_eq!(client.next().await["id"], 0);
    let huge = format!(
        r#"{{"method":"tools/call","params":{{"name":"{}"}},"jsonrpc":"2.0","id":5}}"#,
        "x".repeat(17 << 20)
    );
    for (line, code, id) in [
        (&b"{\"jsonrpc\":"[..], -32700, Value::Null),
        (b"\xff\xfe", -32700, Value::Null),
        (b"[1]", -32600, Value::Null),
        (b"42", -32600, Value::Null),
        (br#"{"jsonrpc":"1.0","id":3,"method":"ping"}"#, -32600, 3.into()),
        (br#"{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{}}"#, -32602, 4.into()),
        (huge.as_bytes(), -32600, 5.into()),
    ] {
        client.write([line, b"\n"].concat()).await;
        let answer = client.next().await;
        assert_eq!((&answer["error"]["code"], &answer["id"]), (&code.into(), &id), "{answer}");
    }
    for (arguments, words) in [
        ("null".into(), "name: missing"),
        (r#"{"name":"a","name":"b"}"#.into(), "given twice"),
        (format!(r#"{{"name":{}{}}}"#, "[".repeat(500), "]".repeat(500)), "64 levels"),
        (json!({ "name": "x".repeat(5 << 20) }).to_string(), "4 MiB"),
    ] {
        client
            .write(format!("{}\n", call(6, "greet", 0.into())).replace(":0", &format!(":{arguments}")))
            .await;
        assert!(text(&client.next().await).contains(words), "{words}");
    }
    let crashed = client.ask(call(7, "crash", json!({}))).await;
    assert!(crashed["result"]["isError"] == true && !crashed.to_string().contains("hunter2"));
}

#[tokio::test]
async fn damaged_messages_never_stop_the_server() {
    let (mut client, mut random) =
        (Client::initialized(&["serve"], json!({})).await, fastrand::Rng::with_seed(7));
    for id in 0..3000 {
        let message = call(id, "typed", json!({ "count": 1, "tags": ["a\\\""] }));
        let mut line =
            if random.bool() { stateless(message, json!({})) } else { message }.to_string().into_bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..line.len());
            line.splice(
                at..line.len().min(at + random.usize(..3)),
                [*random.choice(b"{}[]\",:\\0n \xff").unwrap()],
            );
        }
        client.write([line, b"\n".into()].concat()).await;
    }
    client.send(call(1 << 30, "greet", json!({ "name": "Ada" }))).await;
    assert!(
        client.end().await.0.iter().any(|answer| answer["id"] == 1 << 30 && text(answer) == "Hello, Ada!")
    );
}

#[tokio::test]
async fn the_budget_cuts_the_text_and_structured_content_stays_whole() {
    let mut client = Client::initialized(&["serve"], json!({})).await;
    let answer = client.ask(call(1, "table", json!({ "count": 2000 }))).await;
    assert!((20_000..=25_000).contains(&text(&answer).len()));
    let rows = answer["result"]["structuredContent"]["rows"].as_array().unwrap();
    assert!(
        rows.iter()
            .zip(0..)
            .all(|(row, at)| *row == json!({ "share": f64::from(at) / 7.0e-23, "phone": "[hidden]" }))
    );
    assert_eq!(rows.len(), 2000);

    let list = call(2, "numbers", json!({ "count": 9000 }));
    let old = client.ask(list.clone()).await;
    assert!(old.to_string().len() < 26_000 && text(&old).contains("read_more"));
    let new = Client::new(program(&["serve"])).ask(stateless(list, json!({}))).await;
    assert_eq!(new["result"]["structuredContent"][8999], 8999);
}

#[tokio::test]
async fn progress_only_rises_and_a_cancelled_call_is_recorded_and_not_answered() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut client =
        Client::initialized(&["serve", "--audit", log.path().to_str().unwrap()], json!({})).await;
    client.send(call(1, "nap", json!({ "millis": 50_000 }))).await;
    let mut reporting = call(2, "test_tool_with_progress", json!({}));
    reporting["params"]["_meta"] = json!({ "progressToken": "p" });
    client.send(reporting).await;
    for done in [0.0, 50.0, 100.0] {
        assert_eq!(
            client.next().await["params"],
            json!({ "progressToken": "p", "progress": done, "total": 100.0, "message": "working" })
        );
    }
    assert_eq!(client.next().await["id"], 2);
    client
        .send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }))
        .await;
    assert_eq!(client.end().await.0, [Value::Null; 0]);
    let record = parse(std::fs::read_to_string(log.path()).unwrap().lines().last().unwrap());
    assert_eq!([&record["call"], &record["reason"]], ["1", "cancelled"]);
}

#[tokio::test]
async fn both_eras_hear_of_a_changed_list() {
    let listen = stateless(
        request(1, "subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } })),
        json!({}),
    );
    let mut new = Client::new(program(&["serve"]));
    assert_eq!(new.ask(listen).await["method"], "notifications/subscriptions/acknowledged");
    let old = Client::initialized(&["serve"], json!({})).await;
    for (mut client, dress) in [(new, stateless as fn(Value, Value) -> Value), (old, |message, _| message)] {
        let list = dress(request(2, "tools/list", json!({})), json!({}));
        assert!(client.ask(list.clone()).await.to_string().contains("doomed"));
        let both = [
            client.ask(dress(call(3, "test_trigger_tool_change", json!({})), json!({}))).await,
            client.next().await,
        ];
        assert!(
            both.iter().any(|message| message["method"] == "notifications/tools/list_changed"),
            "{both:?}"
        );
        assert!(!client.ask(list).await.to_string().contains("doomed"));
        client.end().await;
    }
}

#[tokio::test]
async fn an_approval_is_for_the_call_that_was_shown() {
    let mut client = Client::new(program(&["serve", "--scopes", "files", "--context", "tenant=internal-7"]));
    let delete = |path: &str| {
        stateless(call(1, "delete", json!({ "path": path, "key": "hunter2" })), json!({ "elicitation": {} }))
    };
    let asked = client.ask(delete("notes")).await["result"].take();
    let question = asked["inputRequests"]["approval"]["params"]["message"].as_str().unwrap();
    assert!(
        question.contains("\"notes\"")
            && !asked.to_string().contains("hunter2")
            && !question.contains("internal-7"),
        "{asked}"
    );

    let answered = |path, action: &str, state: &Value| {
        let mut again = delete(path);
        again["params"]["inputResponses"] = json!({ "approval": { "action": action } });
        again["params"]["requestState"] = state.clone();
        again
    };
    let state = &asked["requestState"];
    assert_eq!(client.ask(answered("everything", "accept", state)).await["error"]["code"], -32602);
    assert_eq!(
        client.ask(answered("notes", "accept", &Value::Null)).await["result"]["resultType"],
        "input_required"
    );
    assert!(text(&client.ask(answered("notes", "cancel", state)).await).contains("declined"));
    assert_eq!(client.ask(answered("notes", "accept", state)).await["error"]["code"], -32602);
    let state = &client.ask(delete("notes")).await["result"]["requestState"].take();
    assert_eq!(text(&client.ask(answered("notes", "accept", state)).await), "deleted notes");
    assert_eq!(client.ask(answered("notes", "accept", state)).await["error"]["code"], -32602);
    assert!(
        text(&client.ask(stateless(delete("notes"), json!({}))).await).contains("nobody here can give it")
    );
}

#[tokio::test]
async fn a_background_skill_is_a_task_where_the_client_has_them() {
    let mut client = Client::new(program(&["serve"]));
    let with_tasks =
        |message| stateless(message, json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } }));
    let slow = call(1, "slow_compute", json!({ "label": "it" }));
    assert!(text(&client.ask(stateless(slow.clone(), json!({}))).await).contains("query_task_result"));
    let id = client.ask(with_tasks(slow)).await["result"]["taskId"].take();
    client.ask(with_tasks(call(2, "query_task_result", json!({ "task_id": id, "wait_seconds": 30 })))).await;
    let task =
        client.ask(with_tasks(request(3, "tasks/get", json!({ "taskId": id })))).await["result"].take();
    assert_eq!((task["status"].as_str(), text(&task)), (Some("completed"), "computed it"));
}
