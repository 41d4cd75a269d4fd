//! An OpenAI-compatible `/embeddings`.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::{EmbedError, Embedder};

const TIMEOUT: Duration = Duration::from_secs(60);
/// Servers refuse a text that is longer than their model reads.
const MAX_TEXT_CHARS: usize = 2000;
const MAX_COMPLAINT_CHARS: usize = 300;

/// Any server with OpenAI's embeddings API. It is sent the skills' texts and each message.
pub struct Endpoint {
    url: String,
    model: String,
    api_key: Option<String>,
    client: reqwest::Client,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    /// `base_url` is such as `https://api.openai.com/v1`.
    pub fn new(base_url: &str, model: impl Into<String>) -> Result<Self, EmbedError> {
        let client = reqwest::Client::builder()
            .timeout(TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self {
            url: format!("{}/embeddings", base_url.trim_end_matches('/')),
            model: model.into(),
            api_key: None,
            client,
        })
    }

    /// Sent as a bearer token.
    #[must_use]
    pub fn api_key(self, key: impl Into<String>) -> Self {
        Self { api_key: Some(key.into()), ..self }
    }
}

impl Embedder for Endpoint {
    fn identity(&self) -> String {
        format!("{} {}", self.url, self.model)
    }

    async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let input: Vec<String> =
            texts.iter().map(|text| text.chars().take(MAX_TEXT_CHARS).collect()).collect();
        let request = self.client.post(&self.url).header("content-type", "application/json");
        let request = self.api_key.iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let response =
            request.body(json!({ "model": self.model, "input": input }).to_string()).send().await?;
        let (status, body) = (response.status(), response.text().await?);
        if !status.is_success() {
            let body = self
                .api_key
                .iter()
                .fold(body, |body, key| body.replace(key, skills_runtime::__private::HIDDEN));
            let complaint: String = body.chars().take(MAX_COMPLAINT_CHARS).collect();
            return Err(format!("the embeddings endpoint answered {status}: {complaint}").into());
        }
        let mut answer: Answer = serde_json::from_str(&body)
            .map_err(|error| format!("the endpoint's answer holds no embeddings: {error}"))?;
        answer.data.sort_by_key(|embedding| embedding.index);
        Ok(answer.data.into_iter().map(|embedding| embedding.embedding).collect())
    }
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Endpoint").field("model", &self.model).finish_non_exhaustive()
    }
}
