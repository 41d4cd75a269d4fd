//! How a call ended.

use std::sync::Arc;

use skills_core::__private::{Cause, Output};
use skills_core::{Content, ErrorClass};

use crate::registry::Skill;
use crate::{Fault, Repair};

/// What a skill that returns `()` is said to have answered. Some providers refuse an empty result.
const DONE: &str = "Done.";

/// How a call ended. Send [`Outcome::text`] to the model; the rest is for the host.
#[must_use]
pub struct Outcome {
    pub(super) skill: Option<Arc<Skill>>,
    pub(super) repairs: Vec<Repair>,
    pub(super) ending: Result<Success, Box<Failed>>,
}

#[derive(Debug)]
pub(super) struct Success {
    pub output: Output,
    /// The text of mixed content.
    pub rendered: String,
}

#[derive(Debug)]
pub(super) struct Failed {
    pub class: ErrorClass,
    pub text: String,
    pub faults: Vec<Fault>,
    pub incident: Option<Incident>,
    /// The wait ended, and an effect that is not safe to repeat may still be under way.
    pub is_unsettled: bool,
}

#[derive(Debug)]
pub(super) struct Incident {
    pub reference: String,
    pub cause: Cause,
}

impl Outcome {
    /// What the model should be told, whether the call succeeded or not.
    pub fn text(&self) -> &str {
        match &self.ending {
            Ok(success) => match &success.output {
                Output::Text(text) | Output::Json(text) => text,
                Output::Nothing => DONE,
                Output::Content(_) => &success.rendered,
            },
            Err(failed) => &failed.text,
        }
    }

    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.ending.is_err()
    }

    /// Whose fault the failure is.
    pub fn error_class(&self) -> Option<ErrorClass> {
        self.failed().map(|failed| failed.class)
    }

    /// The result, if it is JSON and not text.
    pub fn json(&self) -> Option<&str> {
        if let Output::Json(text) = &self.ending.as_ref().ok()?.output { Some(text) } else { None }
    }

    /// The result, if it is mixed media.
    pub fn content(&self) -> Option<&Content> {
        if let Output::Content(content) = &self.ending.as_ref().ok()?.output { Some(content) } else { None }
    }

    /// What was wrong with the arguments: the first 20 faults.
    pub fn faults(&self) -> &[Fault] {
        self.failed().map_or(&[], |failed| &failed.faults)
    }

    /// What was mended in the arguments.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }

    /// Why the service failed. The model is never told this.
    pub fn cause(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        Some(&*self.failed()?.incident.as_ref()?.cause)
    }

    /// The id of an internal failure, which the model is told and the log has.
    pub fn reference(&self) -> Option<&str> {
        Some(&self.failed()?.incident.as_ref()?.reference)
    }

    /// The skill that was called, or `None` if this agent has none of that name.
    pub fn skill(&self) -> Option<&str> {
        Some(&self.skill.as_ref()?.name)
    }

    /// The version that was called.
    pub fn version(&self) -> Option<&semver::Version> {
        Some(&self.skill.as_ref()?.version)
    }

    pub(super) fn is_unsettled(&self) -> bool {
        self.failed().is_some_and(|failed| failed.is_unsettled)
    }

    fn failed(&self) -> Option<&Failed> {
        self.ending.as_ref().err().map(AsRef::as_ref)
    }
}

impl std::fmt::Debug for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Outcome").field("skill", &self.skill()))
            .field("error_class", &self.error_class())
            .field("text", &self.text())
            .field("repairs", &self.repairs)
            .field("cause", &self.cause())
            .finish_non_exhaustive()
    }
}
