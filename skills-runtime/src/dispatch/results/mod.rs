//! The stage `shape`: from how a call ended to what the model is told.

mod budget;
mod built_in;
mod claim;
mod pages;
pub(super) mod wording;

use std::borrow::Cow;

use skills_core::__private::Output;
use skills_core::Caller;

use super::stop::Stop;
use crate::redaction;
use crate::registry::Skill;
pub use budget::Oversized;
pub(super) use budget::{MAX_KEPT_BYTES, Summariser, budgeted, fits, plainly_fits};
pub(super) use built_in::built_in;
pub(super) use claim::{claim, honoured};

/// What a skill that returns `()` is said to have answered. Some providers refuse an empty result.
pub(super) const DONE: &str = "Done.";

pub(crate) fn text_of(output: &Output) -> Cow<'_, str> {
    match output {
        Output::Text(text) | Output::Json(text) => text.into(),
        Output::Nothing => DONE.into(),
        Output::Content(content) => content.to_string().into(),
    }
}

/// A result that cannot be redacted is withheld.
pub(super) fn redacted(output: Output, skill: &Skill, caller: &Caller) -> Result<Output, Stop> {
    let mut applying = skill.redactions.iter().filter(|redaction| redaction.applies_to(caller)).peekable();
    match &output {
        _ if applying.peek().is_none() => Ok(output),
        Output::Nothing => Ok(output),
        Output::Json(json) => {
            redaction::hide(json, applying).map(Output::Json).map_err(|error| Stop::Crashed(error.into()))
        }
        Output::Text(_) | Output::Content(_) => {
            Err(Stop::Crashed("its result is not JSON, so it cannot be redacted".into()))
        }
    }
}
