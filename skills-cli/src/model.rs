//! A model, as the command line names it.

use anyhow::{Context, Result, bail};
use clap::Args;
use skills_agent::HttpModel;

/// The key for a server that `--model-url` names. A provider's own is never sent elsewhere.
pub const KEY_VARIABLE: &str = "SKILLS_API_KEY";

#[derive(Args)]
pub struct ModelOptions {
    /// `openai:NAME`, `anthropic:NAME` or `gemini:NAME`; or with --model-url, a name on that server
    #[arg(long, value_name = "MODEL")]
    pub model: Option<String>,
    /// A server such as `http://localhost:8080/v1`, whose key, if it needs one, is in `SKILLS_API_KEY`
    #[arg(long, value_name = "URL", requires = "model")]
    pub model_url: Option<String>,
    /// The most tokens of one reply
    #[arg(long, value_name = "N", requires = "model")]
    pub max_tokens: Option<u32>,
}

impl ModelOptions {
    pub fn model(&self) -> Result<HttpModel> {
        let given = self.model.as_deref().context("name a model with --model")?;
        let mut model = match (given.split_once(':'), &self.model_url) {
            (Some(("openai", name)), _) => HttpModel::openai(name),
            (Some(("anthropic", name)), _) => HttpModel::anthropic(name),
            (Some(("gemini", name)), _) => HttpModel::gemini(name),
            (_, Some(url)) => HttpModel::compatible(url, given),
            (_, None) => {
                bail!("write --model as openai:NAME, anthropic:NAME or gemini:NAME, or add --model-url")
            }
        };
        if let Some(url) = &self.model_url {
            model = std::env::var(KEY_VARIABLE).into_iter().fold(model.base_url(url), HttpModel::api_key);
        }
        Ok(self.max_tokens.into_iter().fold(model, HttpModel::max_tokens))
    }
}
