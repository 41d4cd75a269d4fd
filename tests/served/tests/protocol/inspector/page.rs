//! The inspector's guards and answers.

use reqwest::StatusCode;
use serde_json::{Value, json};
use skills_inspector::Inspector;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Caller, Dispatcher, DynamicSkill, Provider, Registry, Update};

use crate::http::{client, status};
use crate::support::parse;

fn ada() -> Caller {
    Caller::new("ada").scopes(["files"]).context("tenant", "a-private-tenant")
}

async fn start() -> (Dispatcher, String) {
    let dispatcher = served::builder().unwrap().start().await.unwrap();
    let page =
        Inspector::new(dispatcher.clone()).callers(|| vec![ada(), Caller::new("bob")]).bind(0).await.unwrap();
    let url = page.url().to_owned();
    tokio::spawn(page.serve(std::future::pending()));
    (dispatcher, url)
}

fn post(url: &str, name: &str, body: &Value) -> reqwest::RequestBuilder {
    client()
        .post(format!("{url}api/{name}"))
        .header("content-type", "application/json")
        .body(body.to_string())
}

async fn ask(url: &str, name: &str, body: Value) -> Value {
    parse(&post(url, name, &body).send().await.unwrap().text().await.unwrap())
}

#[tokio::test]
async fn it_needs_the_token_and_answers_no_other_site() {
    let (_, url) = start().await;
    let (origin, token) = url.trim_end_matches('/').rsplit_once('/').unwrap();
    assert!(origin.starts_with("http://127.0.0.1:") && token.len() == 32 && !start().await.1.contains(token));
    let page = client().get(url.trim_end_matches('/')).send().await.unwrap();
    assert_eq!((page.status(), page.url().as_str()), (StatusCode::OK, &*url));
    assert!(page.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));

    let about = |url: &str| post(url, "about", &json!({}));
    let refused = [
        client().get(origin),
        client().get(format!("{origin}/main.js")),
        about(&format!("{origin}/{}/", &token[1..])),
        about(&format!("{origin}/{}/", "0".repeat(32))),
        about(&url).header("host", "tools.example.com"),
        about(&url).header("host", "localhost.example.com"),
        about(&url).header("origin", "http://127.0.0.1:1"),
        about(&url).header("origin", "null"),
    ];
    for request in refused {
        assert_eq!(status(request).await, StatusCode::FORBIDDEN);
    }
    assert_eq!(status(about(&url).header("origin", origin)).await, StatusCode::OK);
    assert!(!ask(&url, "about", json!({})).await.to_string().contains("a-private-tenant"));
}

#[tokio::test]
async fn it_shows_the_very_bytes_that_a_provider_is_sent() {
    let (dispatcher, url) = start().await;
    for (provider, strict) in
        Provider::ALL.into_iter().flat_map(|provider| [(provider, false), (provider, true)])
    {
        let list =
            dispatcher.tools(&ada(), if strict { provider.strict() } else { provider.into() }).unwrap();
        for name in ["delete", "typed", "table"] {
            let asked = json!({ "agent": "ada", "name": name, "version": "1.0.0", "provider": provider.as_str(), "strict": strict });
            let sent = ask(&url, "sent", asked).await;
            let tool = sent["tool"].as_str().unwrap();
            assert!(sent["is_offered"] == true && tool.contains(name) && list.as_str().contains(tool));
        }
    }
    let hidden = ask(&url, "catalogue", json!({ "agent": "bob" })).await["hidden"].take();
    assert_eq!(hidden["delete"], "it needs the scope `files`");
}

#[tokio::test]
async fn a_skill_with_effects_runs_only_once_it_is_confirmed() {
    let (_, url) = start().await;
    let call = |agent, skill, is_confirmed| json!({ "agent": agent, "skill": skill, "arguments": "{path: 'a'}", "is_confirmed": is_confirmed });
    assert_eq!(
        ask(&url, "call", call("ada", "delete", false)).await,
        json!({ "asks": "has effects, destructive" })
    );
    assert_eq!(ask(&url, "call", call("ada", "crash", false)).await, json!({ "asks": "has effects" }));
    let done = ask(&url, "call", call("ada", "delete", true)).await;
    assert!(done["text"] == "deleted a" && done["repairs"].as_array().unwrap().len() == 2, "{done}");
    assert_eq!(ask(&url, "call", call("bob", "delete", true)).await["reason"], "missing_scope");
    assert_eq!(status(post(&url, "call", &call("root", "delete", true))).await, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn it_follows_updates_and_marks_words_in_any_script() {
    let (dispatcher, url) = start().await;
    let count =
        async || ask(&url, "catalogue", json!({ "agent": "ada" })).await["skills"].as_array().unwrap().len();
    let before = count().await;
    let skill = |(name, description): (&str, &str)| {
        DynamicSkill::new(SkillSpec::new(name, description, json!({ "type": "object" })), |_, _| async {
            Ok(())
        })
    };
    let added = [
        ("parcel", "按订单号查询物流进度"),
        ("rain", "Forecast weather, wind and humidity."),
        ("sky", "Forecast humidity, wind, weather."),
    ];
    dispatcher.update(Update::new().add_skills(Registry::new().with_sound(added.map(skill)).0)).unwrap();
    assert_eq!(count().await, before + 3);

    let selected =
        ask(&url, "select", json!({ "agent": "ada", "message": "😀 看看物流进度 and the Winds" })).await;
    let marks = |name| {
        selected.as_array().unwrap().iter().find(|skill| skill["name"] == name).unwrap()["message"].clone()
    };
    assert_eq!(marks("parcel"), json!(["😀 看看", "物流进度", " and the Winds"]));
    assert_eq!(marks("rain"), json!(["😀 看看物流进度 and the ", "Winds", ""]));

    let overlaps = ask(&url, "overlaps", json!({})).await;
    let pair = overlaps.as_array().unwrap().iter().find(|pair| pair["sides"][0]["name"] == "sky").unwrap();
    let shared: Vec<_> = pair["sides"][1]["text"].as_array().unwrap().iter().skip(1).step_by(2).collect();
    assert_eq!(shared, ["Forecast", "weather", "wind", "humidity"]);
}
