//! How skills are doing, from their audit records.
//!
//! ```no_run
//! use skills_inspector::usage::{Calls, Filter, Source};
//!
//! # async fn report() -> std::io::Result<()> {
//! let usage = Calls::read(&Source::new("audit.jsonl"), None).await?.usage(&Filter::default());
//! println!("{} calls, of which {} succeeded", usage.total.calls, usage.total.succeeded);
//! # Ok(())
//! # }
//! ```

mod filter;
mod names;
mod parse;
mod report;
mod signals;
mod source;
mod summary;

use std::collections::HashSet;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt};
use skills_runtime::__shared::micros;
use skills_runtime::{BuiltIn, Registry};

pub use filter::Filter;
use names::{Interner, Name, Names};
use parse::{Mention, Parsed, Row};
pub use report::{Loop, Parameter, Skipped, Stats, Surge, Usage, VersionUsage, WrongPick};
pub use source::Source;

/// About 3 GB of memory.
const MAX_CALLS: usize = 20_000_000;

/// The calls of a [`Source`], in a form that is quick to report on.
pub struct Calls {
    source: Source,
    names: Names,
    /// By time.
    rows: Vec<Row>,
    mentions: Vec<Mention>,
    /// By task.
    endings: HashMap<u64, Row>,
    polled: HashSet<Name>,
    skipped: Option<Skipped>,
}

impl Calls {
    /// Reads the records of the calls that began at `since` or later. Lines that are no records, such
    /// as a last one that a crash tore, are counted and passed over.
    ///
    /// # Errors
    /// When the source cannot be read, has no records but other text, is of a later format, or has
    /// over 20 million calls in that time.
    pub async fn read(source: &Source, since: Option<SystemTime>) -> io::Result<Self> {
        let (interner, from) = (Arc::new(Interner::default()), since.map_or(0, micros));
        let parse = |chunk| {
            let interner = Arc::clone(&interner);
            async move { tokio::task::spawn_blocking(move || parse::chunk(&chunk?, from, &interner)).await? }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        let mut chunks = pin!(source.chunks(since).await?.map(parse).buffered(threads + 1));
        let mut all = Parsed::default();
        while let Some(parsed) = chunks.try_next().await.map_err(|error: io::Error| source.named(&error))? {
            all.append(parsed);
            if all.rows.len() > MAX_CALLS {
                return Err(source.named(&"it has over 20 million calls; ask for a shorter time"));
            }
        }
        let Parsed { mut rows, mentions, endings, skipped, records, .. } = all;
        if let Some(Skipped { first_line, cause, is_torn: false, .. }) =
            skipped.as_ref().filter(|_| records == 0)
        {
            return Err(source.named(&format!("it has no audit records; line {first_line}: {cause}")));
        }
        let endings: HashMap<_, _> = endings.into_iter().map(|ending| (ending.task, ending)).collect();
        for row in rows.iter_mut().filter(|row| row.task != 0) {
            row.take_ending(endings.get(&row.task));
        }
        rows.sort_by_key(|row| row.time);
        let names = interner.finish();
        let polled = names.find(BuiltIn::QueryTaskResult.name()).into_iter().collect();
        Ok(Self { source: source.clone(), names, rows, mentions, endings, polled, skipped })
    }

    /// Takes the `repeatable` skills of this registry to be polled, and so in no loop.
    #[must_use]
    pub fn polling(mut self, registry: &Registry) -> Self {
        self.polled.extend(registry.repeatable().filter_map(|name| self.names.find(name)));
        self
    }

    /// The report on the calls that pass the filter.
    pub fn usage(&self, filter: &Filter) -> Usage {
        summary::usage(self, filter)
    }

    /// How many pass the filter.
    pub fn count(&self, filter: &Filter) -> usize {
        self.matching(filter).count()
    }

    /// The records of the latest calls that pass the filter, as JSON. Each call has one, or two with its task's end.
    ///
    /// # Errors
    /// When the source cannot be read again.
    pub async fn latest(&self, filter: &Filter, skip: usize, take: usize) -> io::Result<Vec<Vec<String>>> {
        let (rows, mut calls): (Vec<_>, _) =
            (self.matching(filter).rev().skip(skip).take(take).collect(), Vec::new());
        let reader = self.source.open().await?;
        for row in rows {
            let mut records = Vec::new();
            for row in [Some(row), self.endings.get(&row.task)].into_iter().flatten() {
                records.extend(reader.record(row).await?);
            }
            calls.extend((!records.is_empty()).then_some(records));
        }
        Ok(calls)
    }
}

impl std::fmt::Debug for Calls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Calls").field("count", &self.rows.len()).finish_non_exhaustive()
    }
}
