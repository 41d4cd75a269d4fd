//! MCP over HTTP, on loopback.

use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use skills_mcp::{Access, Http, Server, bearer_token};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{
    CallContext, Caller, Cancellation, Dispatcher, DynamicSkill, Error, Reason, Record, Registry, Stage,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc::unbounded_channel;

use crate::support::{NEWEST, call, in_time, initialize, parse, request, stateless, text};

async fn server() -> Server {
    Server::new(served::builder().unwrap().start().await.unwrap())
}

fn tokens() -> Access {
    Access::tokens([
        ("ada", Caller::new("a").user("ada").scopes(["files"])),
        ("bob", Caller::new("a").user("bob")),
    ])
}

async fn start(http: Http) -> String {
    let listener = http.bind("127.0.0.1:0").await.unwrap();
    let url = listener.url();
    tokio::spawn(listener.serve(std::future::pending()));
    url
}

pub fn client() -> reqwest::Client {
    // Shared, since each loads the system's certificates. A connection must not outlive its test's runtime.
    static CLIENT: LazyLock<reqwest::Client> =
        LazyLock::new(|| reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap());
    CLIENT.clone()
}

pub fn old(url: &str, token: &str, body: impl ToString) -> RequestBuilder {
    let post = client().post(url).bearer_auth(token).body(body.to_string());
    post.header("accept", "application/json, text/event-stream").header("content-type", "application/json")
}

pub fn new(url: &str, token: &str, message: Value) -> RequestBuilder {
    let [method, name] = [&message["method"], &message["params"]["name"]]
        .map(|value| value.as_str().unwrap_or("none").to_owned());
    let post = old(url, token, stateless(message, json!({}))).header("mcp-protocol-version", NEWEST);
    post.header("mcp-method", method).header("mcp-name", name)
}

pub async fn status(request: RequestBuilder) -> StatusCode {
    in_time(request.send()).await.unwrap().status()
}

/// The last message, whether it came as JSON or as an event.
pub async fn answer(request: RequestBuilder) -> Value {
    let body = in_time(async { request.send().await?.text().await }).await.unwrap();
    parse(body.lines().rev().find_map(|line| line.strip_prefix("data: ")).unwrap_or(&body))
}

#[tokio::test]
async fn the_token_alone_says_who_calls_and_what_is_listed() {
    let url = start(server().await.page_size(NonZero::new(7).unwrap()).http(tokens())).await;
    let mut posing = call(1, "whoami", json!({}));
    posing["params"]["_meta"] = json!({ "user": "ada", "scopes": ["files"], "io.modelcontextprotocol/clientInfo": { "name": "root", "version": "1" } });
    let seen = answer(new(&url, "bob", posing)).await;
    assert_eq!(
        seen["result"]["structuredContent"],
        json!({ "agent": "a", "user": "bob", "scopes": [], "tenant": null })
    );

    let mut lists = Vec::new();
    for token in ["ada", "bob"] {
        let (mut names, mut params) = (Vec::new(), json!({}));
        loop {
            let page = answer(new(&url, token, request(1, "tools/list", params))).await["result"].take();
            assert!(page["tools"].as_array().unwrap().len() <= 7 && page["cacheScope"] == "private");
            names.extend(page["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()));
            let Some(cursor) = page.get("nextCursor") else { break };
            params = json!({ "cursor": cursor });
            let foreign = answer(new(
                &url,
                if token == "ada" { "bob" } else { "ada" },
                request(1, "tools/list", params.clone()),
            ))
            .await;
            assert_eq!(foreign["error"]["code"], -32602);
        }
        lists.push(names);
    }
    assert!(lists[0].contains(&"delete".into()) && lists[1].last().unwrap() == "read_more");
    lists[0].retain(|name| name != "delete");
    assert_eq!(lists[0], lists[1]);

    let url = start(server().await.http(tokens())).await;
    let sent =
        new(&url, "ada", request(1, "tools/list", json!({}))).send().await.unwrap().text().await.unwrap();
    assert!(
        sent.find("\"seconds\":").unwrap() < sent.find("\"label\":").unwrap(),
        "parameters keep their order"
    );
}

#[tokio::test]
async fn a_bad_token_is_sent_to_the_metadata() {
    let http = server()
        .await
        .http(tokens())
        .public_url("https://tools.example.com/v1/mcp")
        .authorization_server("https://id.example.com");
    let url = start(http).await;
    let metadata =
        r#"resource_metadata="https://tools.example.com/.well-known/oauth-protected-resource/v1/mcp""#;
    for (request, error) in [
        (client().post(&url), ""),
        (old(&url, "eve", "{}"), r#"error="invalid_token", "#),
        (client().get(&url).basic_auth("ada", Some("")), r#"error="invalid_token", "#),
    ] {
        let refused = request.send().await.unwrap();
        assert_eq!(
            (refused.status().as_u16(), refused.headers()["www-authenticate"].to_str().unwrap()),
            (401, &*format!("Bearer {error}{metadata}"))
        );
    }
    let found = answer(client().get(url.replace("/v1/", "/.well-known/oauth-protected-resource/v1/"))).await;
    assert_eq!(
        [&found["resource"], &found["authorization_servers"][0]],
        ["https://tools.example.com/v1/mcp", "https://id.example.com"]
    );
    assert_eq!(
        status(new(&url, "bob", call(1, "whoami", json!({}))).header("host", "tools.example.com")).await,
        200
    );
    assert!(server().await.http(tokens()).public_url("tools.example.com").service().is_err());
}

#[tokio::test]
async fn foreign_hosts_origins_and_open_addresses_are_refused() {
    let open = async || server().await.http(Access::open(Caller::new("local")));
    assert!(open().await.bind("0.0.0.0:0").await.unwrap_err().to_string().contains("needs authentication"));
    let url = start(open().await.allow_origin("https://app.example.com:443")).await;
    for (header, value, expected) in [
        ("host", "rebound.example.com", 403),
        ("origin", "https://other.example.com", 403),
        ("origin", "null", 403),
        ("origin", "https://app.example.com", 200),
        ("origin", "http://localhost:6274", 200),
    ] {
        assert_eq!(
            status(new(&url, "", call(1, "whoami", json!({}))).header(header, value)).await,
            expected,
            "{value}"
        );
    }
}

#[tokio::test]
async fn a_session_is_its_openers_and_follows_the_credential_as_it_is_now() {
    let scopes = Arc::new(Mutex::new(vec!["files"]));
    let granted = Arc::clone(&scopes);
    let access = Access::with(move |request| {
        let (token, scopes) =
            (bearer_token(&request.headers).map(str::to_owned), granted.lock().unwrap().clone());
        async move {
            match token.as_deref() {
                Some("down") => Err(Error::internal("the directory is down")),
                token => Ok(token.map(|user| Caller::new("a").user(user).scopes(scopes))),
            }
        }
    });
    let url = start(server().await.http(access)).await;
    let session = old(&url, "ada", initialize("2025-06-18", json!({}))).send().await.unwrap().headers()["mcp-session-id"].clone();
    let whoami = |token| old(&url, token, call(1, "whoami", Value::Null)).header("mcp-session-id", &session);
    assert!(text(&answer(whoami("ada")).await).contains("files"));
    scopes.lock().unwrap().clear();
    assert!(!text(&answer(whoami("ada")).await).contains("files"));

    let other = |request: RequestBuilder| {
        request.bearer_auth("bob").header("accept", "text/event-stream").header("mcp-session-id", &session)
    };
    for request in [whoami("bob"), other(client().get(&url)), other(client().delete(&url))] {
        assert_eq!(status(request).await, 404);
    }
    assert_eq!([status(whoami("down")).await, status(whoami("ada")).await], [503, 200]);
}

#[tokio::test]
async fn structured_content_arrives_whole_however_it_is_written_and_fetched() {
    let spec = SkillSpec::new("echo", "Echo.", json!({ "type": "object", "additionalProperties": true }));
    let echo = DynamicSkill::with_context(spec, |arguments: Value, context: CallContext| async move {
        context.progress.report(1, 2, r#""structuredContent":{}"#);
        Ok(serde_json::from_str::<&serde_json::value::RawValue>(arguments["json"].as_str().unwrap())
            .map(skills_runtime::Answer::from)?)
    });
    let dispatcher = Dispatcher::builder(Registry::new().with(echo).unwrap()).build().unwrap();
    let url = start(Server::new(dispatcher).http(tokens())).await;
    let opened = old(&url, "ada", initialize("2025-11-25", json!({}))).send().await.unwrap();
    let session = &opened.headers()["mcp-session-id"];
    for json in
        ["{}", r#"{"z":"\"structuredContent\":{}","structuredContent":{}}"#, "{\r\n \"a\": [1,\n2]\n}"]
    {
        let mut message = call(1, "echo", json!({ "json": json }));
        let in_session = |message: &Value| old(&url, "ada", message).header("mcp-session-id", session);
        let mut requests = vec![in_session(&message), new(&url, "ada", message.clone())];
        message["params"]["_meta"] = json!({ "progressToken": "p" });
        requests.push(new(&url, "ada", message.clone()));

        let events = in_session(&message).send().await.unwrap().text().await.unwrap();
        let first = events.lines().find_map(|line| line.strip_prefix("id: ")).unwrap();
        let rest = client().get(&url).bearer_auth("ada").header("accept", "text/event-stream");
        requests.push(rest.header("mcp-session-id", session).header("last-event-id", first));
        for request in requests {
            let answer = answer(request).await;
            assert_eq!((text(&answer), &answer["result"]["structuredContent"]), (json, &parse(json)));
        }
    }
    let sent = new(&url, "ada", call(1, "echo", json!({ "json": r#"{"z":1,"a":2}"# }))).send().await.unwrap();
    assert!(sent.text().await.unwrap().contains(r#"{"z":1,"a":2}"#), "fields keep their order");
}

#[tokio::test]
async fn large_broken_and_slow_requests_leave_the_server_answering() {
    let url = start(server().await.http(tokens()).max_body(2000).patience(Duration::from_millis(300))).await;
    assert_eq!(status(new(&url, "bob", call(1, "greet", json!({ "name": "x".repeat(2000) })))).await, 413);
    for body in ["", "{", "[]", "42"] {
        assert!(status(old(&url, "bob", body)).await.is_client_error(), "{body}");
    }
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer bob\r\n";
    for (sent, expected) in [
        (head.into(), ""),
        (format!("{head}Content-Length: 100\r\n\r\n{{"), "HTTP/1.1 408"),
        (format!("{head}Transfer-Encoding: chunked\r\n\r\n800\r\n{}\r\n", " ".repeat(0x800)), "HTTP/1.1 413"),
        ("\0\0\0\r\n\r\n".into(), "HTTP/1.1 400"),
    ] {
        let (mut stream, mut said) =
            (TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap(), String::new());
        stream.write_all(sent.as_bytes()).await.unwrap();
        in_time(stream.read_to_string(&mut said)).await.unwrap();
        assert!(said.starts_with(expected), "{said}");
    }
    assert_eq!(
        text(&answer(new(&url, "bob", call(1, "greet", json!({ "name": "Ada" })))).await),
        "Hello, Ada!"
    );
}

#[tokio::test]
async fn calls_are_limited_a_vanished_client_frees_its_place_and_a_shutdown_waits() {
    let ((started, mut starts), (recorded, mut records)) = (unbounded_channel(), unbounded_channel());
    let builder =
        served::builder().unwrap().audit(move |record: &Record| recorded.send(record.reason).unwrap());
    let builder =
        builder.hook(Stage::Read, move |_| std::future::ready(started.send(()).map_err(Error::internal)));
    let listener = Server::new(builder.start().await.unwrap())
        .http(tokens())
        .max_calls(1)
        .bind("127.0.0.1:0")
        .await
        .unwrap();
    let (url, stop) = (listener.url(), Cancellation::new());
    let stopped = stop.clone();
    let serving = tokio::spawn(listener.serve(async move { stopped.cancelled().await }));
    let nap = |millis: u32| new(&url, "bob", call(1, "nap", json!({ "millis": millis })));

    let vanishing = tokio::spawn(nap(50_000).send());
    in_time(starts.recv()).await;
    assert_eq!(
        [status(nap(0)).await, status(new(&url, "bob", request(1, "tools/list", json!({})))).await],
        [503, 200]
    );
    vanishing.abort();
    assert_eq!(in_time(records.recv()).await, Some(Some(Reason::Cancelled)));

    let last = tokio::spawn(answer(nap(1500)));
    in_time(starts.recv()).await;
    stop.cancel();
    assert_eq!(text(&last.await.unwrap()), "rested");
    in_time(serving).await.unwrap();
}

#[tokio::test]
async fn the_service_mounts_in_an_axum_application() {
    let service = server().await.http(tokens()).service().unwrap();
    let app = axum::Router::new()
        .route_service(&service.metadata_path(), service.clone())
        .nest_service("/mcp", service);
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket, app).into_future());
    assert_eq!(
        text(&answer(new(&url, "bob", call(1, "greet", json!({ "name": "Ada" })))).await),
        "Hello, Ada!"
    );
    let refused = client().post(&url).send().await.unwrap();
    let metadata = refused.headers()["www-authenticate"].to_str().unwrap().split('"').nth(1).unwrap();
    assert_eq!(answer(client().get(metadata)).await["resource"], url);
}

#[tokio::test]
async fn a_question_that_nobody_answers_holds_no_place() {
    let url = start(server().await.http(tokens()).max_calls(1)).await;
    let opened =
        old(&url, "ada", initialize("2025-11-25", json!({ "elicitation": {} }))).send().await.unwrap();
    let asking = old(&url, "ada", call(1, "delete", json!({ "path": "a" })))
        .header("mcp-session-id", &opened.headers()["mcp-session-id"]);
    let question = in_time(async { asking.send().await?.chunk().await }).await.unwrap().unwrap();
    assert!(String::from_utf8_lossy(&question).contains("elicitation/create"));
    assert_eq!(status(new(&url, "bob", call(1, "whoami", json!({})))).await, 200);
}
