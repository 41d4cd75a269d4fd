//! Skills that are HTTP endpoints.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{HeaderMap, Method, Response, Uri};
use serde_json::{Value, json};

use super::{ADA, KEY, Site, TOKEN, assert_refused};
use crate::mock::status;
use crate::support::{call, parse};

type Seen = Arc<Mutex<Vec<(String, HeaderMap, String)>>>;

/// Answers as the last step of the path says.
async fn service(elsewhere: String) -> (String, Seen) {
    let seen = Seen::default();
    let noted = Arc::clone(&seen);
    let handle = move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        let key = headers.get("authorization").map(|key| key.to_str().unwrap().to_owned());
        let who = headers.get("cookie").map_or("", |who| who.to_str().unwrap()).to_owned();
        noted.lock().unwrap().push((format!("{method} {uri}"), headers, body));
        let json = [("content-type", "application/json; charset=utf-8")];
        let bytes = |kind, bytes: &'static [u8]| {
            Response::builder().header("content-type", kind).body(Body::from(bytes)).unwrap()
        };
        std::future::ready(match uri.path().rsplit('/').next().unwrap() {
            "moved" => status(302, &[("location", "/here")], ""),
            "done" => status(303, &[("location", "/429")], ""),
            "kept" => status(308, &[("location", "/here")], ""),
            "renamed" => status(200, &json, r#"{"telephone":"555-0100"}"#),
            "who" => status(200, &[], who),
            "away" => status(307, &[("location", &elsewhere)], ""),
            "echo" => status(200, &json, json!({ "key": key }).to_string().replace('/', "\\/")),
            "huge" => status(200, &json, "x".repeat(5 << 20)),
            "latin" => bytes("text/plain; charset=iso-8859-1", b"Gr\xFC\xDFe"),
            "picture" => bytes("image/png", b"\x89PNG"),
            code @ ("401" | "404" | "429" | "500") => {
                status(code.parse().unwrap(), &[], format!("internals {key:?}").replace('+', "\\u002B"))
            }
            _ => status(200, &json, r#"{"z":12345678901234567890123,"phone":"555"}"#),
        })
    };
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket, axum::Router::new().fallback(handle)).into_future());
    (url, seen)
}

fn skills(url: &str) -> String {
    let skills = r#"
[[skills]]
name = "fetch"
description = "Fetch an item."
read_only = true
http.url = "URL/v1/{item}?fixed=1"
http.query = { q = "about {topic}" }
http.headers = { Authorization = "Bearer ${API_KEY}", Cookie = "who={who}" }
parameters.item = { type = "string" }
parameters.topic = { type = "string", optional = true }
parameters.who = { type = "string", optional = true, secret = true }
parameters.tags = { type = "array", items = { type = "string" }, optional = true }
parameters.limit = { type = "integer", maximum = 50, default = 10 }

[[skills]]
name = "submit"
description = "Submit a note."
show_errors = true
redact = [{ path = "phone", unless = "pii" }]
http = { method = "put", url = "URL/{item}", json = { note = { text = "Re: {text}", count = "{count}" }, tenant = "{tenant}" } }
parameters.item = { type = "string" }
parameters.text = { type = "string" }
parameters.count = { type = "integer", optional = true }
parameters.tenant = { type = "string", inject = "tenant" }

[[skills]]
name = "post"
description = "Post a message."
http = { method = "POST", url = "URL/{item}", headers.Authorization = "${API_KEY}" }
parameters.item = { type = "string" }
parameters.text = { type = "string", optional = true }

[[skills]]
name = "sign"
description = "Send a form."
http = { url = "URL/form", form = { name = "Dr {name}" } }
parameters.name = { type = "string" }
"#;
    ADA.to_owned() + &skills.replace("URL", url)
}

#[tokio::test]
async fn arguments_stay_text_and_get_every_check() {
    let (url, seen) = service(String::new()).await;
    let site = Site::new(&skills(&url));
    let hub = site.start().await;
    let last = || seen.lock().unwrap().pop().unwrap();
    let odd = "a/b?c=d&e#f @界%2e{who}";
    let arguments = json!({ "item": odd, "topic": "x&fixed=2", "who": "a; admin=1\r\nX: y", "Tags": "only" });
    assert_eq!(hub.call("fetch", arguments).await.unwrap(), r#"{"z":12345678901234567890123,"phone":"555"}"#);
    let (line, headers, _) = last();
    let item = "a%2Fb%3Fc%3Dd%26e%23f%20%40%E7%95%8C%252e%7Bwho%7D";
    assert_eq!(line, format!("GET /v1/{item}?fixed=1&q=about%20x%26fixed%3D2&tags=only&limit=10"));
    assert_eq!(headers["cookie"], "who=a%3B%20admin%3D1%0D%0AX%3A%20y");
    assert_eq!(headers["authorization"], format!("Bearer {KEY}"));

    hub.call("fetch", json!({ "item": "a", "limit": "20" })).await.unwrap();
    let (line, headers, _) = last();
    assert!(line == "GET /v1/a?fixed=1&limit=20" && !headers.contains_key("cookie"), "{line}");
    for item in ["..", ".", "", "../admin", "a\\..\\b", "..;"] {
        assert_refused(hub.call("fetch", json!({ "item": item })).await, "item: it is part of a path");
    }
    assert_refused(hub.call("fetch", json!({ "item": "a", "limit": 51 })).await, "limit");
    assert_refused(hub.call("submit", json!({ "item": "a", "text": "", "tenant": "other" })).await, "tenant");
    assert!(seen.lock().unwrap().is_empty());

    let said = hub.call("submit", json!({ "item": "a", "text": "\",\"x\":\"", "count": 3 })).await.unwrap();
    assert!(said.contains(r#""phone":"[hidden]""#), "{said}");
    assert_eq!(
        parse(&last().2),
        json!({ "note": { "text": "Re: \",\"x\":\"", "count": 3 }, "tenant": "acme" })
    );
    hub.call("post", json!({ "item": "a", "text": "hello" })).await.unwrap();
    assert_eq!(last().2, r#"{"text":"hello"}"#);
    hub.call("sign", json!({ "name": "a&admin=1" })).await.unwrap();
    assert_eq!(last().2, "name=Dr%20a%26admin%3D1");
    let records = site.records().await;
    assert!(records[0].skill == "fetch" && !records[0].repairs.is_empty());
}

#[tokio::test]
async fn answers_are_bounded_and_keep_keys_and_internals_back() {
    let (elsewhere, seen_elsewhere) = service(String::new()).await;
    let site = Site::new(&skills(&service(elsewhere).await.0));
    let hub = site.start().await;
    let with = async |name, item| hub.call(name, json!({ "item": item })).await;
    assert!(with("fetch", "moved").await.unwrap().contains("phone"));
    assert_refused(with("post", "away").await, "may have taken effect");
    assert_refused(with("post", "moved").await, "may have taken effect");
    assert_refused(with("fetch", "away").await, "failed");
    assert_eq!(hub.call("submit", json!({ "item": "done", "text": "" })).await.unwrap(), "Done.");
    assert!(with("post", "kept").await.unwrap().contains("phone"));
    hub.call("fetch", json!({ "item": "who", "who": "ab,cd/efgh" })).await.unwrap();
    assert_eq!(site.records().await.pop().unwrap().summary, "who=[hidden]");
    assert!(seen_elsewhere.lock().unwrap().is_empty());

    assert_eq!(with("fetch", "echo").await.unwrap(), r#"{"key":"Bearer [hidden]"}"#);
    assert_eq!(with("fetch", "latin").await.unwrap(), "Grüße");
    let huge = with("fetch", "huge").await.unwrap();
    assert!(huge.starts_with("[The output is longer than 4 MiB") && huge.contains("read_more"));
    let picture = hub.ask(TOKEN, call(1, "fetch", json!({ "item": "picture" }))).await;
    assert_eq!(picture["result"]["content"][0]["mimeType"], "image/png");

    let failures = [
        ("401", "not the user's fault"),
        ("404", "404 Not Found"),
        ("429", "later may help"),
        ("500", "may have taken effect"),
    ];
    for (code, words) in failures {
        let said = with("post", code).await.unwrap_err();
        assert!(said.contains(words) && !said.contains("internals"), "{said}");
    }
    assert_refused(
        hub.call("submit", json!({ "item": "404", "text": "" })).await,
        "404 Not Found: internals",
    );
    assert_refused(
        hub.call("submit", json!({ "item": "renamed", "text": "" })).await,
        "may have taken effect",
    );
    let kept = hub.log() + &json!(site.records().await).to_string();
    assert!(kept.contains("no `phone` to redact") && !kept.contains("555-0100"));
    assert!(kept.contains("internals Some(") && !kept.contains("s3cret"));
    assert_eq!(hub.tool("submit").await.unwrap()["inputSchema"]["properties"]["tenant"], Value::Null);
}
