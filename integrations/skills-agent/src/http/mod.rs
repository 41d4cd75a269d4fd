//! Hosted models, and the servers that speak their formats.

mod retry;
mod wire;

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::{Map, Value};
use skills_runtime::__private::chain;
use skills_runtime::{Provider, Reply, ReplyError};

use crate::{Error, Event, Model, Request};

const TIMEOUT: Duration = Duration::from_secs(600);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BODY: usize = 64 << 20;
const MAX_COMPLAINT_CHARS: usize = 600;

/// A model behind one of four APIs. Replies are not streamed, and redirects are not followed.
#[must_use]
pub struct HttpModel {
    provider: Provider,
    model: String,
    base_url: String,
    api_key: Option<String>,
    max_tokens: Option<u32>,
    extra: Map<String, Value>,
    retries: Option<u32>,
    timeout: Duration,
    binds_prefix: bool,
    client: OnceLock<Result<reqwest::Client, String>>,
}

/// One request that gave no reply.
struct Failure {
    status: Option<u16>,
    headers: HeaderMap,
    body: Value,
    message: String,
}

impl HttpModel {
    /// OpenAI's Responses API, with the key in `OPENAI_API_KEY`. It is asked to store nothing.
    pub fn openai(model: impl Into<String>) -> Self {
        Self::new(
            Provider::OpenAiResponses,
            model.into(),
            "https://api.openai.com/v1",
            Some("OPENAI_API_KEY"),
        )
    }

    /// Chat Completions at a URL such as `http://localhost:8080/v1`: llama.cpp, Ollama, vLLM and others.
    pub fn compatible(base_url: &str, model: impl Into<String>) -> Self {
        Self::new(Provider::OpenAi, model.into(), base_url, None)
    }

    /// Anthropic's Messages API, with the key in `ANTHROPIC_API_KEY`. It [binds its prefix](Model::binds_prefix).
    pub fn anthropic(model: impl Into<String>) -> Self {
        Self::new(
            Provider::Anthropic,
            model.into(),
            "https://api.anthropic.com/v1",
            Some("ANTHROPIC_API_KEY"),
        )
    }

    /// Gemini's `generateContent`, with the key in `GEMINI_API_KEY`.
    pub fn gemini(model: impl Into<String>) -> Self {
        Self::new(
            Provider::Gemini,
            model.into(),
            "https://generativelanguage.googleapis.com/v1beta",
            Some("GEMINI_API_KEY"),
        )
    }

    fn new(provider: Provider, model: String, base_url: &str, key_variable: Option<&str>) -> Self {
        Self {
            provider,
            model,
            base_url: base_url.into(),
            api_key: key_variable.and_then(|variable| std::env::var(variable).ok()),
            max_tokens: None,
            extra: Map::new(),
            retries: None,
            timeout: TIMEOUT,
            binds_prefix: provider == Provider::Anthropic,
            client: OnceLock::new(),
        }
    }

    /// Another server with the same API, up to and with its version. The provider's key from the
    /// environment is not sent there, so call [`HttpModel::api_key`] afterwards if it needs one.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: url.into(), api_key: None, ..self }
    }

    /// The key, in place of the environment's.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        Self { api_key: Some(key.into()), ..self }
    }

    /// The most tokens of one reply: the provider's default, or for Anthropic 8,192.
    /// Over Chat Completions it is sent as `max_tokens`. OpenAI's reasoning models take only
    /// `.field("max_completion_tokens", n)` there.
    pub fn max_tokens(self, tokens: u32) -> Self {
        Self { max_tokens: Some(tokens), ..self }
    }

    /// Sets a top-level field of every request, such as `reasoning` or `thinking`.
    pub fn field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.extra.insert(name.into(), value.into());
        self
    }

    /// How often a request is sent again: twice, or for Gemini four times, unless this is called.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries: Some(retries), ..self }
    }

    /// How long one request may take: ten minutes unless this is called.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// For Anthropic: `false` lets the tool list follow each message, for a model that does not
    /// think or a server without deferred tools.
    pub fn bind_prefix(self, binds: bool) -> Self {
        Self { binds_prefix: binds && self.provider == Provider::Anthropic, ..self }
    }

    fn key(&self) -> Option<&str> {
        self.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty())
    }

    async fn attempt(&self, request: reqwest::RequestBuilder) -> Result<Reply, Box<Failure>> {
        let broken = |message: String| {
            Box::new(Failure { status: None, headers: HeaderMap::new(), body: Value::Null, message })
        };
        let lost = |error: reqwest::Error| {
            broken(format!("the model could not be reached: {}", chain(&error.without_url())))
        };
        let (mut response, mut bytes) = (request.send().await.map_err(lost)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            bytes.extend(chunk);
            if bytes.len() > MAX_BODY {
                return Err(broken(format!("the model's reply is larger than {} MiB", MAX_BODY >> 20)));
            }
        }
        if response.status().is_success() {
            let unread = |error: ReplyError| {
                Box::new(Failure {
                    body: serde_json::from_slice(&bytes).unwrap_or_default(),
                    ..*broken(error.to_string())
                })
            };
            return Reply::parse(self.provider, &bytes).map_err(unread);
        }
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let message = body["error"]["message"]
            .as_str()
            .map_or_else(|| String::from_utf8_lossy(&bytes), Into::into)
            .into_owned();
        Err(Box::new(Failure {
            status: Some(response.status().as_u16()),
            headers: response.headers().clone(),
            body,
            message,
        }))
    }

    fn error(&self, failure: &Failure) -> Error {
        let message = self.key().map_or_else(
            || failure.message.clone(),
            |key| failure.message.replace(key, skills_runtime::__private::HIDDEN),
        );
        let hint =
            if failure.status == Some(401) && self.key().is_none() { " (no API key was set)" } else { "" };
        Error::Model {
            status: failure.status,
            message: message.chars().take(MAX_COMPLAINT_CHARS).chain(hint.chars()).collect(),
        }
    }
}

impl Model for HttpModel {
    fn provider(&self) -> Provider {
        self.provider
    }

    fn binds_prefix(&self) -> bool {
        self.binds_prefix
    }

    async fn complete(&self, request: Request<'_>) -> Result<Reply, Error> {
        let client = self.client.get_or_init(|| {
            let client = reqwest::Client::builder()
                .connect_timeout(CONNECT_TIMEOUT)
                .redirect(reqwest::redirect::Policy::none());
            client.build().map_err(|error| error.to_string())
        });
        let client = client.as_ref().map_err(Error::model)?;
        let (url, headers, body) = (wire::url(self)?, wire::headers(self)?, wire::body(self, &request));
        let mut retried = 0;
        loop {
            let post =
                client.post(url.clone()).headers(headers.clone()).timeout(self.timeout).body(body.clone());
            let failure = match self.attempt(post).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let error = self.error(&failure);
            let Some(wait) = retry::wait(self.provider, &failure, retried, self.retries) else {
                return Err(error);
            };
            request.tell(Event::Retrying(&error, wait));
            tokio::time::sleep(wait).await;
            retried += 1;
        }
    }
}

impl std::fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HttpModel")
            .field("provider", &self.provider)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
