use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Lets a skill say how far it has come: to an MCP client, a task's status or the host.
///
/// A parameter of this type appears in no schema. The default one tells nobody.
///
/// ```
/// use skills_core::{Progress, skill};
///
/// /// Import files.
/// #[skill(background)]
/// fn import(files: &[String], progress: &Progress) {
///     for (done, file) in files.iter().enumerate() {
///         progress.report(done, files.len(), format_args!("reading {file}"));
///     }
/// }
///
/// import(&["a.csv".into()], &Progress::new(|update| assert_eq!(update.message, "reading a.csv")));
/// ```
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(ProgressUpdate) + Send + Sync>>);

/// What a skill said through [`Progress`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProgressUpdate {
    /// How many steps are done.
    pub done: usize,
    /// How many there are, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// What is happening. It may be empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl Progress {
    /// Tells `listener`, on the skill's own thread.
    pub fn new(listener: impl Fn(ProgressUpdate) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Says that `done` steps of `total` are done. The message is written only if someone listens.
    pub fn report(&self, done: usize, total: impl Into<Option<usize>>, message: impl fmt::Display) {
        if let Some(listener) = &self.0 {
            listener(ProgressUpdate { done, total: total.into(), message: message.to_string() });
        }
    }
}

/// Such as `3 of 12: reading March`.
impl fmt::Display for ProgressUpdate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.done)?;
        self.total.iter().try_for_each(|total| write!(f, " of {total}"))?;
        if self.message.is_empty() { Ok(()) } else { write!(f, ": {}", self.message) }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
