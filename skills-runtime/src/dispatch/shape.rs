//! From how a call ended to what the model is told.

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};

use skills_core::__private::keywords::sentence;
use skills_core::__private::{Cause, Failure, Output};
use skills_core::{Caller, ErrorClass};

use super::outcome::{Failed, Incident, Success};
use super::secrets::Secrets;
use super::stop::Stop;
use crate::arguments::{MAX_FAULTS, words};
use crate::registry::Skill;
use crate::{Fault, FaultKind, redaction};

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

#[inline]
pub(super) fn success(output: Output) -> Success {
    let rendered = if let Output::Content(content) = &output { content.to_string() } else { String::new() };
    Success { output, rendered }
}

#[cold]
pub(super) fn failure(stop: Stop, name: &str, skill: Option<&Skill>, secrets: &Secrets) -> Failed {
    // With a secret in play, the cause keeps only its text.
    let scrubbed =
        |cause: Cause| if secrets.is_empty() { cause } else { secrets.scrub(chain(&*cause)).into() };
    let may_have_acted = skill.is_some_and(|skill| !skill.effects.safe_to_repeat());
    let shows_errors = skill.and_then(Skill::descriptor).is_some_and(|descriptor| descriptor.show_errors);
    match stop {
        Stop::UnknownSkill(near) => unknown(name, &near),
        Stop::ReplyCutOff => {
            let detail = "your reply was cut off, so none of its calls ran; send fewer or shorter ones";
            arguments("The call did not run.", vec![Fault::explained(FaultKind::CutOff, "", detail)])
        }
        Stop::Refused { reason, retryable } => business(&reason, retryable),
        Stop::Arguments(faults) => arguments(&format!("`{name}` did not run."), faults),
        Stop::Returned(error) => match error.into() {
            Failure::Invalid { path, message } => arguments(
                &format!("`{name}` refused its arguments."),
                vec![Fault::explained(FaultKind::Invalid, secrets.scrub(path), secrets.scrub(message))],
            ),
            Failure::Rejected { message, retryable } => business(&secrets.scrub(message), Some(retryable)),
            // Whether it would pass on a second try is for the error's own words to say.
            Failure::Internal(cause) if shows_errors => business(&secrets.scrub(chain(&*cause)), None),
            Failure::Internal(cause) => internal(name, "failed", scrubbed(cause), false),
        },
        Stop::Broken(cause) => internal(name, "failed", scrubbed(cause), false),
        Stop::Crashed(cause) => internal(name, "failed", scrubbed(cause), may_have_acted),
        Stop::TimedOut(limit) => Failed {
            is_unsettled: may_have_acted,
            ..internal(name, "timed out", format!("timed out after {limit:?}").into(), may_have_acted)
        },
    }
}

fn failed(class: ErrorClass, text: String) -> Failed {
    Failed { class, text, faults: Vec::new(), incident: None, is_unsettled: false }
}

fn unknown(name: &str, near: &[String]) -> Failed {
    let advice = match near {
        [] => "Use only the tools that you were given.".into(),
        near => format!("Did you mean `{}`?", near.join("` or `")),
    };
    failed(ErrorClass::Arguments, format!("There is no tool named {}. {advice}", words::quoted(name)))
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
    Failed { faults, ..failed(ErrorClass::Arguments, text) }
}

fn business(message: &str, retryable: Option<bool>) -> Failed {
    let advice = match retryable {
        Some(true) => " Trying again later may help.",
        Some(false) => " Repeating this call will not help.",
        None => "",
    };
    failed(ErrorClass::Business, format!("Not done: {}{advice}", sentence(message)))
}

fn internal(name: &str, what: &str, cause: Cause, may_have_acted: bool) -> Failed {
    // Each `RandomState` has keys of its own, seeded by the system.
    let reference = format!("{:012x}", RandomState::new().hash_one(()) >> 16);
    let caution =
        if may_have_acted { " It may have taken effect: check that before you call it again." } else { "" };
    let text = format!(
        "The service behind `{name}` {what}. This is not an answer to the request, and not the user's fault.{caution} \
         Reference: {reference}"
    );
    Failed { incident: Some(Incident { reference, cause }), ..failed(ErrorClass::Internal, text) }
}

/// An error's text, and that of each error behind it.
pub(super) fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let texts: Vec<_> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    texts.join(": ")
}
