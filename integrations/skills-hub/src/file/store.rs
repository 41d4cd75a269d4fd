//! `[store]`.

use std::path::PathBuf;

use serde::Deserialize;
use skills_store::Settings;

use super::wording::Span;
use super::{Fault, Source, Text};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Store {
    path: Option<Text>,
    url_env: Option<Text>,
    keep_records: Option<Span>,
    keep_tasks: Option<Span>,
    keep_pages: Option<Span>,
    lease: Option<Span>,
}

impl Store {
    pub fn located(self, source: &mut Source<'_>) -> Result<(PathBuf, Settings), Fault> {
        let location = match (&self.path, &self.url_env) {
            (Some(_), Some(variable)) => {
                return Err(Fault::at(variable, "a store has `path` or `url_env`, not both"));
            }
            (Some(path), None) if path.get_ref().contains("://") => {
                return Err(Fault::at(path, "a URL goes in an environment variable, which `url_env` names"));
            }
            (Some(path), None) => source.directory().join(path.get_ref()),
            (None, Some(variable)) => {
                let url = source.secret(variable.get_ref()).map_err(|cause| Fault::at(variable, cause))?;
                // Taken for a path, it would give each replica a database of its own.
                if !url.contains("://") {
                    return Err(Fault::at(variable, "that variable must hold a postgres:// URL"));
                }
                url.into()
            }
            (None, None) => source.path.with_extension("db"),
        };
        let [keep_records, keep_tasks, keep_pages, lease] =
            [self.keep_records, self.keep_tasks, self.keep_pages, self.lease]
                .map(|span| span.and_then(|span| span.0));
        Ok((
            location,
            Settings {
                keep_records,
                keep_tasks,
                keep_pages,
                lease: lease.unwrap_or(Settings::default().lease),
                takes_over: true,
            },
        ))
    }
}
