//! What the model is told about a call that failed.

use std::fmt::Write;

use skills_core::__private::keywords::sentence;
use skills_core::__private::{CAUTION, Cause, Failure, chain};
use skills_core::ErrorClass;

use crate::__shared::random_id;
use crate::arguments::{MAX_FAULTS, words};
use crate::dispatch::outcome::{Failed, Incident};
use crate::dispatch::secrets::Secrets;
use crate::dispatch::stop::{Reason, Stop};
use crate::registry::Skill;
use crate::{Fault, FaultKind, Outcome};

/// An error is no result, so it is clipped and not paged.
const MAX_MESSAGE_CHARS: usize = 4000;

#[cold]
pub(crate) fn failure(stop: Stop, name: &str, skill: Option<&Skill>, secrets: &Secrets) -> Failed {
    // With a secret in play, the cause keeps only its text.
    let scrubbed =
        |cause: Cause| if secrets.is_empty() { cause } else { secrets.scrub(chain(&*cause)).into() };
    let may_have_acted = skill.is_some_and(|skill| !skill.effects.safe_to_repeat());
    let shows_errors =
        skill.and_then(Skill::descriptor).is_some_and(|descriptor| descriptor.keys().show_errors);
    let told = |message: String| words::clipped(&secrets.scrub(message), MAX_MESSAGE_CHARS);
    match stop {
        Stop::UnknownSkill { near, is_denied } => unknown(name, &near, is_denied),
        Stop::ReplyCutOff => {
            let detail = "your reply was cut off, so none of its calls ran; send fewer or shorter ones";
            arguments("The call did not run.", vec![Fault::explained(FaultKind::CutOff, "", detail)])
        }
        Stop::Refused { reason, words, retryable } => business(reason, &told(words), retryable),
        Stop::AwaitingApproval(approval) => Failed {
            approval: Some(*approval),
            ..business(Reason::AwaitingApproval, &format!("`{name}` is waiting for approval"), None)
        },
        Stop::Withheld(words) => {
            let text = format!("`{name}` ran, but its result is withheld: {}", sentence(&told(words)));
            failed(ErrorClass::Business, Reason::Blocked, text)
        }
        Stop::Cancelled { has_started } => {
            let is_unsettled = has_started && may_have_acted;
            let text =
                format!("The call to `{name}` was cancelled.{}", if is_unsettled { CAUTION } else { "" });
            Failed { is_unsettled, ..failed(ErrorClass::Business, Reason::Cancelled, text) }
        }
        Stop::Arguments(faults) => {
            let faults = faults.into_iter().map(|fault| without_secrets(fault, skill, secrets));
            arguments(&format!("`{name}` did not run."), faults.collect())
        }
        Stop::Returned(error) => match error.into() {
            Failure::Invalid { path, message } => arguments(
                &format!("`{name}` refused its arguments."),
                vec![Fault::explained(FaultKind::Invalid, told(path), told(message))],
            ),
            Failure::Rejected { message, retryable } => {
                business(Reason::Rejected, &told(message), Some(retryable))
            }
            // Whether it would pass on a second try is for the error's own words to say.
            Failure::Internal(cause) if shows_errors => {
                business(Reason::Rejected, &told(chain(&*cause)), None)
            }
            Failure::Internal(cause) => internal(name, "failed", scrubbed(cause), false),
            Failure::Unsettled(cause) => Failed {
                is_unsettled: may_have_acted,
                ..internal(name, "failed", scrubbed(cause), may_have_acted)
            },
            Failure::Relayed { class, text } => {
                Failed { is_unsettled: may_have_acted && text.contains(CAUTION), ..worded(class, told(text)) }
            }
        },
        Stop::Broken(cause) => internal(name, "failed", scrubbed(cause), false),
        Stop::Unavailable(cause) => {
            internal(name, "is unavailable for now, so the call did not run", cause, false)
        }
        Stop::Crashed(cause) => internal(name, "failed", scrubbed(cause), may_have_acted),
        Stop::Interrupted => {
            let caution = if may_have_acted || skill.is_none() { CAUTION } else { "" };
            let text = format!("The task of `{name}` was interrupted when its service stopped.{caution}");
            failed(ErrorClass::Internal, Reason::Interrupted, text)
        }
        Stop::TimedOut(limit) => Failed {
            is_unsettled: may_have_acted,
            reason: Reason::TimedOut,
            ..internal(name, "timed out", format!("timed out after {limit:?}").into(), may_have_acted)
        },
    }
}

/// An outcome whose text a hook objects to. A failure stays what it was for the host and for its batch.
pub(crate) fn withheld(mut outcome: Outcome, objection: Stop, name: &str, secrets: &Secrets) -> Outcome {
    match &mut outcome.ending {
        Ok(_) => outcome.ending = Err(Box::new(failure(objection, name, outcome.skill.as_deref(), secrets))),
        Err(failed) => {
            let caution = if failed.text.contains(CAUTION) { CAUTION } else { "" };
            failed.text =
                format!("The call to `{name}` did not succeed, and the reason is withheld.{caution}");
        }
    }
    outcome
}

/// A secret may also have been sent in the wrong place, even inside encoded JSON.
fn without_secrets(fault: Fault, skill: Option<&Skill>, secrets: &Secrets) -> Fault {
    let names = skill.and_then(|skill| skill.prepared().ok()).map_or(&[][..], |prepared| &prepared.secrets);
    let is_harmless =
        |text: &String| !secrets.may_be_in(text) && !names.iter().any(|name| text.contains(name));
    Fault { received: fault.received.filter(is_harmless), ..fault }
}

pub(crate) fn failed(class: ErrorClass, reason: Reason, text: String) -> Failed {
    Failed { class, reason, text, faults: Vec::new(), incident: None, approval: None, is_unsettled: false }
}

/// A failure of which only the class and the words are left.
pub(crate) fn worded(class: ErrorClass, text: String) -> Failed {
    let reason = match class {
        ErrorClass::Arguments => Reason::InvalidArguments,
        ErrorClass::Business => Reason::Rejected,
        ErrorClass::Internal => Reason::Failed,
    };
    failed(class, reason, text)
}

fn unknown(name: &str, near: &[String], is_denied: bool) -> Failed {
    let advice = match near {
        [] => "Use only the tools that you were given.".into(),
        near => format!("Did you mean `{}`?", near.join("` or `")),
    };
    let reason = if is_denied { Reason::Denied } else { Reason::UnknownSkill };
    failed(ErrorClass::Arguments, reason, format!("There is no tool named {}. {advice}", words::quoted(name)))
}

fn arguments(opening: &str, mut faults: Vec<Fault>) -> Failed {
    let mut text = format!("{opening} Fix the following and call it again:");
    for fault in faults.iter().take(MAX_FAULTS) {
        let _ = write!(text, "\n- {fault}");
    }
    if faults.len() > MAX_FAULTS {
        faults.truncate(MAX_FAULTS);
        let _ = write!(text, "\nThese are the first {MAX_FAULTS} faults; there are more.");
    }
    Failed { faults, ..failed(ErrorClass::Arguments, Reason::InvalidArguments, text) }
}

fn business(reason: Reason, message: &str, retryable: Option<bool>) -> Failed {
    let advice = match retryable {
        Some(true) => " Trying again later may help.",
        Some(false) => " Repeating this call will not help.",
        None => "",
    };
    failed(ErrorClass::Business, reason, format!("Not done: {}{advice}", sentence(message)))
}

fn internal(name: &str, what: &str, cause: Cause, may_have_acted: bool) -> Failed {
    let reference = random_id::<6>();
    let caution = if may_have_acted { CAUTION } else { "" };
    let text = format!(
        "The service behind `{name}` {what}. This is not an answer to the request, and not the user's fault.{caution} \
         Reference: {reference}"
    );
    Failed {
        incident: Some(Incident { reference, cause }),
        ..failed(ErrorClass::Internal, Reason::Failed, text)
    }
}
