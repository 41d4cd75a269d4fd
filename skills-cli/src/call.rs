//! `call`.

use std::io::{self, IsTerminal, Read};
use std::pin::Pin;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::{Value, json};
use skills_runtime::{
    Approval, CallOptions, Caller, Cancellation, Dispatcher, DispatcherBuilder, ErrorClass, Outcome, Part,
    Reason, Severity,
};

use crate::cli::{Call, Common, Exit, Trailing};
use crate::flags::Words;
use crate::setup::{Purpose, Setup, Started};
use crate::{host, terminal, view};

/// Enough for the dispatcher to see that the arguments are over its limit.
const MAX_INPUT: u64 = skills_runtime::__private::MAX_ARGUMENT_BYTES as u64 + (1 << 20);

pub async fn run(builder: DispatcherBuilder, common: Common, call: Call) -> Result<Exit> {
    let (name, rest) = call.words.split_first().context("name a skill")?;
    // The file may have the skill, and may itself be named among the flags.
    let setup = Setup::new(builder).configured(&common).await?;
    let (_, trailing) = sorted(&setup, name, rest);
    let setup = setup.configured(&trailing.common).await?;
    let (words, trailing) = sorted(&setup, name, rest);
    let common = common.and(trailing.common);
    host::log_for_people(&common);
    let Started { dispatcher, caller, .. } = setup.start(&common, Purpose::Calling).await?;
    let ran =
        answer(&dispatcher, &caller, &common, name, &words, call.approval.yes || trailing.approval.yes).await;
    host::end(&dispatcher).await;
    ran
}

/// Which flags are the skill's depends on its version, and that on flags. Any version will do for that.
fn sorted(setup: &Setup, name: &str, flags: &[String]) -> (Words, Trailing) {
    let manifest = setup.builder.registry().only([name]).and_then(|skill| skill.manifest()).ok();
    let declared = manifest.as_ref().and_then(|manifest| manifest.offered().next());
    let words = Words::sort(flags, declared.map_or(&Value::Null, |spec| spec.parameters.as_value()));
    let trailing = Trailing::try_parse_from(&words.own).unwrap_or_else(|error| error.exit());
    (words, trailing)
}

async fn answer(
    dispatcher: &Dispatcher,
    caller: &Caller,
    common: &Common,
    name: &str,
    words: &Words,
    is_approved: bool,
) -> Result<Exit> {
    let spec = dispatcher.spec(caller, name);
    if words.wants_help {
        let needed = spec.iter().flat_map(|spec| spec.access.scopes.clone());
        terminal::print(|out| {
            view::show(&dispatcher.manifest(&caller.clone().scopes(needed))?, name, common.json, out)
        })?;
        return Ok(Exit::Done);
    }
    let arguments =
        match arguments(words, spec.as_ref().map_or(&Value::Null, |spec| spec.parameters.as_value())) {
            Ok(arguments) => arguments,
            Err(error) => {
                terminal::complain(&error);
                return Ok(Exit::Arguments);
            }
        };
    let stop = Cancellation::new();
    let mut options = CallOptions::new().one_shot().cancellation(stop.clone());
    let approver = approver(is_approved);
    let has_approver = approver.is_some();
    options = approver.into_iter().fold(options, CallOptions::approver);
    if io::stderr().is_terminal() {
        options = options.progress(|update| host::note(&update.to_string()));
    }
    let outcome = host::interruptible(dispatcher.call_with(caller, name, &arguments, &options), &stop).await;
    report(&outcome, common.json)?;
    match outcome.reason() {
        Some(Reason::NotApproved) if !has_approver => {
            host::note("if the user agrees, call it again with --yes");
        }
        Some(Reason::MissingScope) => host::note("--scopes says which scopes the caller has"),
        _ => {}
    }
    Ok(match outcome.error_class() {
        None => Exit::Done,
        Some(ErrorClass::Business) => Exit::Business,
        Some(ErrorClass::Arguments) => Exit::Arguments,
        Some(ErrorClass::Internal) => Exit::Internal,
    })
}

fn arguments(words: &Words, schema: &Value) -> Result<String> {
    let takes_any = schema["properties"].as_object().is_some_and(|properties| !properties.is_empty());
    match (&words.plain[..], words.object(schema)) {
        ([], Some(object)) => Ok(object),
        ([], None) if !takes_any || io::stdin().is_terminal() => Ok("{}".into()),
        ([], None) => piped(),
        ([dash], None) if dash == "-" => piped(),
        ([text], None) => Ok(text.clone()),
        _ => {
            anyhow::bail!("give the arguments as one JSON object in quotes, or as `--parameter value` pairs")
        }
    }
}

fn piped() -> Result<String> {
    let text = io::read_to_string(io::stdin().take(MAX_INPUT))
        .context("cannot read the arguments from standard input")?;
    let text = text.trim_start_matches('\u{FEFF}');
    Ok(if text.trim().is_empty() { "{}" } else { text }.into())
}

/// `None` if there is nobody to ask.
pub fn approver(
    is_approved: bool,
) -> Option<impl Fn(Approval) -> Pin<Box<dyn Future<Output = bool> + Send>>> {
    let has_user = io::stdin().is_terminal() && io::stderr().is_terminal();
    (is_approved || has_user)
        .then_some(move |approval| Box::pin(async move { is_approved || ask(approval).await }) as _)
}

async fn ask(approval: Approval) -> bool {
    let question = terminal::harmless(&format!("Allow `{}`?\n{:#}", approval.skill, approval.arguments));
    anstream::eprint!("{question}\n[y/N] ");
    host::read_line()
        .await
        .ok()
        .flatten()
        .is_some_and(|answer| ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

fn report(outcome: &Outcome, json: bool) -> Result<()> {
    if json {
        return terminal::print(|out| Ok(terminal::json(&as_json(outcome), out)?));
    }
    if outcome.is_error() {
        terminal::tell(Severity::Error, outcome.text());
        return Ok(());
    }
    terminal::data(outcome.text())
}

/// The result is put in as its own text, which keeps its order and its numbers.
fn as_json(outcome: &Outcome) -> String {
    let part = |part: &Part| match part {
        Part::Image(media) | Part::Audio(media) => {
            json!({ "mime_type": media.mime_type, "base64": data_encoding::BASE64.encode(&media.data) })
        }
        Part::Resource { uri, mime_type, text } => {
            json!({ "uri": uri, "mime_type": mime_type, "text": text })
        }
        text => json!({ "text": text.to_string() }),
    };
    let about = json!({ "ok": !outcome.is_error(), "skill": outcome.skill(), "version": outcome.version(), "repairs": outcome.repairs() });
    let (key, value) = match (outcome.json(), outcome.content()) {
        _ if outcome.is_error() => {
            let (class, faults) = (outcome.error_class(), outcome.faults());
            ("error", json!({ "class": class, "message": outcome.text(), "faults": faults, "reference": outcome.reference() }).to_string())
        }
        (Some(json), _) => ("result", json.into()),
        (_, Some(content)) => ("result", content.parts().iter().map(part).collect::<Value>().to_string()),
        _ => ("result", json!(outcome.text()).to_string()),
    };
    format!(r#"{},"{key}":{value}}}"#, about.to_string().trim_end_matches('}'))
}
