//! Which skills a message selects, and which read alike.

use std::ops::Range;

use axum::Json;
use serde::Deserialize;
use serde_json::{Value, json};
use skills_runtime::{Overlap, Selector};

use super::{Answer, Shared, off_the_executor};

/// The text in pieces, of which every second is marked. A browser does not count in bytes.
fn pieces<'a>(text: &'a str, marks: &[Range<usize>]) -> Vec<&'a str> {
    let edges: Vec<_> = [0]
        .into_iter()
        .chain(marks.iter().flat_map(|mark| [mark.start, mark.end]))
        .chain([text.len()])
        .collect();
    edges.windows(2).map(|edges| &text[edges[0]..edges[1]]).collect()
}

#[derive(Deserialize)]
pub(super) struct Message {
    agent: String,
    message: String,
}

pub(super) async fn select(app: Shared, Json(Message { agent, message }): Json<Message>) -> Answer {
    let (dispatcher, caller) = (app.settings.dispatcher.view(), app.caller(&agent)?);
    let selection = dispatcher.select(&caller, &message, Selector::TOP).await;
    let skills = selection.skills().iter().map(|skill| {
        let summary = dispatcher.spec(&caller, &skill.name).map(|spec| spec.summary().to_owned());
        let message = pieces(&message, &dispatcher.selector().matches(&message, &skill.name));
        json!({ "name": skill.name, "summary": summary, "score": skill.score, "brought_by": skill.brought_by, "message": message })
    });
    Ok(Json(skills.collect()))
}

pub(super) async fn overlaps(app: Shared) -> Answer {
    let catalogue = app.catalogue.current(&app.settings.dispatcher).await?;
    let pair = |Overlap { finding, sides, .. }: &Overlap| {
        let sides = sides
            .each_ref()
            .map(|side| json!({ "name": side.skill, "text": pieces(&side.text, &side.shared) }));
        json!({ "finding": finding, "sides": sides })
    };
    off_the_executor(move || Json(catalogue.manifest.overlaps().iter().map(pair).collect::<Value>())).await
}
