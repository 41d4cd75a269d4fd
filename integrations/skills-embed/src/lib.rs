//! Rank skills by meaning as well as by words.
//!
//! An [`Embedder`] turns texts into vectors: a [`LocalModel`], an [`Endpoint`], or your own.
//! [`Hybrid`] caches them and gives the dispatcher its comparisons.
//!
//! ```no_run
//! # async fn build(builder: skills_runtime::DispatcherBuilder) -> Result<(), skills_embed::EmbedError> {
//! use skills_embed::{Hybrid, LocalModel};
//!
//! let model = LocalModel::load(LocalModel::MULTILINGUAL).await?;
//! let dispatcher = builder.similarity(Hybrid::new(model)).build()?;
//! # Ok(())
//! # }
//! ```

mod cache;
mod endpoint;
#[cfg(feature = "local")]
mod hub;
mod hybrid;
#[cfg(feature = "local")]
mod local;

pub use endpoint::Endpoint;
pub use hybrid::Hybrid;
#[cfg(feature = "local")]
pub use local::LocalModel;

/// Why texts could not be embedded.
pub type EmbedError = Box<dyn std::error::Error + Send + Sync>;

/// Turns texts into vectors that are near each other when the texts mean alike.
pub trait Embedder: Send + Sync + 'static {
    /// Differs whenever the vectors would. Cached ones are kept under it.
    fn identity(&self) -> String;

    /// One vector for each text, all of one length.
    fn embed(&self, texts: &[&str]) -> impl Future<Output = Result<Vec<Vec<f32>>, EmbedError>> + Send;
}

/// `SKILLS_CACHE`, or a folder in the user's cache.
fn cache_folder() -> Option<std::path::PathBuf> {
    std::env::var_os("SKILLS_CACHE").map(Into::into).or_else(|| Some(dirs::cache_dir()?.join("skills")))
}

/// It is drawn only on a terminal.
fn progress_bar(length: u64, message: String, unit: &str) -> indicatif::ProgressBar {
    let style =
        indicatif::ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {unit}, {{eta}} left"));
    let bar = indicatif::ProgressBar::new(length)
        .with_message(message)
        .with_finish(indicatif::ProgressFinish::AndClear);
    style.into_iter().fold(bar, indicatif::ProgressBar::with_style)
}
