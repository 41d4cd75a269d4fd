//! The host's own code, after each stage.

use std::pin::Pin;

use serde_json::Value;
use skills_core::__private::Failure;
use skills_core::{Caller, Error};

use super::call::Request;
use super::read::Notes;
use super::results::wording;
use super::stop::Stop;
use super::wait::Wait;
use super::{Outcome, Reason};
use crate::registry::Skill;

/// A stage of a call. Its [hooks](crate::DispatcherBuilder::hook) run once it has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The name means a skill and version for this caller. An error refuses the call.
    Resolve,
    /// The caller has the scopes. An error refuses the call.
    Admit,
    /// The arguments are repaired and valid. An error refuses the call.
    Read,
    /// There is a result, whole and redacted, from the skill or the cache. An error withholds it.
    Run,
    /// The model's text is ready, for a success or a failure. An error withholds it.
    Shape,
    /// The record is written. An error is logged.
    Record,
}

/// What a [hook](crate::DispatcherBuilder::hook) is told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The stage that has passed.
    pub stage: Stage,
    /// Who made the call.
    pub caller: Caller,
    /// The name that was called.
    pub skill: String,
    /// Its version, unless the caller has no such skill.
    pub version: Option<semver::Version>,
    /// The arguments as an approver sees them, once they are known to be valid.
    pub arguments: Option<Value>,
    /// At [`Stage::Run`] the whole result, and from then on what the model is told.
    pub text: Option<String>,
    /// From [`Stage::Shape`] on, why the call failed.
    pub reason: Option<Reason>,
}

type Hook = Box<dyn Fn(Checkpoint) -> Pin<Box<dyn Future<Output = Result<(), Error>> + Send>> + Send + Sync>;

#[derive(Default)]
pub(super) struct Hooks(Vec<(Stage, Hook)>);

impl Hooks {
    pub fn add<Fut>(&mut self, stage: Stage, hook: impl Fn(Checkpoint) -> Fut + Send + Sync + 'static)
    where
        Fut: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.0.push((stage, Box::new(move |checkpoint| Box::pin(hook(checkpoint)))));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Runs a stage's hooks in the order that they were added, until one objects.
    pub async fn pass(
        &self,
        stage: Stage,
        request: Request<'_>,
        skill: Option<&Skill>,
        notes: &Notes,
        said: Option<(&str, Option<Reason>)>,
    ) -> Result<(), Stop> {
        for (_, hook) in self.0.iter().filter(|(own, _)| *own == stage) {
            let checkpoint = Checkpoint {
                stage,
                caller: request.caller.clone(),
                skill: request.name.into(),
                version: skill.map(|skill| skill.version.clone()),
                arguments: notes.arguments.as_deref().cloned(),
                text: said.map(|(text, _)| text.into()),
                reason: said.and_then(|(_, reason)| reason),
            };
            let wait = Wait::up_to(request.shared().defaults.patience());
            let verdict = Box::pin(wait.consult(async { hook(checkpoint).await })).await;
            verdict
                .unwrap_or_else(|fault| Err(Error::internal(format!("a hook {fault}"))))
                .map_err(|error| objection(error, notes.has_started))?;
        }
        Ok(())
    }

    pub async fn after(
        &self,
        stage: Stage,
        request: Request<'_>,
        notes: &Notes,
        outcome: &Outcome,
    ) -> Result<(), Stop> {
        let said = Some((outcome.text(), outcome.reason()));
        self.pass(stage, request, outcome.skill.as_deref(), notes, said).await
    }

    /// The outcome, withheld if a hook of the `Shape` stage objects to it.
    pub async fn shaped(&self, request: Request<'_>, notes: &Notes, outcome: Outcome) -> Outcome {
        match self.after(Stage::Shape, request, notes, &outcome).await {
            Ok(()) => outcome,
            Err(objection) => wording::withheld(outcome, objection, request.name, &notes.secrets),
        }
    }
}

fn objection(error: Error, has_started: bool) -> Stop {
    match (error.into(), has_started) {
        (Failure::Internal(cause) | Failure::Unsettled(cause), false) => Stop::Broken(cause),
        (Failure::Internal(cause) | Failure::Unsettled(cause), true) => Stop::Crashed(cause),
        (
            Failure::Rejected { message, .. }
            | Failure::Invalid { message, .. }
            | Failure::Relayed { text: message, .. },
            true,
        ) => Stop::Withheld(message),
        (Failure::Rejected { message, retryable }, false) => {
            Stop::refused(Reason::Blocked, message, Some(retryable))
        }
        (Failure::Relayed { class, text }, false) => Stop::Returned(Error::relayed(class, text)),
        (Failure::Invalid { path, message }, false) => Stop::Returned(Error::invalid(message).at(path)),
    }
}
