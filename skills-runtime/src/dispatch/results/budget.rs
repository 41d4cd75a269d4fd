//! Keeping a result within its budget, and the rest within reach.

use std::pin::Pin;

use serde_json::json;
use skills_core::__private::Output;
use skills_core::{Caller, Content, Error, Part};

use super::pages::Pages;
use super::{claim, text_of};
use crate::__shared::random_id;
use crate::arguments::words;
use crate::dispatch::call::Request;
use crate::dispatch::outcome::{Shown, Success};
use crate::dispatch::stop::Stop;
use crate::registry::Skill;

pub(crate) const MAX_KEPT_BYTES: usize = 16 << 20;
const MAX_PAGE_CHARS: usize = 25_000;
/// Room for the longest note.
const NOTE_CHARS: usize = 160;

/// A result that is over its budget, for [the summariser](crate::DispatcherBuilder::summariser).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Oversized {
    /// Who made the call.
    pub caller: Caller,
    /// The skill's name.
    pub skill: String,
    /// The whole result, redacted for this caller.
    pub text: String,
    /// How many characters the summary may have. A longer one is clipped.
    pub max_chars: usize,
}

pub(crate) type Summariser =
    Box<dyn Fn(Oversized) -> Pin<Box<dyn Future<Output = Result<String, Error>> + Send>> + Send + Sync>;

/// The common case, which needs no counting and so no [`budgeted`].
#[inline]
pub(crate) fn plainly_fits(request: Request<'_>, skill: &Skill, output: &Output) -> bool {
    match output {
        Output::Text(text) | Output::Json(text) => request
            .shared()
            .defaults
            .max_output(skill, request.options)
            .is_none_or(|budget| text.len() <= budget),
        Output::Nothing => true,
        Output::Content(_) => false,
    }
}

/// The budget, if the output is over it.
fn exceeded(request: Request<'_>, skill: &Skill, output: &Output) -> Option<usize> {
    (request.shared().defaults.max_output(skill, request.options)).filter(|budget| {
        !plainly_fits(request, skill, output) && text_of(output).chars().nth(*budget).is_some()
    })
}

pub(crate) fn fits(request: Request<'_>, skill: &Skill, output: &Output) -> bool {
    exceeded(request, skill, output).is_none()
}

pub(crate) async fn budgeted(request: Request<'_>, skill: &Skill, output: Output) -> Success {
    let Some(budget) = exceeded(request, skill, &output) else { return Success::whole(output) };
    let whole = text_of(&output);
    let shown = Box::pin(cut(request, skill, &output, &whole, budget)).await;
    Success { output, shown: Some(Box::new(shown)) }
}

async fn cut(request: Request<'_>, skill: &Skill, output: &Output, whole: &str, budget: usize) -> Shown {
    let shared = request.shared();
    // A very small budget is for the result, and the note comes on top.
    let room = if budget >= 2 * NOTE_CHARS { budget - NOTE_CHARS } else { budget };
    let summary = summary(request, skill, whole, room).await;
    let mut pages = Pages::new(whole, matches!(output, Output::Json(_)));
    let head = if summary.is_some() { "" } else { pages.next(room).unwrap_or_default() };

    let id = random_id::<8>();
    let is_kept = shared.has_built_ins && whole.len() <= MAX_KEPT_BYTES && {
        let rest = std::iter::from_fn(|| pages.next(MAX_PAGE_CHARS - NOTE_CHARS)).map(Into::into).collect();
        let saved = shared.stored(|store| store.save_pages(&id, claim(request.caller, skill), rest)).await;
        if let Err(Stop::Unavailable(cause)) = &saved {
            tracing::error!(skill = skill.name, %cause, "the rest of a result could not be kept");
        }
        saved.is_ok()
    };
    let length = whole.chars().count();
    let what = match &summary {
        Some(_) => format!("This is a summary of {length} characters."),
        None => format!("Cut after {} of {length} characters.", head.chars().count()),
    };
    let how = match (is_kept, skill.effects.read_only) {
        (true, _) => read_on(&id, 0),
        (false, true) => "The rest could not be kept; ask for less.".into(),
        (false, false) => {
            "The call succeeded, but the rest could not be kept. Do not repeat the call for it.".into()
        }
    };
    let (note, head_bytes) = (format!("[{what} {how}]"), head.len());
    let shown = match output {
        Output::Content(content) => {
            let content = cut_content(content, head_bytes, summary.into_iter().chain([note]));
            Shown {
                text: content.to_string(),
                whole: Some(whole.into()),
                content: Some(content),
                ..Shown::default()
            }
        }
        _ => Shown { text: format!("{}\n{note}", summary.as_deref().unwrap_or(head)), ..Shown::default() },
    };
    Shown { handle: is_kept.then(|| handle(&id, 0)), is_cut: true, ..shown }
}

pub(super) fn handle(id: &str, index: usize) -> String {
    format!("{id}-{}", index + 1)
}

/// The id and index that a handle was made of.
pub(super) fn parse_handle(handle: &str) -> Option<(&str, usize)> {
    let (id, number) = handle.split_once('-')?;
    Some((id, number.parse::<usize>().ok()?.checked_sub(1)?))
}

pub(super) fn read_on(id: &str, index: usize) -> String {
    format!("For more, call `read_more` with {}.", json!({ "handle": handle(id, index) }))
}

async fn summary(request: Request<'_>, skill: &Skill, whole: &str, max_chars: usize) -> Option<String> {
    let (shared, caller) = (request.shared(), request.caller.clone());
    let summarise = shared.summariser.as_ref()?;
    let oversized = Oversized { caller, skill: skill.name.clone(), text: whole.into(), max_chars };
    let summary =
        request.wait(Some(shared.defaults.patience())).consult(async { summarise(oversized).await }).await;
    // Its error may quote the result, so it is not logged.
    let summary = summary.ok().and_then(Result::ok).filter(|summary| !summary.trim().is_empty());
    if summary.is_none() {
        tracing::warn!(skill = skill.name, "the summariser gave no summary, so the result is cut");
    }
    summary.map(|summary| words::clipped(&summary, max_chars))
}

/// The first bytes of the content's text, all of its media, and then `more`.
fn cut_content(content: &Content, mut bytes: usize, more: impl Iterator<Item = String>) -> Content {
    let kept = content.parts().iter().filter_map(|part| {
        let text = part.to_string();
        let room = std::mem::replace(&mut bytes, 0);
        bytes = room.saturating_sub(text.len() + "\n".len());
        match part {
            Part::Image(_) | Part::Audio(_) => Some(part.clone()),
            _ if room == 0 => None,
            _ if room >= text.len() => Some(part.clone()),
            _ => Some(Part::Text(text[..room].into())),
        }
    });
    kept.chain(more.map(Part::Text)).collect()
}
