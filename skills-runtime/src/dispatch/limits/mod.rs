//! How often, how many at once and how long: each policy costs nothing until a skill uses it.

mod cache;
mod concurrency;
mod digest;
mod loops;
mod rate;
mod surge;

use std::num::NonZero;
use std::time::Duration;

use skills_core::spec::{Limit, Rate};

use super::CallOptions;
use crate::registry::Skill;
pub(super) use cache::{Cache, Lookup};
pub(super) use concurrency::{Gates, Permits};
pub(super) use digest::Digests;
pub(super) use loops::{Attempt, Loops};
pub(super) use rate::spend;
pub use surge::Surge;
pub(super) use surge::Surges;

const TIMEOUT: Duration = Duration::from_secs(60);
const TASK_TIMEOUT: Duration = Duration::from_secs(3600);
const MAX_OUTPUT: usize = 2000;

/// The limits of a skill that sets none of its own.
pub(super) struct Defaults {
    pub timeout: Option<Duration>,
    pub rate: Option<Rate>,
    pub concurrency: Option<NonZero<u32>>,
    pub cache: Option<Duration>,
    /// Until the host sets it, a front end may.
    pub max_output: Option<Limit<usize>>,
}

impl Default for Defaults {
    fn default() -> Self {
        Self { timeout: Some(TIMEOUT), rate: None, concurrency: None, cache: None, max_output: None }
    }
}

fn own_or<T, U>(own: Option<Limit<T>>, convert: fn(T) -> U, default: Option<U>) -> Option<U> {
    own.map_or(default, |limit| Option::from(limit).map(convert))
}

impl Defaults {
    /// Whether a call to any skill must pass a policy before it runs.
    pub fn guard_all(&self) -> bool {
        self.rate.is_some() || self.concurrency.is_some() || self.cache.is_some()
    }

    pub fn has_budget(&self) -> bool {
        self.max_output != Some(Limit::None)
    }

    /// For the host's own code and storage, which are bounded even where skills are not.
    pub fn patience(&self) -> Duration {
        self.timeout.map_or(TIMEOUT, |timeout| timeout.max(TIMEOUT))
    }

    pub fn timeout(&self, skill: &Skill) -> Option<Duration> {
        let default =
            self.timeout.map(|usual| if skill.handling.background { usual.max(TASK_TIMEOUT) } else { usual });
        own_or(skill.limits.timeout_ms, Duration::from_millis, default)
    }

    pub fn rate(&self, skill: &Skill) -> Option<Rate> {
        own_or(skill.limits.rate, |rate| rate, self.rate)
    }

    pub fn concurrency(&self, skill: &Skill) -> Option<NonZero<u32>> {
        own_or(skill.limits.concurrency, |cap| cap, self.concurrency)
    }

    /// A skill that is asked the same again and again is waiting for something to change.
    pub fn cache(&self, skill: &Skill) -> Option<Duration> {
        let default = self.cache.filter(|_| !skill.handling.repeatable);
        own_or(skill.limits.cache_ms, Duration::from_millis, default)
            .filter(|_| skill.effects.read_only && !skill.handling.background)
    }

    #[inline]
    pub fn max_output(&self, skill: &Skill, options: &CallOptions) -> Option<usize> {
        let default = own_or(self.max_output, |chars| chars, options.max_output.or(Some(MAX_OUTPUT)));
        own_or(skill.limits.max_output, |chars| chars.get() as usize, default).filter(|_| !options.is_uncut)
    }
}
