//! `chat`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use serde_json::json;
use skills_agent::{Agent, Conversation, Ending, Event, HttpModel, RunOptions, Turn};
use skills_runtime::{Cancellation, DispatcherBuilder, Outcome, ToolCall};

use crate::cli::{Chat, Common, Exit};
use crate::setup::{self, Purpose, Started};
use crate::{call, host, terminal};

pub async fn run(builder: DispatcherBuilder, common: &Common, chat: Chat) -> Result<Exit> {
    let model = chat.model.model()?;
    host::log_for_people(common);
    let Started { dispatcher, caller, .. } = setup::start(builder, common, Purpose::Calling).await?;
    host::note_hidden(&dispatcher, &caller);
    let agent = Agent::new(dispatcher.clone(), model).max_steps(chat.max_steps).plan(chat.plan);
    let agent = chat.system.iter().fold(agent, Agent::system);
    let ended = talk(&agent, Conversation::new(caller), &chat, common.json).await;
    host::end(&dispatcher).await;
    ended
}

async fn talk(
    agent: &Agent<HttpModel>,
    mut conversation: Conversation,
    chat: &Chat,
    json: bool,
) -> Result<Exit> {
    let mut exit = Exit::Done;
    loop {
        let message = match &chat.message {
            Some(message) => message.clone(),
            None => match next_line().await? {
                Some(line) if line.trim().is_empty() => continue,
                Some(line) => line,
                None => return Ok(exit),
            },
        };
        let stop = Cancellation::new();
        let mut options = RunOptions::new().cancellation(stop.clone()).events(show);
        if let Some(approver) = call::approver(chat.approval.yes) {
            options = options.approver(approver);
        }
        exit = match host::interruptible(agent.run_with(&mut conversation, &message, &options), &stop).await {
            Ok(turn) => report(&turn, json)?,
            Err(error) => {
                terminal::complain(&error.into());
                Exit::Internal
            }
        };
        // Only a person at a terminal can decide what should follow a turn that went wrong.
        if chat.message.is_some() || !(matches!(exit, Exit::Done) || io::stdin().is_terminal()) {
            return Ok(exit);
        }
    }
}

async fn next_line() -> Result<Option<String>> {
    if io::stdin().is_terminal() {
        anstream::eprint!("{}> {0:#}", terminal::BOLD);
    }
    let line = tokio::select! { line = host::read_line() => line?, () = host::interrupted() => None };
    Ok(line.map(|line| line.trim_start_matches('\u{FEFF}').into()))
}

/// Neither arguments nor results are shown, since they may hold secrets.
fn show(event: Event<'_>) {
    match event {
        Event::Planned(subtasks) => host::note(&format!("subtasks: {}", subtasks.join("; "))),
        Event::Retrying(error, wait) => host::note(&format!("{error}; trying again in {wait:.1?}")),
        Event::Progress(call, update) => host::note(&format!("{}: {update}", call.name)),
        Event::Called(call, outcome) => host::note(&format!("{}: {}", call.name, ending_of(outcome))),
        _ => {}
    }
}

fn ending_of(outcome: &Outcome) -> &'static str {
    outcome.reason().map_or("ok", skills_runtime::Reason::as_str)
}

fn report(turn: &Turn, json: bool) -> Result<Exit> {
    let (ending, why) = match &turn.ending {
        Ending::Answered => ("answered", None),
        Ending::StepLimit => {
            ("step_limit", Some("the model had not answered at the step limit; see --max-steps".into()))
        }
        Ending::Silent => ("silent", Some("the model said nothing".into())),
        Ending::CutOff(reason) => ("cut_off", Some(format!("the model's reply was cut off: {reason}"))),
        _ => ("cancelled", Some("the turn was cancelled".to_owned())),
    };
    if json {
        let call = |(call, outcome): &(ToolCall, Outcome)| json!({ "skill": call.name, "outcome": ending_of(outcome) });
        let turn = json!({ "ending": ending, "text": turn.text, "calls": turn.calls.iter().map(call).collect::<Vec<_>>() });
        terminal::print(|out| Ok(terminal::json(&turn.to_string(), out)?))?;
    } else if !turn.text.trim().is_empty() {
        terminal::data(&turn.text)?;
    }
    Ok(why.map_or(Exit::Done, |why| {
        terminal::tell(skills_runtime::Severity::Warning, &why);
        Exit::Business
    }))
}
