//! From arguments to a job that is ready to run.

use skills_core::__private::tape::Node;
use skills_core::__private::{Call, Job, contained};
use skills_core::Caller;

use super::Shared;
use super::stop::Stop;
use crate::arguments::{MAX_FAULTS, Policy, words};
use crate::registry::{Body, Prepared, Skill};
use crate::{Arguments, Fault, FaultKind, Repair};

/// A type's own complaint may quote the value.
const MAX_REFUSAL_CHARS: usize = 240;

#[inline]
pub(super) fn read(
    shared: &Shared,
    skill: &Skill,
    caller: &Caller,
    arguments: &Arguments<'_>,
    repairs: &mut Vec<Repair>,
) -> Result<Job, Stop> {
    let prepared = skill.prepared().map_err(|finding| Stop::Broken(finding.to_string().into()))?;
    let policy = Policy { repair: shared.repair, drop_blanks: shared.repair && skill.effects.read_only };
    let bind = |arguments: Node<'_>, faults| bind(shared, skill, prepared, caller, arguments, faults);
    // Decoding runs the user's code.
    match contained(|| prepared.contract.read(arguments, policy, repairs, bind)) {
        Ok(Ok(bound)) => bound,
        Ok(Err(unreadable)) => Err(Stop::Arguments(vec![*unreadable])),
        Err(panic) => Err(Stop::Broken(panic.into())),
    }
}

#[inline]
fn bind(
    shared: &Shared,
    skill: &Skill,
    prepared: &Prepared,
    caller: &Caller,
    arguments: Node<'_>,
    mut faults: Vec<Fault>,
) -> Result<Job, Stop> {
    let descriptor = match &skill.body {
        Body::Compiled(descriptor) => *descriptor,
        Body::Dynamic(handler) if faults.is_empty() => {
            return Ok(handler(arguments.to_value(), caller.clone()));
        }
        Body::Dynamic(_) => return Err(Stop::Arguments(faults)),
    };
    let call = Call { descriptor, arguments, flattened: &prepared.flattened, caller, states: &shared.states };
    if faults.is_empty()
        && let Some(job) = (descriptor.bind)(&call)
    {
        return Ok(job);
    }
    add_refusals(&call, &mut faults);
    if faults.is_empty() {
        return Err(Stop::Broken("a parameter's `Deserialize` refused a value and then took it".into()));
    }
    Err(Stop::Arguments(faults))
}

/// Adds what the types refuse beyond their schemas, so that the model learns of it in the same turn.
#[cold]
fn add_refusals(call: &Call<'_>, faults: &mut Vec<Fault>) {
    let is_sound = |key: &str| {
        faults.len() <= MAX_FAULTS && !faults.iter().any(|fault| fault.path.is_empty() || fault.is_under(key))
    };
    let refusals: Vec<_> = call.refusals(is_sound).collect();
    faults.extend(refusals.into_iter().map(|error| {
        Fault::explained(
            FaultKind::Invalid,
            error.path(),
            words::clipped(&error.to_string(), MAX_REFUSAL_CHARS),
        )
    }));
}
