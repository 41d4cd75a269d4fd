//! Reading a call's arguments: parse, validate, and only if that fails, repair or explain.

mod conform;
mod explain;
mod fault;
mod input;
pub(crate) mod instance;
mod reader;
mod scalars;
pub(crate) mod shape;
pub(crate) mod spelling;
mod union;
pub(crate) mod words;

use std::sync::OnceLock;

use serde_json::Value;
pub(crate) use skills_core::__private::HIDDEN;
use skills_core::__private::MAX_ARGUMENT_BYTES as MAX_BYTES;
use skills_core::__private::keywords::{mentions, types};
use skills_core::__private::tape::{self, Node, Path, Token};
use skills_core::Schema;

use crate::schema;
pub(crate) use conform::Policy;
pub use fault::{Fault, FaultKind, Repair, RepairKind};
pub use input::Arguments;
use instance::{Local, Validator};
use shape::{Id, Shapes};

const MAX_DEPTH: usize = 64;
pub(crate) const MAX_FAULTS: usize = 20;

/// Under these, closing an object or dropping a dynamic reference can let more through, not less.
const NOT_MONOTONIC: [&str; 7] = ["oneOf", "not", "if", "contains", "$ref", "$dynamicRef", "$recursiveRef"];

/// What one skill takes.
pub(crate) struct Contract {
    normal: Schema,
    validator: OnceLock<Validator>,
    /// A run-time skill's schema as it was given, where the normal form alone might not uphold it.
    declared: Option<Validator>,
    shapes: OnceLock<Shapes>,
}

impl Contract {
    /// For a schema that we generated.
    pub fn generated(parameters: &Schema) -> Result<Self, String> {
        let normal = parameters.with_value(schema::for_arguments(parameters.as_value())?);
        Ok(Self {
            validator: schema::compile(normal.as_value())?.into(),
            normal,
            declared: None,
            shapes: OnceLock::new(),
        })
    }

    /// For a schema from anywhere.
    pub fn given(parameters: &Schema) -> Result<Self, String> {
        let given = parameters.as_value();
        if !given.is_object() || (given.get("type").is_some() && !types(given).any(|name| name == "object")) {
            return Err("its type must be `object`, since arguments are named".into());
        }
        let declared = Some(schema::compile(given)?).filter(|_| mentions(given, &NOT_MONOTONIC));
        Ok(Self { declared, ..Self::generated(parameters)? })
    }

    /// Frees the validator until it is needed. Most skills of a large registry are listed and never called.
    pub fn unloaded(self) -> Self {
        Self { validator: OnceLock::new(), ..self }
    }

    #[inline]
    fn validator(&self) -> &Validator {
        self.validator.get_or_init(|| schema::compile(self.normal.as_value()).expect("it compiled before"))
    }

    pub fn schema(&self) -> &Schema {
        &self.normal
    }

    pub fn shapes(&self) -> &Shapes {
        self.shapes.get_or_init(|| Shapes::new(&self.normal))
    }

    #[inline]
    fn accepts(&self, arguments: Node<'_>) -> bool {
        self.validator().is_valid(Local(arguments))
            && self.declared.as_ref().is_none_or(|declared| declared.is_valid(Local(arguments)))
    }

    /// Reads the arguments and lends them to `then`, with the faults that remain after repair.
    /// Text that cannot be read at all gives its one fault instead.
    #[inline]
    pub fn read<R>(
        &self,
        arguments: &Arguments<'_>,
        policy: Policy,
        secrets: &[String],
        repairs: &mut Vec<Repair>,
        then: impl FnOnce(Node<'_>, Vec<Fault>) -> R,
    ) -> Result<R, Box<Fault>> {
        let reading =
            arguments.read(policy.repair).map_err(|error| arguments.fault(error, secrets.is_empty()))?;
        repairs.extend(reading.repairs.iter().map(|&kind| Repair { kind, path: String::new() }));
        let sent = Node::new(&reading.tape);
        if self.accepts(sent) {
            return Ok(then(sent, Vec::new()));
        }
        let mut conformed = conform::conform(self.shapes(), Shapes::ROOT, sent, policy);
        for secret in secrets {
            // A map's keys are part of its value.
            conformed
                .repairs
                .iter_mut()
                .filter(|repair| fault::is_under(&repair.path, secret))
                .for_each(|repair| repair.path.clone_from(secret));
        }
        repairs.append(&mut conformed.repairs);
        let mended = Node::new(&conformed.tape);
        Ok(then(mended, if self.accepts(mended) { Vec::new() } else { self.faults(mended, secrets) }))
    }

    /// Never empty.
    fn faults(&self, refused: Node<'_>, secrets: &[String]) -> Vec<Fault> {
        let mut faults = explain::faults(self.shapes(), Shapes::ROOT, refused, secrets);
        if faults.is_empty() {
            let declared = || self.declared.as_ref()?.validate(Local(refused)).err();
            faults.push(
                match self
                    .validator()
                    .validate(Local(refused))
                    .err()
                    .or_else(declared)
                    .filter(|_| secrets.is_empty())
                {
                    Some(error) => explain::from_error(&Path::default(), &error),
                    None => Fault::explained(FaultKind::Invalid, "", "the arguments do not meet the schema"),
                },
            );
        }
        faults
    }

    /// A Rust value as a model would send it, where that is not how it serialises: a `None` is left out,
    /// and a decimal with bounds is a number.
    pub fn as_sent(&self, serialised: &Value) -> Option<Value> {
        let tape = tape::from_value(serialised);
        let may_differ = |token: &Token<'_>| match token {
            Token::Text(text) => text.parse::<f64>().is_ok(),
            other => *other == Token::Null,
        };
        if !tape.iter().any(may_differ) {
            return None;
        }
        let policy = Policy { repair: true, drop_blanks: false };
        let conformed = conform::conform(self.shapes(), Shapes::ROOT, Node::new(&tape), policy);
        let is_same_value = conformed.repairs.iter().all(|repair| repair.kind == RepairKind::TextToNumber);
        is_same_value.then(|| Node::new(&conformed.tape).to_value())
    }

    /// An author's value for a part of the schema, without the nulls that mean absent; or its faults.
    pub fn settled(&self, part: Id, value: &Value) -> Result<Value, Vec<Fault>> {
        let tape = tape::from_value(value);
        let conformed = conform::conform(self.shapes(), part, Node::new(&tape), Policy::default());
        let settled = Node::new(&conformed.tape);
        let faults = explain::faults(self.shapes(), part, settled, &[]);
        if faults.is_empty() { Ok(settled.to_value()) } else { Err(faults) }
    }
}
