//! A request as each API takes it.

use std::collections::BTreeMap;

use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::{Value, json};
use skills_runtime::Provider;

use super::HttpModel;
use crate::{Error, Request};

const ANTHROPIC_VERSION: &str = "2026-10-21";
const ANTHROPIC_MAX_TOKENS: u32 = 8192;

pub(super) fn url(model: &HttpModel) -> Result<Url, Error> {
    let invalid = || Error::model("the model's URL must look like https://example.com/v1");
    let mut url = Url::parse(&model.base_url)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
        .ok_or_else(invalid)?;
    let action = format!("{}:generateContent", model.model.trim_start_matches("models/"));
    let path: &[&str] = match model.provider {
        Provider::OpenAiResponses => &["responses"],
        Provider::Anthropic => &["messages"],
        Provider::Gemini => &["models", &action],
        _ => &["chat", "completions"],
    };
    url.path_segments_mut().map_err(|()| invalid())?.pop_if_empty().extend(path);
    Ok(url)
}

pub(super) fn headers(model: &HttpModel) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    let (name, scheme) = match model.provider {
        Provider::Anthropic => {
            headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
            ("x-api-key", "")
        }
        Provider::Gemini => ("x-goog-api-key", ""),
        _ => ("authorization", "Bearer "),
    };
    if let Some(key) = model.key() {
        let mut value = HeaderValue::try_from(format!("{scheme}{key}"))
            .map_err(|_| Error::model("the API key has a character that no header can hold"))?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

pub(super) fn body(model: &HttpModel, request: &Request<'_>) -> String {
    let (name, system, messages, limit) = (&model.model, request.system, request.messages, model.max_tokens);
    let body = match model.provider {
        Provider::OpenAiResponses => {
            json!({ "model": name, "instructions": system, "input": messages, "max_output_tokens": limit, "store": false })
        }
        Provider::Anthropic => {
            json!({ "model": name, "system": system, "messages": messages, "max_tokens": limit.unwrap_or(ANTHROPIC_MAX_TOKENS) })
        }
        Provider::Gemini => json!({
            "systemInstruction": system.map(|text| json!({ "parts": [{ "text": text }] })),
            "contents": messages,
            "generationConfig": limit.map(|limit| json!({ "maxOutputTokens": limit })),
        }),
        _ => {
            let system = system.map(|text| json!({ "role": "system", "content": text }));
            json!({ "model": name, "messages": system.iter().chain(messages).collect::<Vec<_>>(), "max_tokens": limit })
        }
    };
    let given = body.as_object().into_iter().flatten().chain(&model.extra).collect::<BTreeMap<_, _>>();
    let fields = given
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| format!("{}:{value}", Value::from(key.as_str())));
    // The tools go in as their own text, which has their parameters in order.
    let tools = request.tools.map(|tools| match model.provider {
        Provider::Gemini => format!(r#""tools":[{{"functionDeclarations":{tools}}}]"#),
        _ => format!(r#""tools":{tools}"#),
    });
    format!("{{{}}}", fields.chain(tools).collect::<Vec<_>>().join(","))
}
