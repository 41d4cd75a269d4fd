//! How a call ended.

use std::sync::Arc;

use skills_core::__private::{Cause, Output};
use skills_core::{Content, ErrorClass};

use super::Reason;
use super::results::DONE;
use crate::registry::Skill;
use crate::{Approval, Fault, Repair};

/// How a call ended. Send [`Outcome::text`] to the model; the rest is for the host.
#[must_use]
pub struct Outcome {
    pub(super) skill: Option<Arc<Skill>>,
    pub(super) repairs: Vec<Repair>,
    pub(super) ending: Result<Success, Box<Failed>>,
    pub(super) is_cached: bool,
}

pub(crate) struct Success {
    /// Whole, and redacted.
    pub output: Output,
    /// Absent where the model gets the output's own text and there is nothing more to say.
    pub shown: Option<Box<Shown>>,
}

#[derive(Default)]
pub(crate) struct Shown {
    pub text: String,
    /// For mixed content that was cut: all of its text, and the parts that the model gets.
    pub whole: Option<String>,
    pub content: Option<Content>,
    pub handle: Option<String>,
    pub task: Option<String>,
    pub found: Vec<String>,
    pub is_cut: bool,
    /// It hands on the result of an `ephemeral` skill.
    pub is_ephemeral: bool,
}

impl Success {
    pub fn whole(output: Output) -> Self {
        let mut success = Self { output, shown: None };
        if let Output::Content(_) = success.output {
            success.shown();
        }
        success
    }

    pub fn shown(&mut self) -> &mut Shown {
        let text = || super::results::text_of(&self.output).into_owned();
        self.shown.get_or_insert_with(|| Box::new(Shown { text: text(), ..Shown::default() }))
    }
}

pub(crate) struct Failed {
    pub class: ErrorClass,
    pub reason: Reason,
    pub text: String,
    pub faults: Vec<Fault>,
    pub incident: Option<Incident>,
    pub approval: Option<Approval>,
    /// The wait ended, and an effect that is not safe to repeat may still be under way.
    pub is_unsettled: bool,
}

pub(crate) struct Incident {
    pub reference: String,
    pub cause: Cause,
}

impl Outcome {
    /// What the model should be told, whether the call succeeded or not. A long result is cut to
    /// its budget, and ends with how to get the rest.
    pub fn text(&self) -> &str {
        self.shown().map_or_else(|| self.whole_text(), |shown| &shown.text)
    }

    /// The same, without the cut.
    pub fn whole_text(&self) -> &str {
        match &self.ending {
            Ok(Success { output: Output::Text(text) | Output::Json(text), .. }) => text,
            Ok(success) => {
                success.shown.as_ref().map_or(DONE, |shown| shown.whole.as_ref().unwrap_or(&shown.text))
            }
            Err(failed) => &failed.text,
        }
    }

    /// Whether [`Outcome::text`] is a part or a summary of the result.
    pub fn is_cut(&self) -> bool {
        self.shown().is_some_and(|shown| shown.is_cut)
    }

    /// What `read_more` takes to give the next part.
    pub fn handle(&self) -> Option<&str> {
        self.shown()?.handle.as_deref()
    }

    /// The task that a `background` skill started.
    pub fn task_id(&self) -> Option<&str> {
        self.shown()?.task.as_deref()
    }

    /// The skills that `find_skills` has told the model of. Add them to its next list of tools.
    pub fn found_skills(&self) -> &[String] {
        self.shown().map_or(&[], |shown| &shown.found)
    }

    /// What is to be approved, after [`CallOptions::defer_approval`](crate::CallOptions::defer_approval).
    pub fn awaited_approval(&self) -> Option<&Approval> {
        self.failed()?.approval.as_ref()
    }

    /// Whether the result came from the cache.
    pub fn is_cached(&self) -> bool {
        self.is_cached
    }

    /// Whether the result should be left out of later turns: it is an `ephemeral` skill's, or a part of one.
    pub fn is_ephemeral(&self) -> bool {
        let is_own = self.skill.as_ref().is_some_and(|skill| skill.handling.ephemeral);
        !self.is_error()
            && self.shown().map_or(is_own, |shown| shown.task.is_none() && (is_own || shown.is_ephemeral))
    }

    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.ending.is_err()
    }

    /// Whose fault the failure is.
    pub fn error_class(&self) -> Option<ErrorClass> {
        self.failed().map(|failed| failed.class)
    }

    /// Why the call failed.
    pub fn reason(&self) -> Option<Reason> {
        self.failed().map(|failed| failed.reason)
    }

    /// The result, if it is JSON and not text. It is never cut.
    pub fn json(&self) -> Option<&str> {
        if let Output::Json(text) = &self.ending.as_ref().ok()?.output { Some(text) } else { None }
    }

    /// What the model should get, if the result is mixed media. Only its text is ever cut.
    pub fn content(&self) -> Option<&Content> {
        let Output::Content(whole) = &self.ending.as_ref().ok()?.output else { return None };
        Some(self.shown().and_then(|shown| shown.content.as_ref()).unwrap_or(whole))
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

    fn shown(&self) -> Option<&Shown> {
        self.ending.as_ref().ok()?.shown.as_deref()
    }

    fn failed(&self) -> Option<&Failed> {
        self.ending.as_ref().err().map(AsRef::as_ref)
    }
}

impl std::fmt::Debug for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Outcome").field("skill", &self.skill()))
            .field("reason", &self.reason())
            .field("text", &self.text())
            .field("repairs", &self.repairs)
            .field("cause", &self.cause())
            .finish_non_exhaustive()
    }
}
