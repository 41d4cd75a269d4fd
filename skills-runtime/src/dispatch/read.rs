//! From arguments to a job that is ready to run.

use std::cell::Cell;

use serde_json::Value;
use skills_core::__private::tape::{Node, Step};
use skills_core::__private::{Call, Job, contained};
use skills_core::Caller;

use super::secrets::{self, Secrets};
use super::stop::Stop;
use super::{Shared, approve, context};
use crate::arguments::{MAX_FAULTS, Policy, words};
use crate::registry::{Body, Prepared, Skill};
use crate::{Arguments, Fault, FaultKind, Repair};

/// A type's own complaint may quote the value.
const MAX_REFUSAL_CHARS: usize = 240;

/// What reading learns besides, whether or not the call goes on.
#[derive(Default)]
pub(super) struct Notes {
    pub repairs: Vec<Repair>,
    pub secrets: Secrets,
    /// The final arguments, where the skill needs approval.
    pub to_approve: Option<Box<Value>>,
}

struct Binder<'a> {
    shared: &'a Shared,
    skill: &'a Skill,
    prepared: &'a Prepared,
    caller: &'a Caller,
}

#[inline]
pub(super) fn read(
    shared: &Shared,
    skill: &Skill,
    caller: &Caller,
    arguments: &Arguments<'_>,
    notes: &mut Notes,
) -> Result<Job, Stop> {
    let prepared = skill.prepared().map_err(|finding| Stop::Broken(finding.to_string().into()))?;
    let contract = prepared.contract_for(caller).map_err(|cause| Stop::Broken(cause.as_str().into()))?;
    let policy = Policy { repair: shared.repair, drop_blanks: shared.repair && skill.effects.read_only };
    let binder = Binder { shared, skill, prepared, caller };
    let bind = |arguments: Node<'_>, faults| {
        if prepared.spec.parameter_rules.is_empty() && !skill.access.confirm {
            binder.bind(arguments, faults, &[])
        } else {
            binder.bind_with_rules(arguments, faults, &mut notes.secrets, &mut notes.to_approve)
        }
    };
    // Decoding runs the user's code.
    match contained(|| contract.read(arguments, policy, &prepared.secrets, &mut notes.repairs, bind)) {
        Ok(Ok(bound)) => bound,
        Ok(Err(unreadable)) => Err(Stop::Arguments(vec![*unreadable])),
        Err(panic) => Err(Stop::Broken(panic.into())),
    }
}

impl Binder<'_> {
    fn bind_with_rules(
        &self,
        sent: Node<'_>,
        mut faults: Vec<Fault>,
        secrets: &mut Secrets,
        to_approve: &mut Option<Box<Value>>,
    ) -> Result<Job, Stop> {
        let completed = context::complete(self.prepared, self.caller, sent, &mut faults)?;
        let arguments = Node::new(&completed.tape);
        *secrets = Secrets::of(arguments, &self.prepared.secrets);
        if self.skill.access.confirm && faults.is_empty() {
            *to_approve = Some(Box::new(approve::shown(self.skill, self.prepared, arguments)?));
        }
        let bind = || self.bind(arguments, faults, &completed.supplied);
        if secrets.is_empty() { bind() } else { secrets::quietly(bind).map(secrets::quiet) }
    }

    #[inline]
    fn bind(&self, arguments: Node<'_>, faults: Vec<Fault>, supplied: &[&str]) -> Result<Job, Stop> {
        let descriptor = match &self.skill.body {
            Body::Compiled(descriptor) => *descriptor,
            Body::Dynamic(handler) if faults.is_empty() => {
                return Ok(handler(arguments.to_value(), self.caller.clone()));
            }
            Body::Dynamic(_) => return Err(Stop::Arguments(faults)),
        };
        let call = Call {
            descriptor,
            arguments,
            flattened: &self.prepared.flattened,
            caller: self.caller,
            states: &self.shared.states,
            objection: Cell::new(None),
        };
        if faults.is_empty()
            && let Some(job) = (descriptor.bind)(&call)
        {
            return Ok(job);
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
