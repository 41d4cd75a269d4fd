//! Fetching a model's files from Hugging Face, once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::EmbedError;

/// The weights come last, so a folder that has them is whole.
const FILES: [(&str, bool); 6] = [
    ("config.json", true),
    ("tokenizer.json", true),
    ("modules.json", false),
    ("sentence_bert_config.json", false),
    ("1_Pooling/config.json", false),
    ("model.safetensors", true),
];
const SILENCE: Duration = Duration::from_secs(300);

pub(crate) async fn fetch(name: &str) -> Result<PathBuf, EmbedError> {
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let (owner, model) = name.split_once('/').unwrap_or(("sentence-transformers", name));
    if !is_word(owner) || !is_word(model) {
        return Err(format!("`{name}` is neither a folder nor a model's name, such as `owner/model`").into());
    }
    let cache = crate::cache_folder().ok_or("there is no cache folder for the model; set SKILLS_CACHE")?;
    let folder = cache.join("models").join(owner).join(model);
    if folder.join("model.safetensors").exists() {
        return Ok(folder);
    }
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let client = reqwest::Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE).build()?;
    for (file, is_needed) in FILES {
        let request =
            client.get(format!("{}/{owner}/{model}/resolve/main/{file}", hub.trim_end_matches('/')));
        let request = std::env::var("HF_TOKEN").iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let fetched = async {
            let response = request.send().await?;
            if response.status() == 404 && !is_needed {
                return Ok(());
            }
            save(response.error_for_status()?, &folder.join(file), file).await
        };
        fetched.await.map_err(|cause| format!("cannot fetch {file} of `{owner}/{model}`: {cause}"))?;
    }
    Ok(folder)
}

async fn save(mut response: reqwest::Response, path: &Path, label: &str) -> Result<(), EmbedError> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let bar = crate::progress_bar(
        response.content_length().unwrap_or(0),
        format!("Fetching {label}"),
        "{bytes}/{total_bytes}",
    );
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk)?;
        bar.inc(chunk.len() as u64);
    }
    file.persist(path)?;
    Ok(())
}
