//! The agent loop, with a scripted model and against each provider's format.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use skills_agent::{Agent, Conversation, Ending, Error, Event, HttpModel, Model, RunOptions, ScriptedModel};
use skills_runtime::{Caller, Cancellation, Outcome, Provider, Reason};

use crate::mock::{Mock, calls, says, status};
use crate::support::{in_time, parse, program};

const PROVIDERS: [Provider; 4] =
    [Provider::OpenAi, Provider::OpenAiResponses, Provider::Anthropic, Provider::Gemini];

async fn agent<M: Model>(model: M) -> Agent<M> {
    Agent::new(served::builder().unwrap().start().await.unwrap(), model)
}

fn talk() -> Conversation {
    Conversation::new(Caller::new("test"))
}

fn model(provider: Provider, mock: &Mock) -> HttpModel {
    let model = match provider {
        Provider::OpenAiResponses => HttpModel::openai("m"),
        Provider::Anthropic => HttpModel::anthropic("m"),
        Provider::Gemini => HttpModel::gemini("m/../?x"),
        _ => HttpModel::compatible("", "m"),
    };
    model.base_url(&mock.url).api_key("sk-canary")
}

fn offered(request: &Value) -> Vec<&str> {
    request["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["function"]["name"].as_str().unwrap())
        .collect()
}

fn reasons(calls: &[(skills_runtime::ToolCall, Outcome)]) -> Vec<Option<Reason>> {
    calls.iter().map(|(_, outcome)| outcome.reason()).collect()
}

#[tokio::test]
async fn each_provider_corrects_itself_and_no_cut_off_call_runs() {
    let places = [
        ("/v1/chat/completions", "authorization", "/messages/0/content", "messages"),
        ("/v1/responses", "authorization", "/instructions", "input"),
        ("/v1/messages", "x-api-key", "/system", "messages"),
        (
            "/v1/models/m%2F..%2F%3Fx:generateContent",
            "x-goog-api-key",
            "/systemInstruction/parts/0/text",
            "contents",
        ),
    ];
    for (provider, (path, key, system, history)) in PROVIDERS.into_iter().zip(places) {
        let greet = |arguments, is_whole| calls(provider, "greet", arguments, is_whole);
        let replies = [
            greet(json!({ "name": "Cut" }), false),
            greet(json!({}), true),
            greet(json!({ "name": "Ada" }), true),
            says(provider, "Done"),
        ];
        let mock = Mock::new(replies).await;
        let turn = agent(model(provider, &mock).field("seed", 7))
            .await
            .system("Be brief.")
            .run(&mut talk(), "Greet Ada")
            .await
            .unwrap();
        assert_eq!((turn.ending, &*turn.text), (Ending::Answered, "Done"));
        assert_eq!(
            reasons(&turn.calls),
            [Some(Reason::InvalidArguments), Some(Reason::InvalidArguments), None]
        );

        let last = mock.seen().pop().unwrap();
        assert!(
            last.path == path && last.headers[key].to_str().unwrap().ends_with("sk-canary"),
            "{}",
            last.path
        );
        assert_eq!(
            (last.body.pointer(system).unwrap(), &last.body["seed"]),
            (&json!("Be brief."), &json!(7))
        );
        let history = last.body[history].to_string();
        assert!(
            ["was cut off", "name: missing", "Hello, Ada!"].iter().all(|told| history.contains(told)),
            "{history}"
        );
        assert!(
            history.matches("SIGNED").count() == 3
                && !history.contains("Hello, Cut")
                && !history.contains(r#"\"Cut"#),
            "{history}"
        );
        assert!(last.body["tools"].to_string().contains("Greet someone"));
    }
}

#[tokio::test]
async fn a_request_is_retried_by_its_providers_rules() {
    let quota = json!({ "error": { "code": "insufficient_quota", "message": "sk-canary is spent" } });
    let details = |detail: Value| json!({ "error": { "details": [detail, { "retryDelay": "0.002s" }] } });
    let (chat, claude, gemini) = (Provider::OpenAi, Provider::Anthropic, Provider::Gemini);
    for (provider, failure, wait_ms) in [
        (chat, status(429, &[("retry-after-ms", "3"), ("retry-after", "60")], ""), Some(3..4)),
        (chat, status(503, &[("retry-after", "Mon, 01 Jan 2024 00:00:00 GMT")], "<html>"), Some(0..1)),
        (chat, status(200, &[], r#"{"choices":[{"mess"#), Some(375..501)),
        (chat, status(200, &[("content-length", "900")], "{"), Some(375..501)),
        (chat, status(429, &[], quota), None),
        (chat, status(429, &[("retry-after", "600")], ""), None),
        (chat, status(400, &[], ""), None),
        (chat, status(307, &[("location", "/elsewhere")], ""), None),
        (Provider::OpenAiResponses, status(409, &[("retry-after", "0")], ""), Some(0..1)),
        (claude, status(529, &[("retry-after", "0")], ""), Some(0..1)),
        (claude, status(500, &[("x-should-retry", "false")], ""), None),
        (gemini, status(429, &[], details(json!({}))), Some(2..3)),
        (gemini, status(429, &[], details(json!({ "violations": [{ "quotaId": "RequestsPerDay" }] }))), None),
        (gemini, status(200, &[], json!({ "promptFeedback": { "blockReason": "SAFETY" } })), None),
        (gemini, status(409, &[], ""), None),
    ] {
        let (label, waits) = (format!("{provider:?} {failure:?}"), Arc::new(Mutex::new(Vec::new())));
        let (mock, heard, mut talk) =
            (Mock::new([failure, says(provider, "Hi")]).await, Arc::clone(&waits), talk());
        let options = RunOptions::new().events(move |event| {
            if let Event::Retrying(_, wait) = event {
                heard.lock().unwrap().push(wait.as_millis());
            }
        });
        match (agent(model(provider, &mock)).await.run_with(&mut talk, "Hello", &options).await, wait_ms) {
            (Ok(_), Some(range)) => assert!(
                matches!(waits.lock().unwrap()[..], [wait] if range.contains(&wait)),
                "{label}: {waits:?}"
            ),
            (Err(error), None) => assert!(
                mock.seen().len() == 1
                    && talk.transcript().is_empty()
                    && !error.to_string().contains("canary")
            ),
            (ended, _) => panic!("{label}: {ended:?}"),
        }
    }
    let mock = Mock::answering(|_| status(429, &[("retry-after", "0")], "slow down")).await;
    let error = agent(model(chat, &mock)).await.run(&mut talk(), "Hello").await.unwrap_err();
    assert!(matches!(error, Error::Model { status: Some(429), .. }) && mock.seen().len() == 3);
}

#[tokio::test]
async fn the_step_limit_does_not_count_reading_on() {
    let chat = Provider::OpenAi;
    let mock = Mock::answering(move |request| {
        let last = request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
        match last.rsplit_once("`read_more` with ") {
            Some((_, handle)) => calls(chat, "read_more", parse(handle.trim_end_matches(".]")), true),
            None if last == "Count" => calls(chat, "numbers", json!({ "count": 12_000 }), true),
            None => calls(chat, "read_more", json!({ "handle": "invented" }), true),
        }
    })
    .await;
    let (agent, mut talk) = (agent(model(chat, &mock)).await.max_steps(2), talk());
    let turn = agent.run(&mut talk, "Count").await.unwrap();
    assert_eq!(reasons(&turn.calls), [None, None, None, None, Some(Reason::Rejected)]);
    assert_eq!((turn.ending, talk.transcript().len()), (Ending::StepLimit, 11));
}

#[tokio::test]
async fn only_words_are_an_answer_and_the_history_stays_sendable() {
    let (chat, claude) = (Provider::OpenAi, Provider::Anthropic);
    let message = |message: Value| {
        status(200, &[], json!({ "choices": [{ "finish_reason": "stop", "message": message }] }))
    };
    let sloppy = json!({ "tool_calls": [{ "id": "c", "function": { "name": "greet", "arguments": "{'name': 'Ada'}" } }] });
    let paused = status(
        200,
        &[],
        json!({ "stop_reason": "pause_turn", "content": [{ "type": "text", "text": "Hm" }] }),
    );
    for (provider, replies, ending, text, kept) in [
        (
            chat,
            vec![message(json!({ "content": null, "refusal": "No" }))],
            Ending::CutOff("refusal".into()),
            "No",
            "No",
        ),
        (chat, vec![message(json!({ "content": null, "tool_calls": [] }))], Ending::Silent, "", "[]"),
        (
            chat,
            vec![message(sloppy), message(json!({ "content": "Hi", "tool_calls": [] }))],
            Ending::Answered,
            "Hi",
            r#"{\"name\":\"Ada\"}"#,
        ),
        (claude, vec![paused, says(claude, "Hi")], Ending::Answered, "Hi", "Hm"),
    ] {
        let (mock, mut talk) = (Mock::new(replies).await, talk());
        let turn = agent(model(provider, &mock)).await.run(&mut talk, "Hello").await.unwrap();
        let history = json!(talk.transcript()).to_string();
        assert_eq!((turn.ending, &*turn.text), (ending, text));
        assert!(history.contains(kept) && !history.contains(":[]"), "{history}");
    }
}

#[tokio::test]
async fn found_skills_join_the_list_and_stay_for_a_follow_up() {
    let script = ScriptedModel::new()
        .call("find_skills", r#"{"query":"list numbers"}"#)
        .call("numbers", r#"{"count":2}"#)
        .say("Again?")
        .say("Yes");
    let (agent, mut talk) = (agent(script).await, talk());
    for message in ["Greet someone", "Yes, please"] {
        agent.run(&mut talk, message).await.unwrap();
    }
    let requests = agent.model().requests();
    assert_eq!(offered(&requests[0]), ["greet", "find_skills", "read_more"]);
    assert!(offered(&requests[1]).contains(&"numbers"));
    assert_eq!(offered(&requests[3]), ["greet", "numbers", "find_skills", "read_more"]);
}

#[tokio::test]
async fn an_ephemeral_result_lasts_one_turn() {
    let (agent, mut talk) = (
        agent(
            ScriptedModel::new().calls([("glimpse", "{}"), ("greet", r#"{"name":"Ada"}"#)]).say("1").say("2"),
        )
        .await,
        talk(),
    );
    for message in ["Look", "And now?"] {
        agent.run(&mut talk, message).await.unwrap();
    }
    let sent: Vec<_> =
        agent.model().requests().iter().map(|request| request["messages"].to_string()).collect();
    assert!(
        sent[1].contains("fleeting") && !sent[2].contains("fleeting") && sent[2].contains("Hello, Ada!"),
        "{sent:?}"
    );
}

#[tokio::test]
async fn a_bound_prefix_never_changes_and_discovery_goes_through_deferred_tools() {
    let claude = Provider::Anthropic;
    let find = calls(claude, "find_skills", json!({ "query": "glimpse" }), true);
    let mock = Mock::new([
        find,
        calls(claude, "glimpse", json!({}), true),
        says(claude, "1"),
        says(claude, "2"),
        says(claude, "3"),
    ])
    .await;
    let (agent, mut talk) = (agent(model(claude, &mock)).await, talk());
    for message in ["Greet someone", "List numbers"] {
        agent.run(&mut talk, message).await.unwrap();
    }
    let seen = mock.seen();
    for pair in seen.windows(2) {
        let [before, after] = [0, 1].map(|at| pair[at].body["messages"].as_array().unwrap());
        assert!(after.starts_with(before) && pair[0].body["tools"] == pair[1].body["tools"]);
    }
    let tools = seen[0].body["tools"].as_array().unwrap();
    talk.caller = talk.caller.scopes(["files"]);
    agent.run(&mut talk, "Delete it").await.unwrap();
    let later = mock.seen().pop().unwrap().body["tools"].take();
    let (gained, rest) = later.as_array().unwrap().split_last().unwrap();
    assert!(rest == tools && gained["name"] == "delete" && gained["defer_loading"] == true);
    let loaded: Vec<_> =
        tools.iter().filter(|tool| tool["defer_loading"] != true).map(|tool| &tool["name"]).collect();
    assert!(tools.len() > 20 && !seen[0].body["tools"].to_string().contains("Delete a file"));
    assert_eq!(loaded, ["greet", "find_skills", "read_more", "query_task_result"]);
    assert_eq!(
        seen[1].body["messages"][2]["content"][0]["content"],
        json!([{ "type": "tool_reference", "tool_name": "glimpse" }])
    );
}

#[tokio::test]
async fn a_plan_adds_its_subtasks_to_the_message_and_to_the_selection() {
    let agent =
        agent(ScriptedModel::new().say("1. Greet Ada\n- List 3 numbers\n").say("Done")).await.plan(true);
    agent.run(&mut talk(), "Do the usual").await.unwrap();
    let requests = agent.model().requests();
    assert!(
        requests[0]["tools"].is_null()
            && ["greet", "numbers"].iter().all(|name| offered(&requests[1]).contains(name))
    );
    assert_eq!(
        requests[1]["messages"],
        json!([{ "role": "user", "content": "Do the usual\n\n(Deal with each of these:\n- Greet Ada\n- List 3 numbers)" }])
    );
}

#[tokio::test]
async fn a_cancelled_turn_leaves_each_call_with_a_result() {
    let stop = Cancellation::new();
    let (signal, script) = (
        stop.clone(),
        ScriptedModel::new().calls([("test_tool_with_progress", "{}"), ("doomed", "{}")]).say("Next"),
    );
    let options = RunOptions::new().cancellation(stop).events(move |event| {
        if let Event::Progress(..) = event {
            signal.cancel();
        }
    });
    let (agent, mut talk) = (agent(script).await, talk());
    let turn = agent.run_with(&mut talk, "Work", &options).await.unwrap();
    assert_eq!(
        (turn.ending, reasons(&turn.calls), talk.transcript().len()),
        (Ending::Cancelled, vec![Some(Reason::Cancelled); 2], 4)
    );
    assert_eq!(agent.run(&mut talk, "Again").await.unwrap().text, "Next");

    let (mock, stop) = (Mock::new([status(429, &[("retry-after", "100")], "")]).await, Cancellation::new());
    let signal = stop.clone();
    let options = RunOptions::new().cancellation(stop).events(move |event| {
        if let Event::Retrying(..) = event {
            signal.cancel();
        }
    });
    let waiting = self::agent(model(Provider::OpenAi, &mock).timeout(Duration::from_secs(30))).await;
    assert_eq!(
        in_time(waiting.run_with(&mut talk, "Wait", &options)).await.unwrap().ending,
        Ending::Cancelled
    );
}

#[tokio::test]
async fn chat_talks_through_a_server_and_keeps_the_providers_key_at_home() {
    let provider = Provider::OpenAiResponses;
    let mock =
        Mock::new([calls(provider, "delete", json!({ "path": "a" }), true), says(provider, "Gone")]).await;
    let mut chat = program(&[
        "chat",
        "Delete a",
        "--model",
        "openai:m",
        "--model-url",
        &mock.url,
        "--scopes",
        "files",
        "--yes",
        "--json",
    ]);
    let output =
        in_time(chat.env("OPENAI_API_KEY", "sk-canary").env_remove("SKILLS_API_KEY").output()).await.unwrap();
    let expected =
        json!({ "ending": "answered", "text": "Gone", "calls": [{ "skill": "delete", "outcome": "ok" }] });
    assert_eq!(parse(&String::from_utf8_lossy(&output.stdout)), expected);
    assert!(!mock.seen()[0].headers.contains_key("authorization"));
}

/// The server's model is too small to be relied on, so this checks that each format is understood both ways.
#[tokio::test]
#[ignore = "needs a llama.cpp server, whose URL is in SKILLS_LLAMA_URL"]
async fn a_real_server_takes_each_format_with_a_call_in_its_history() {
    struct Primed(HttpModel, Mutex<Option<skills_runtime::Reply>>);
    impl Model for Primed {
        fn provider(&self) -> Provider {
            self.0.provider()
        }

        async fn complete(&self, request: skills_agent::Request<'_>) -> Result<skills_runtime::Reply, Error> {
            let first = self.1.lock().unwrap().take();
            if let Some(first) = first { Ok(first) } else { self.0.complete(request).await }
        }
    }
    let url = std::env::var("SKILLS_LLAMA_URL").unwrap();
    for model in
        [HttpModel::compatible("", "m"), HttpModel::openai("m"), HttpModel::anthropic("m").bind_prefix(false)]
    {
        let (provider, call) =
            (model.provider(), json!({ "name": "greet", "arguments": r#"{"name":"Ada"}"# }));
        let first = match provider {
            Provider::OpenAi => {
                json!({ "choices": [{ "finish_reason": "tool_calls", "message": { "role": "assistant", "content": "", "tool_calls": [{ "id": "c", "type": "function", "function": call }] } }] })
            }
            Provider::Anthropic => {
                json!({ "stop_reason": "tool_use", "content": [{ "type": "tool_use", "id": "c", "name": "greet", "input": { "name": "Ada" } }] })
            }
            _ => {
                json!({ "status": "completed", "output": [{ "type": "function_call", "call_id": "c", "name": "greet", "arguments": call["arguments"] }] })
            }
        };
        let model = model.base_url(&url).max_tokens(48).field("temperature", 0);
        let first = skills_runtime::Reply::from_value(provider, &first).unwrap();
        let dispatcher = skills_runtime::Dispatcher::builder(
            served::builder().unwrap().registry().clone().only(["greet"]).unwrap(),
        );
        let (agent, mut talk) = (
            Agent::new(dispatcher.built_ins(false).build().unwrap(), Primed(model, Some(first).into()))
                .max_steps(2),
            talk(),
        );
        agent.run(&mut talk, "Call the greet tool for Ada.").await.unwrap();
        let turn = agent.run(&mut talk, "Call the greet tool for Bob.").await.unwrap();
        assert!(
            turn.calls.iter().any(|(_, outcome)| outcome.text() == "Hello, Bob!"),
            "{provider:?}: {turn:?}"
        );
    }
}
