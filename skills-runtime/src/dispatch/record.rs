//! The last stage: telling the host, through audit sinks, spans and metrics.

use std::sync::OnceLock;
use std::time::{Instant, SystemTime};

use serde_json::Value;
use skills_core::__private::tape::{self, Node};
use skills_core::__private::{Job, chain};
use skills_core::Caller;
use tokio::task::JoinHandle;
use tracing::{Instrument, Span};

use super::call::{Call, Request};
use super::read::Notes;
use super::secrets::Secrets;
use super::stop::Stop;
use super::{Outcome, results, sinks, telemetry};
use crate::__shared::random_id;
use crate::arguments::{HIDDEN, words};
use crate::registry::{Body, Skill};
use crate::{Arguments, Record, RecordKind};

const MAX_SUMMARY_CHARS: usize = 200;
const MAX_NAME_CHARS: usize = 64;
const MAX_UNREADABLE_CHARS: usize = 2000;

/// When a call began, and its span.
pub(super) struct Watch {
    /// Of its records.
    id: OnceLock<String>,
    time: SystemTime,
    since: Instant,
    span: Span,
    /// The task whose end this is.
    pub task: Option<String>,
}

impl Watch {
    #[inline]
    pub fn start(request: Request<'_>) -> Option<Box<Self>> {
        let span = telemetry::span(request);
        (request.shared().is_watched || request.shared().has_metrics || !span.is_disabled()).then(|| {
            Box::new(Self {
                id: OnceLock::new(),
                time: SystemTime::now(),
                since: Instant::now(),
                span,
                task: None,
            })
        })
    }

    /// The span follows the job to the blocking pool or a task.
    pub fn traced(&self, job: Job) -> Job {
        if self.span.is_disabled() { job } else { Box::pin(job.instrument(self.span.clone())) }
    }
}

/// Gives the rest of the writing, if a sink has to wait. That goes on whether or not it is awaited.
#[inline]
pub(super) fn record(call: &Call<'_>, outcome: &Outcome) -> Option<JoinHandle<()>> {
    if outcome.is_error() {
        log_incident(call, outcome);
    }
    let (watch, shared) = (call.watch.as_ref()?, call.request.shared());
    telemetry::end(&watch.span, outcome);
    #[cfg(feature = "metrics")]
    if shared.has_metrics {
        telemetry::count(outcome, watch.task.is_none().then(|| watch.since.elapsed()));
    }
    if shared.sinks.is_empty() { None } else { sinks::deliver(shared, ended(call, watch, outcome)) }
}

#[cold]
fn log_incident(call: &Call<'_>, outcome: &Outcome) {
    if let Some(cause) = outcome.cause() {
        let _entered = call.watch.as_ref().map(|watch| watch.span.enter());
        tracing::error!(
            skill = outcome.skill(),
            agent = call.request.caller.agent(),
            request = call.request.caller.request_id(),
            reference = outcome.reference(),
            cause = chain(cause),
            "a skill failed"
        );
    }
}

/// Records a call with effects before it runs, if a sink wants that.
pub(super) async fn ahead(
    request: Request<'_>,
    skill: &Skill,
    notes: &Notes,
    watch: &Watch,
) -> Result<(), Stop> {
    let shared = request.shared();
    if skill.effects.read_only || !shared.sinks.iter().any(|sink| sink.writes_ahead) {
        return Ok(());
    }
    Box::pin(async {
        let record = Record { version: Some(skill.version.clone()), ..begun(request, notes, watch) };
        sinks::write_ahead(shared, &record).await
    })
    .await
}

fn begun(request: Request<'_>, notes: &Notes, watch: &Watch) -> Record {
    let Request { caller, name, options, .. } = request;
    Record {
        format_version: Record::FORMAT_VERSION,
        id: watch.id.get_or_init(random_id::<16>).clone(),
        kind: RecordKind::Start,
        time: watch.time,
        agent: caller.agent().into(),
        user: caller.user_id().map(Into::into),
        conversation: caller.conversation_id().map(Into::into),
        request: caller.request_id().map(Into::into),
        call: options.id.as_ref().map(|id| words::clipped(id, MAX_SUMMARY_CHARS)),
        skill: words::clipped(name, MAX_NAME_CHARS),
        version: None,
        arguments: notes.arguments.as_deref().map(|arguments| notes.secrets.scrub_value(arguments.clone())),
        repairs: notes.repairs.clone(),
        faults: Vec::new(),
        ran: true,
        cached: false,
        task: watch.task.clone().or_else(|| notes.task.clone()),
        summary: String::new(),
        class: None,
        reason: None,
        cause: None,
        reference: None,
        latency_us: 0,
    }
}

fn ended(call: &Call<'_>, watch: &Watch, outcome: &Outcome) -> Record {
    let (notes, mut begun) = (&call.notes, begun(call.request, &call.notes, watch));
    let sent = || watch.task.is_none().then(|| attempted(call.request, &call.arguments))?;
    Record {
        kind: if watch.task.is_some() { RecordKind::TaskEnd } else { RecordKind::Call },
        version: outcome.version().cloned(),
        arguments: begun.arguments.take().or_else(sent),
        faults: outcome.faults().iter().map(|fault| (fault.kind, fault.path.clone())).collect(),
        ran: notes.has_started,
        cached: outcome.is_cached,
        summary: summary(outcome, &notes.secrets),
        class: outcome.error_class(),
        reason: outcome.reason(),
        cause: outcome.cause().map(|cause| chain(cause)),
        reference: outcome.reference().map(Into::into),
        latency_us: watch.since.elapsed().as_micros().try_into().unwrap_or(u64::MAX),
        ..begun
    }
}

fn summary(outcome: &Outcome, secrets: &Secrets) -> String {
    // Scrubbed first, or the start of a secret could be left.
    let clipped = |text: &str| match secrets {
        _ if secrets.is_empty() => words::clipped(text, MAX_SUMMARY_CHARS),
        secrets => words::clipped(&secrets.scrub(text.into()), MAX_SUMMARY_CHARS),
    };
    match (&outcome.ending, &outcome.skill) {
        // These hand on another skill's result, as its own caller may see it.
        (Ok(_), Some(skill)) if matches!(skill.body, Body::BuiltIn(_)) => {
            format!("{} characters", outcome.text().chars().count())
        }
        (Ok(success), Some(skill)) if !skill.redactions.is_empty() && outcome.task_id().is_none() => {
            results::redacted(success.output.clone(), skill, &Caller::new(""))
                .map_or_else(|_| HIDDEN.into(), |output| clipped(&results::text_of(&output)))
        }
        _ => clipped(outcome.whole_text()),
    }
}

/// Arguments that were never found valid. In those, a secret may be under any key but a plain, known one.
fn attempted(request: Request<'_>, sent: &Arguments<'_>) -> Option<Value> {
    // The skill may be denied, or gone, so any version that the caller could have meant counts.
    let catalogs = [request.shared().live(), request.dispatcher.definitions()];
    let versions = catalogs.iter().flat_map(|catalog| catalog.registry.versions_of(request.name));
    let versions: Vec<_> = versions.map(|skill| skill.prepared().ok()).collect::<Option<_>>()?;
    let names: Vec<_> = versions.iter().flat_map(|prepared| prepared.secrets.clone()).collect();
    if names.is_empty() {
        let text = || Some(words::clipped(sent.as_text()?, MAX_UNREADABLE_CHARS).into());
        return versions.first().and_then(|_| sent.to_value().or_else(text));
    }
    let mut arguments = sent.to_value().filter(Value::is_object)?;
    let secrets = Secrets::of(Node::new(&tape::from_value(&arguments)), &names);
    let is_known = |key: &str| {
        versions.iter().any(|prepared| prepared.contract.schema().as_value()["properties"].get(key).is_some())
    };
    for (key, value) in arguments.as_object_mut()? {
        let has_structure =
            value.as_str().map_or(value.is_object() || value.is_array(), |text| text.contains(['{', '[']));
        if has_structure || names.contains(key) || !is_known(key) {
            *value = HIDDEN.into();
        }
    }
    Some(secrets.scrub_value(arguments))
}
