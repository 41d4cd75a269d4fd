//! The cancellation and progress that a skill may take. Each is made only if it does.

use std::cell::OnceCell;

use skills_core::__private::Signals;
use skills_core::{Cancellation, Progress, ProgressUpdate};
use tokio::sync::watch;

use super::call::Request;
use super::secrets::Secrets;
use crate::arguments::words;
use crate::registry::Skill;

const MAX_MESSAGE_CHARS: usize = 500;

/// Where a task's progress goes.
pub(super) type Latest = watch::Sender<Option<ProgressUpdate>>;

#[derive(Default)]
pub(super) struct Taken {
    pub cancellation: OnceCell<Cancellation>,
    pub latest: OnceCell<Latest>,
}

pub(super) struct Offered<'a> {
    pub request: Request<'a>,
    pub skill: &'a Skill,
    pub secrets: &'a Secrets,
    pub taken: &'a Taken,
}

impl Signals for Offered<'_> {
    fn cancellation(&self) -> Cancellation {
        self.taken.cancellation.get_or_init(Cancellation::new).clone()
    }

    fn progress(&self) -> Progress {
        let listener = if self.request.starts_task(self.skill) {
            let latest = self.taken.latest.get_or_init(Latest::default).clone();
            std::sync::Arc::new(move |update| drop(latest.send_replace(Some(update))))
        } else if let Some(listener) = self.request.options.progress.clone() {
            listener
        } else {
            return Progress::default();
        };
        let secrets = self.secrets.clone();
        Progress::new(move |mut update| {
            update.message = words::clipped(&secrets.scrub(update.message), MAX_MESSAGE_CHARS);
            listener(update);
        })
    }
}
