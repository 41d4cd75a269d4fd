//! Cosines between a message and every skill.

use std::path::PathBuf;
use std::sync::Arc;

use skills_runtime::Similarity;
use skills_runtime::store::Stored;
use tokio::sync::Mutex;

use crate::cache::Cache;
use crate::{EmbedError, Embedder};

const BATCH: usize = 64;
/// For the live skills and the views that are still on an earlier set.
const MAX_SETS: usize = 4;

type Vectors = Arc<Vec<Vec<f32>>>;

/// An embedder as the dispatcher's [`Similarity`].
///
/// Skills are embedded when they are first needed, with a progress bar on a terminal, and cached on
/// disk by their text. A user's message is never stored.
pub struct Hybrid<E> {
    embedder: E,
    cache: Option<Cache>,
    /// The latest last. It is locked while a set is embedded, so that this happens once.
    sets: Mutex<Vec<(Arc<[String]>, Vectors)>>,
}

impl<E: Embedder> Hybrid<E> {
    /// With the cache in `SKILLS_CACHE`, or else in the user's cache folder.
    pub fn new(embedder: E) -> Self {
        Self { embedder, cache: None, sets: Mutex::default() }.cache(crate::cache_folder())
    }

    /// Another folder for the cache, or `None` for none.
    #[must_use]
    pub fn cache(self, folder: impl Into<Option<PathBuf>>) -> Self {
        Self { cache: folder.into().map(|folder| Cache::new(&folder, &self.embedder.identity())), ..self }
    }

    async fn skills(&self, texts: &Arc<[String]>) -> Result<Vectors, EmbedError> {
        let mut sets = self.sets.lock().await;
        if let Some((_, vectors)) = sets.iter().find(|(known, _)| Arc::ptr_eq(known, texts)) {
            return Ok(Arc::clone(vectors));
        }
        let earlier: std::collections::HashMap<_, _> =
            sets.iter().flat_map(|(texts, vectors)| texts.iter().zip(&**vectors)).collect();
        let known = |text: &String| {
            earlier.get(text).map(|vector| (*vector).clone()).or_else(|| self.cache.as_ref()?.get(text))
        };
        let mut vectors: Vec<_> = texts.iter().map(|text| known(text).unwrap_or_default()).collect();
        let mut missing: Vec<_> = (0..texts.len()).filter(|at| vectors[*at].is_empty()).collect();
        // Texts of one length need the least padding.
        missing.sort_by_key(|at| texts[*at].len());
        let bar = crate::progress_bar(missing.len() as u64, "Embedding skills".into(), "{pos}/{len}");
        for batch in missing.chunks(BATCH) {
            let embedded =
                self.embed(&batch.iter().map(|at| texts[*at].as_str()).collect::<Vec<_>>()).await?;
            let saved = self.cache.iter().try_for_each(|cache| {
                batch.iter().zip(&embedded).try_for_each(|(at, vector)| cache.put(&texts[*at], vector))
            });
            if let Err(cause) = saved {
                tracing::warn!(%cause, "vectors could not be cached");
            }
            batch.iter().zip(embedded).for_each(|(at, vector)| vectors[*at] = vector);
            bar.inc(batch.len() as u64);
        }
        let (vectors, excess) = (Arc::new(vectors), (sets.len() + 1).saturating_sub(MAX_SETS));
        sets.drain(..excess);
        sets.push((Arc::clone(texts), Arc::clone(&vectors)));
        Ok(vectors)
    }

    /// Each has a length of 1.
    async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let mut vectors = self.embedder.embed(texts).await?;
        if vectors.len() != texts.len()
            || vectors.iter().any(|vector| vector.is_empty() || !dot(vector, vector).is_finite())
        {
            return Err(format!(
                "the embedder did not give a finite vector for each of {} texts",
                texts.len()
            )
            .into());
        }
        for vector in &mut vectors {
            let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
            for number in vector {
                *number /= length;
            }
        }
        Ok(vectors)
    }
}

/// In lanes, since the compiler may not reorder a sum of floats itself.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut lanes) = (a.as_chunks::<16>(), b.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

impl<E: Embedder> Similarity for Hybrid<E> {
    fn compare<'a>(&'a self, intents: &'a [&'a str], skills: &'a Arc<[String]>) -> Stored<'a, Vec<Vec<f32>>> {
        Box::pin(async move {
            let (skills, intents) = (self.skills(skills).await?, self.embed(intents).await?);
            if intents.iter().chain(&*skills).any(|vector| vector.len() != intents[0].len()) {
                return Err(
                    "the vectors differ in length; if the model has changed under its name, empty the cache"
                        .into(),
                );
            }
            Ok(intents.iter().map(|intent| skills.iter().map(|skill| dot(intent, skill)).collect()).collect())
        })
    }
}

impl<E> std::fmt::Debug for Hybrid<E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hybrid").finish_non_exhaustive()
    }
}
