//! How much of a skill a caller gets, and how its calls are handled.

use std::num::NonZero;

use serde::{Deserialize, Serialize};

/// A skill's own limits. Where one is not set, the dispatcher's applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// How many milliseconds a call is waited for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<Limit<u64>>,
    /// How often one agent may call it for one user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<Limit<Rate>>,
    /// How many of its calls may run at once, for all callers together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<Limit<NonZero<u32>>>,
    /// For how many milliseconds a result is used again. Only for a read-only skill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_ms: Option<Limit<u64>>,
    /// How many characters of a result the model gets at first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output: Option<Limit<NonZero<u32>>>,
}

impl Limits {
    /// None is set.
    pub const UNSET: Self =
        Self { timeout_ms: None, rate: None, concurrency: None, cache_ms: None, max_output: None };

    /// Whether none is set.
    pub fn is_unset(&self) -> bool {
        *self == Self::UNSET
    }

    /// These, with `others` where they are not set.
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        Self {
            timeout_ms: self.timeout_ms.or(others.timeout_ms),
            rate: self.rate.or(others.rate),
            concurrency: self.concurrency.or(others.concurrency),
            cache_ms: self.cache_ms.or(others.cache_ms),
            max_output: self.max_output.or(others.max_output),
        }
    }
}

/// One limit, or the word that there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit<T> {
    /// Lifted, whatever the dispatcher's default.
    None,
    /// This much.
    #[serde(untagged)]
    Of(T),
}

impl<T> From<Limit<T>> for Option<T> {
    fn from(limit: Limit<T>) -> Self {
        match limit {
            Limit::None => None,
            Limit::Of(amount) => Some(amount),
        }
    }
}

/// So many calls in so long. All may come at once, and they come back one by one over that time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// How many.
    pub calls: NonZero<u32>,
    /// In how many milliseconds.
    pub per_ms: u64,
}

/// How a skill's calls are treated differently from others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Handling {
    /// A call starts a task and returns its id at once.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
    /// The result is left out of later turns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ephemeral: bool,
    /// The same call again and again is no loop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeatable: bool,
}

impl Handling {
    /// Nothing is different.
    pub const USUAL: Self = Self { background: false, ephemeral: false, repeatable: false };

    /// Whether nothing is different.
    pub fn is_usual(&self) -> bool {
        *self == Self::USUAL
    }
}
