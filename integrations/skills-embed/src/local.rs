//! A sentence-transformers model of the BERT family, on the CPU.

use std::path::Path;
use std::sync::Arc;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use rayon::prelude::*;
use serde_json::Value;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{EmbedError, Embedder, hub};

/// Small batches keep every core busy, since much of the model's work is on one thread.
const BATCH_TOKENS: usize = 256;

/// A model that runs in this process. It is a hundred times slower in a debug build.
#[derive(Clone)]
pub struct LocalModel(Arc<Loaded>);

struct Loaded {
    bert: BertModel,
    tokenizer: Tokenizer,
    pools_first_token: bool,
    identity: String,
}

impl LocalModel {
    /// The default, for some fifty languages. It is a download of 480 MB.
    pub const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

    /// Loads a folder, or else the model of that name on Hugging Face, which is fetched once.
    /// `HF_ENDPOINT` and `HF_TOKEN` are heeded.
    pub async fn load(name_or_folder: &str) -> Result<Self, EmbedError> {
        let folder = if Path::new(name_or_folder).is_dir() {
            name_or_folder.into()
        } else {
            hub::fetch(name_or_folder).await?
        };
        let loaded = tokio::task::spawn_blocking(move || Loaded::read(&folder)).await?;
        Ok(Self(Arc::new(
            loaded.map_err(|cause| format!("cannot load the model `{name_or_folder}`: {cause}"))?,
        )))
    }
}

impl Loaded {
    fn read(folder: &Path) -> Result<Self, EmbedError> {
        let bytes = |file: &str| std::fs::read(folder.join(file)).map_err(|error| format!("{file}: {error}"));
        let text = |file: &str| {
            std::fs::read_to_string(folder.join(file))
                .map(|text| text.trim_start_matches('\u{FEFF}').to_owned())
        };
        let json = |file: &str| match text(file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound && file != "config.json" => {
                Ok(Value::Null)
            }
            read => read
                .and_then(|text| Ok(serde_json::from_str(&text)?))
                .map_err(|error| format!("{file}: {error}")),
        };
        let (config, pooling, modules) =
            (json("config.json")?, json("1_Pooling/config.json")?, json("modules.json")?);
        if config["model_type"] != "bert" {
            return Err(format!(
                "its type is {}, and only \"bert\" runs here; serve it behind an endpoint",
                config["model_type"]
            )
            .into());
        }
        let pools_first_token = pooling["pooling_mode_cls_token"] == true;
        if modules.to_string().contains(".Dense")
            || (pooling["pooling_mode_mean_tokens"] == false && !pools_first_token)
        {
            return Err("it needs more than mean or first-token pooling; serve it behind an endpoint".into());
        }
        let config: Config = serde_json::from_value(config)?;
        let wanted = json("sentence_bert_config.json")?["max_seq_length"]
            .as_u64()
            .and_then(|length| usize::try_from(length).ok());
        let max_length = wanted.unwrap_or(usize::MAX).min(config.max_position_embeddings);
        let mut tokenizer = Tokenizer::from_bytes(
            text("tokenizer.json").map_err(|error| format!("tokenizer.json: {error}"))?,
        )?;
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length, ..TruncationParams::default() }))?;
        let weights = bytes("model.safetensors")?;
        // The last layers change in any retraining, and hashing all the weights would take a second.
        let identity = format!(
            "{} {} {max_length} {pools_first_token}",
            weights.len(),
            crate::cache::digest(&weights[weights.len().saturating_sub(8 << 20)..])
        );
        let bert = BertModel::load(
            VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?,
            &config,
        )?;
        Ok(Self { bert, tokenizer, pools_first_token, identity })
    }

    fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        let encoded = self.tokenizer.encode_batch(texts, true)?;
        let mut order: Vec<_> = encoded.iter().map(tokenizers::Encoding::get_ids).enumerate().collect();
        order.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
        let (mut batches, mut rest) = (Vec::new(), &order[..]);
        while let Some((_, longest)) = rest.first() {
            let similar = rest.iter().take_while(|(_, ids)| 2 * ids.len() > longest.len()).count();
            let batch;
            (batch, rest) = rest.split_at((BATCH_TOKENS / longest.len().max(1)).min(similar).max(1));
            batches.push(batch);
        }
        let pooled: Vec<_> = batches.par_iter().map(|batch| self.forward(batch)).collect::<Result<_, _>>()?;
        let mut vectors: Vec<_> = order.iter().map(|(at, _)| *at).zip(pooled.into_iter().flatten()).collect();
        vectors.sort_by_key(|(at, _)| *at);
        Ok(vectors.into_iter().map(|(_, vector)| vector).collect())
    }

    /// The first text is the longest. The sum stands for the mean, since only its direction counts.
    fn forward(&self, batch: &[(usize, &[u32])]) -> candle_core::Result<Vec<Vec<f32>>> {
        let shape = (batch.len(), batch[0].1.len());
        let padded = |fill: fn(&u32) -> u32| {
            let rows = batch
                .iter()
                .flat_map(|(_, ids)| ids.iter().map(fill).chain(std::iter::repeat(0)).take(shape.1));
            Tensor::from_vec(rows.collect(), shape, &Device::Cpu)
        };
        let (ids, mask) = (padded(|id| *id)?, padded(|_| 1)?);
        let tokens = self.bert.forward(&ids, &ids.zeros_like()?, Some(&mask))?;
        if self.pools_first_token {
            return tokens.get_on_dim(1, 0)?.to_vec2();
        }
        tokens.broadcast_mul(&mask.to_dtype(DType::F32)?.unsqueeze(2)?)?.sum(1)?.to_vec2()
    }
}

impl Embedder for LocalModel {
    fn identity(&self) -> String {
        self.0.identity.clone()
    }

    async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let (model, texts) = (Arc::clone(&self.0), texts.iter().map(|&text| text.to_owned()).collect());
        tokio::task::spawn_blocking(move || model.embed(texts)).await?
    }
}

impl std::fmt::Debug for LocalModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LocalModel").finish_non_exhaustive()
    }
}
