//! From arguments to a job that is ready to run.

use std::cell::Cell;

use serde_json::Value;
use skills_core::__private::tape::{Node, Step};
use skills_core::__private::{Call, Job, contained};
use skills_core::Cancellation;

use super::call::Request;
use super::limits::Attempt;
use super::secrets::Secrets;
use super::signals::{Latest, Offered, Taken};
use super::stop::Stop;
use super::{approve, context, quiet};
use crate::arguments::{MAX_FAULTS, Policy, words};
use crate::manifest::BuiltIn;
use crate::registry::{Body, Prepared, Skill};
use crate::{Arguments, Fault, FaultKind, Repair};

/// A type's own complaint may quote the value.
const MAX_REFUSAL_CHARS: usize = 240;

static NO_SECRETS: Secrets = Secrets::NONE;

/// What is learned about a call on its way, whether or not it goes on.
#[derive(Default)]
pub(super) struct Notes {
    pub repairs: Vec<Repair>,
    pub secrets: Secrets,
    /// The final arguments with secrets masked, if anyone will look at them.
    pub arguments: Option<Box<Value>>,
    /// The arguments as JSON, for a task that may be resumed.
    pub to_resume: Option<String>,
    pub cache_key: Option<[u64; 2]>,
    pub attempt: Option<Attempt>,
    /// The signal that the skill took.
    pub cancellation: Option<Cancellation>,
    pub latest: Option<Latest>,
    /// The id of the task that the call started.
    pub task: Option<String>,
    pub has_started: bool,
    pub is_cached: bool,
    /// The model did not ask again, so it is no loop.
    pub is_resumed: bool,
}

pub(super) enum Work {
    Job(Job),
    BuiltIn(BuiltIn),
}

struct Binder<'a> {
    request: Request<'a>,
    skill: &'a Skill,
    prepared: &'a Prepared,
    taken: Taken,
}

#[inline]
pub(super) fn read(
    request: Request<'_>,
    skill: &Skill,
    arguments: &Arguments<'_>,
    notes: &mut Notes,
) -> Result<Work, Stop> {
    let (shared, caller) = (request.shared(), request.caller);
    let prepared = skill.prepared().map_err(|finding| Stop::Broken(finding.to_string().into()))?;
    let contract = prepared.contract_for(caller).map_err(|cause| Stop::Broken(cause.as_str().into()))?;
    let policy = Policy { repair: shared.repair, drop_blanks: shared.repair && skill.effects.read_only };
    let binder = Binder { request, skill, prepared, taken: Taken::default() };
    let is_plain = prepared.spec.parameter_rules.is_empty()
        && !(skill.is_guarded || shared.guards_all || shared.is_watched);
    let (mut repairs, mut digest) = (Vec::new(), None);
    let bind = |arguments: Node<'_>, faults| {
        if caller.conversation_id().is_some() {
            digest = Some(shared.digests.quick_of_arguments(arguments));
        }
        if is_plain {
            binder.bind(arguments, faults, &[], &NO_SECRETS)
        } else {
            binder.bind_with_rules(arguments, faults, notes)
        }
    };
    // Decoding runs the user's code.
    let bound = match contained(|| contract.read(arguments, policy, &prepared.secrets, &mut repairs, bind)) {
        Ok(Ok(bound)) => bound,
        Ok(Err(unreadable)) => Err(Stop::Arguments(vec![*unreadable])),
        Err(panic) => Err(Stop::Broken(panic.into())),
    };
    notes.repairs = repairs;
    (notes.cancellation, notes.latest) =
        (binder.taken.cancellation.into_inner(), binder.taken.latest.into_inner());
    if caller.conversation_id().is_some() && !notes.is_resumed {
        let digest = digest.unwrap_or_else(|| shared.digests.quick(arguments.as_text()));
        notes.attempt = shared.loops.check(&shared.digests, caller, skill, digest)?;
    }
    bound
}

impl Binder<'_> {
    fn bind_with_rules(
        &self,
        sent: Node<'_>,
        mut faults: Vec<Fault>,
        notes: &mut Notes,
    ) -> Result<Work, Stop> {
        let Self { request, skill, prepared, .. } = *self;
        let shared = request.shared();
        let completed = (!prepared.spec.parameter_rules.is_empty())
            .then(|| context::complete(prepared, request.caller, sent, &mut faults))
            .transpose()?;
        let (arguments, supplied) = completed
            .as_ref()
            .map_or((sent, &[][..]), |completed| (Node::new(&completed.tape), &completed.supplied));
        notes.secrets = Secrets::of(arguments, &prepared.secrets);
        if faults.is_empty() {
            if skill.access.confirm || shared.is_watched || matches!(skill.body, Body::BuiltIn(_)) {
                notes.arguments = Some(Box::new(approve::shown(skill, prepared, arguments)?));
            }
            let has_secret = || prepared.secrets.iter().any(|name| arguments.get(name).is_some());
            if shared.is_durable
                && request.starts_task(skill)
                && skill.effects.safe_to_repeat()
                && !has_secret()
            {
                notes.to_resume = Some(sent.to_value().to_string());
            }
            if shared.defaults.cache(skill).is_some() && !skill.access.confirm {
                notes.cache_key = Some(shared.digests.cache_key(skill.id, request.caller, arguments));
            }
        }
        let bind = || self.bind(arguments, faults, supplied, &notes.secrets);
        if notes.secrets.is_empty() {
            return bind();
        }
        quiet::quietly(bind)
            .map(|work| if let Work::Job(job) = work { Work::Job(quiet::quiet(job)) } else { work })
    }

    #[inline]
    fn bind(
        &self,
        arguments: Node<'_>,
        faults: Vec<Fault>,
        supplied: &[&str],
        secrets: &Secrets,
    ) -> Result<Work, Stop> {
        let Self { request, skill, ref taken, .. } = *self;
        let signals = &Offered { request, skill, secrets, taken };
        let descriptor = match &skill.body {
            Body::Compiled(descriptor) => *descriptor,
            _ if !faults.is_empty() => return Err(Stop::Arguments(faults)),
            Body::Dynamic(handler, _) => {
                return Ok(Work::Job(handler(skill.body.filled_in(arguments), request.caller, signals)));
            }
            Body::BuiltIn(kind) => return Ok(Work::BuiltIn(*kind)),
        };
        let call = Call {
            descriptor,
            arguments,
            flattened: &self.prepared.flattened,
            caller: request.caller,
            states: &request.shared().states,
            signals,
            objection: Cell::new(None),
        };
        if faults.is_empty()
            && let Some(job) = (descriptor.bind)(&call)
        {
            return Ok(Work::Job(job));
        }
        Err(call.objection.take().map_or_else(|| self.refusal(&call, faults, supplied), Stop::Returned))
    }

    /// Adds what the types refuse beyond their schemas, so that the model learns of it in the same turn.
    #[cold]
    fn refusal(&self, call: &Call<'_>, mut faults: Vec<Fault>, supplied: &[&str]) -> Stop {
        let is_sound = |key: &str| {
            faults.len() <= MAX_FAULTS
                && !faults.iter().any(|fault| fault.path.is_empty() || fault.is_under(key))
        };
        for error in call.refusals(is_sound).collect::<Vec<_>>() {
            let parameter = if let Some(Step::Key(key)) = error.path().0.first() { key } else { "" };
            if supplied.contains(&parameter) {
                return context::misfit(parameter);
            }
            let secrets = &self.prepared.secrets;
            faults.push(if secrets.iter().any(|secret| secret == parameter || parameter.is_empty()) {
                Fault::explained(FaultKind::Invalid, parameter, "this value is not valid")
            } else {
                Fault::explained(
                    FaultKind::Invalid,
                    error.path(),
                    words::clipped(&error.to_string(), MAX_REFUSAL_CHARS),
                )
            });
        }
        if faults.is_empty() {
            return Stop::Broken("a parameter's `Deserialize` refused a value and then took it".into());
        }
        Stop::Arguments(faults)
    }
}
