//! Calls read out of each provider's reply, and results written back.

use serde_json::{Value, json};
use skills_runtime::{Dispatcher, Provider, Reply};

use crate::support::{caller, only};

/// A reply with some text, some reasoning and one call of each name, and its two kinds of ending.
fn reply(provider: Provider, names: &[&str], is_whole: bool) -> Value {
    let each = |call: &dyn Fn(&str) -> Value, before: Value| {
        [before.as_array().unwrap().clone(), names.iter().map(|name| call(name)).collect()].concat()
    };
    let stop = |whole: &'static str, cut: &'static str| if is_whole { whole } else { cut };
    match provider {
        Provider::OpenAi => {
            let calls = each(
                &|name| json!({ "id": name, "type": "function", "function": { "name": name, "arguments": "" } }),
                json!([]),
            );
            json!({ "choices": [{ "finish_reason": stop("tool_calls", "length"), "message": { "role": "assistant", "content": "Hm.", "tool_calls": calls } }] })
        }
        Provider::OpenAiResponses => {
            let said = json!([
                { "type": "reasoning", "id": "r", "summary": [], "encrypted_content": "SIGNED" },
                { "type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [{ "type": "output_text", "text": "Hm.", "annotations": [] }] },
            ]);
            let output = each(
                &|name| json!({ "type": "function_call", "id": "fc", "call_id": name, "name": name, "arguments": "{}" }),
                said,
            );
            json!({ "status": stop("completed", "incomplete"), "error": null, "output": output })
        }
        Provider::Anthropic => {
            let said = json!([{ "type": "thinking", "thinking": "..", "signature": "SIGNED" }, { "type": "text", "text": "Hm." }]);
            json!({ "stop_reason": stop("tool_use", "max_tokens"), "content": each(&|name| json!({ "type": "tool_use", "id": name, "name": name, "input": {} }), said) })
        }
        Provider::Gemini => {
            let said =
                json!([{ "text": "..", "thought": true, "thoughtSignature": "U0lHTkVE" }, { "text": "Hm." }]);
            let parts = each(&|name| json!({ "functionCall": { "name": name } }), said);
            json!({ "candidates": [{ "finishReason": stop("STOP", "A_NEW_REASON"), "content": { "role": "model", "parts": parts } }] })
        }
        _ => {
            let content = each(
                &|name| json!({ "toolUse": { "toolUseId": name, "name": name, "input": {} } }),
                json!([{ "text": "Hm." }]),
            );
            json!({ "stopReason": stop("tool_use", "max_tokens"), "output": { "message": { "role": "assistant", "content": content } } })
        }
    }
}

const NAMES: [&str; 3] = ["gives_struct", "fails_rejected", "gives_media"];

async fn answered(provider: Provider, is_whole: bool) -> Value {
    let dispatcher = Dispatcher::builder(only(&NAMES)).build().unwrap();
    let reply = Reply::parse(provider, reply(provider, &NAMES, is_whole).to_string()).unwrap();
    assert_eq!((reply.text(), reply.calls().len(), reply.cut_off().is_none()), ("Hm.", 3, is_whole));
    dispatcher.answer(&caller(), &reply).await.into()
}

#[tokio::test]
async fn each_provider_gets_its_turn_back_and_then_the_results() {
    let mut all = json!({});
    for provider in &Provider::ALL[..5] {
        all[format!("{provider:?}")] = answered(*provider, true).await;
    }
    all.sort_all_objects();
    // The vendors' own checkers read this snapshot too.
    insta::assert_snapshot!("messages", format!("{all:#}"));
}

#[tokio::test]
async fn no_call_of_a_cut_off_reply_runs() {
    for provider in &Provider::ALL[..5] {
        let messages = answered(*provider, false).await.to_string();
        assert!(
            messages.matches("none of its calls ran").count() == 3 && !messages.contains("totalCents"),
            "{messages}"
        );
    }
}

#[test]
fn a_body_that_is_no_reply_names_the_cause() {
    for (body, cause) in [
        (r#"{"error":{"message":"overloaded"}}"#, "overloaded"),
        ("<html>", "not JSON"),
        ("{}", "not a whole"),
    ] {
        for provider in &Provider::ALL[..5] {
            assert!(Reply::parse(*provider, body).unwrap_err().to_string().contains(cause));
        }
    }
}
