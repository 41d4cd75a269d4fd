//! Arguments that come from the caller's context and not from the model.

use skills_core::__private::tape::{self, Node, Token};
use skills_core::Caller;

use super::stop::Stop;
use crate::arguments::shape::Shapes;
use crate::arguments::words;
use crate::registry::Prepared;
use crate::{Fault, FaultKind};

pub(super) struct Completed<'a> {
    pub tape: Vec<Token<'a>>,
    /// The parameters that the host supplied. A fault in one of these is not the model's.
    pub supplied: Vec<&'a str>,
}

/// The arguments with the injected values and the context's defaults added.
pub(super) fn complete<'a>(
    prepared: &'a Prepared,
    caller: &'a Caller,
    sent: Node<'a>,
    faults: &mut Vec<Fault>,
) -> Result<Completed<'a>, Stop> {
    let (shapes, mut additions) = (prepared.contract.shapes(), Vec::new());
    for (name, rules) in &prepared.spec.parameter_rules {
        let is_wanted = rules.inject.is_some() || sent.get(name).is_none();
        let Some(key) = rules.inject.as_ref().or(rules.default_from.as_ref()).filter(|_| is_wanted) else {
            continue;
        };
        let shape = shapes[Shapes::ROOT].property(name).map_or(Shapes::ANY, |property| property.shape);
        match caller.context_value(key).filter(|value| !value.is_null()) {
            Some(value) if shapes.fits(shape, Node::new(&tape::from_value(value))) => {
                additions.push((name.as_str(), value));
            }
            Some(_) => return Err(misfit(name)),
            None if rules.optional => {}
            None if rules.inject.is_some() => {
                return Err(Stop::Broken(
                    format!("the caller's context has no `{key}`, which `{name}` is taken from").into(),
                ));
            }
            None => faults.push(Fault {
                expected: Some(words::expected(shapes, shape, None)),
                ..Fault::new(FaultKind::Missing, name)
            }),
        }
    }
    let supplied: Vec<_> = additions.iter().map(|(name, _)| *name).collect();
    let mut tape = Vec::with_capacity(sent.tokens().len() + 2 * additions.len());
    tape::push_object(&mut tape, |tape| {
        let kept: Vec<_> =
            sent.as_object().into_iter().flatten().filter(|(name, _)| !supplied.contains(name)).collect();
        for (name, value) in &kept {
            tape.push(Token::Text(name));
            value.copy_to(tape);
        }
        for (name, value) in &additions {
            tape.push(Token::Text(name));
            tape::push_value(tape, value);
        }
        kept.len() + additions.len()
    });
    Ok(Completed { tape, supplied })
}

pub(super) fn misfit(parameter: &str) -> Stop {
    Stop::Broken(
        format!("the value that the caller's context has for `{parameter}` does not fit that parameter")
            .into(),
    )
}
