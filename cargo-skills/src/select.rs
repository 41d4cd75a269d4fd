//! `select`, and the ranking that `eval` shares.

use std::io::Write;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish};
use skills_embed::{Endpoint, Hybrid};
use skills_runtime::{Manifest, Search, Selector, Similarity};

use crate::cli::{Ranking, Select};
use crate::terminal::{self, BOLD, harmless};
use crate::{Verdict, queries};

/// By words, and by meaning if that was asked for.
pub struct Ranker(Option<Box<dyn Similarity>>);

impl Ranker {
    pub async fn new(options: &Ranking) -> Result<Self> {
        let Some(model) = &options.embed else { return Ok(Self(None)) };
        let Some(url) = &options.embed_url else { return local(model.as_deref()).await.map(Some).map(Self) };
        let model = model.as_ref().ok_or_else(|| anyhow!("name the endpoint's model: --embed=NAME"))?;
        let endpoint = Endpoint::new(url, model).map_err(|error| anyhow!(error))?;
        let endpoint = std::env::var(skills_cli::__private::model::KEY_VARIABLE)
            .into_iter()
            .fold(endpoint, Endpoint::api_key);
        Ok(Self(Some(Box::new(Hybrid::new(endpoint)))))
    }

    pub async fn search<'a>(&self, selector: &'a Selector, message: &'a str) -> Result<Search<'a>> {
        let mut search = selector.search(message);
        if let Some(similarity) = &self.0 {
            search.consult(&**similarity).await.map_err(|error| anyhow!("{error}"))?;
        }
        Ok(search)
    }
}

#[cfg(feature = "local-models")]
async fn local(model: Option<&str>) -> Result<Box<dyn Similarity>> {
    let model = skills_embed::LocalModel::load(model.unwrap_or(skills_embed::LocalModel::MULTILINGUAL)).await;
    Ok(Box::new(Hybrid::new(model.map_err(|error| anyhow!(error))?)))
}

#[cfg(not(feature = "local-models"))]
#[allow(clippy::unused_async, reason = "it stands in for one that waits")]
async fn local(_: Option<&str>) -> Result<Box<dyn Similarity>> {
    anyhow::bail!(
        "this build runs no models; install it with `--features local-models`, or name a server with --embed-url"
    )
}

/// It is drawn only on a terminal.
pub fn progress_bar(length: usize) -> ProgressBar {
    ProgressBar::new(length as u64).with_finish(ProgressFinish::AndClear)
}

pub async fn run(options: &Select, manifest: &Manifest, out: &mut impl Write) -> Result<Verdict> {
    let messages: Vec<_> = match &options.queries {
        Some(path) => queries::read(path)?.into_iter().map(|case| case.message).collect(),
        None => options.message.iter().cloned().collect(),
    };
    let (selector, ranker, bar) =
        (Selector::new(manifest), Ranker::new(&options.ranking).await?, progress_bar(messages.len()));
    for message in bar.wrap_iter(messages.iter()) {
        let search = ranker.search(&selector, message).await?;
        let selection =
            options.ranking.top.map_or_else(|| search.offered(Selector::TOP), |top| search.best(top));
        if options.json {
            terminal::json(&serde_json::to_string(&selection.names().collect::<Vec<_>>())?, out)?;
            continue;
        }
        if options.queries.is_some() {
            writeln!(out, "{BOLD}{}{BOLD:#}", harmless(message))?;
        }
        for skill in selection.skills() {
            let why = skill.brought_by.as_ref().map(|other| format!("  (with {other})")).unwrap_or_default();
            writeln!(out, "{:5.2}  {}", skill.score, harmless(&format!("{}{why}", skill.name)))?;
        }
        if selection.skills().is_empty() {
            writeln!(out, "No skill matches.")?;
        }
    }
    Ok(Verdict::Fine)
}
