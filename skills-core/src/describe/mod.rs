//! From a static descriptor to its spec. This runs the user's `JsonSchema` and `Deserialize` code.

mod agreement;
mod docs;
mod nulls;
mod numbers;
mod parameters;
mod places;
mod samples;
mod shadowing;

use std::any::TypeId;
use std::collections::BTreeMap;

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Schema;
use crate::expansion::{Descriptor, ExampleDecl, Shown, linked, owned};
use crate::keywords::Object;
use crate::panics::contained;
use crate::spec::{Example, Location, ParameterRules, SkillSpec};

pub struct Described {
    /// Without relations, since only a registry knows what the other skills are called.
    pub spec: SkillSpec,
    /// The keys of each flattened parameter, by its position.
    pub flattened: Vec<Vec<String>>,
    pub problems: Vec<Problem>,
}

/// A mistake in a declaration that the compiler could not see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub code: String,
    pub message: String,
    pub help: String,
}

impl Problem {
    /// The code of the problems with which a skill cannot be called at all.
    pub const PARAMETERS: &str = "parameters";

    fn new(code: &str, message: String, help: &str) -> Self {
        Self { code: code.into(), message, help: help.into() }
    }
}

/// A skill as a check sees it: plain data, with all that only its own program could find out.
#[derive(Clone, Serialize, Deserialize)]
pub struct Declared {
    pub spec: SkillSpec,
    pub location: Option<Location>,
    /// The crate of a compiled skill.
    pub krate: Option<String>,
    pub problems: Vec<Problem>,
}

/// `name_of` gives the name of the skill that a function is.
pub fn declared<'a>(
    descriptor: &Descriptor,
    name: &str,
    name_of: impl Fn(TypeId) -> Option<&'a str>,
) -> Declared {
    let Described { mut spec, mut problems, .. } = describe(descriptor);
    if !problems.iter().any(|problem| problem.code == Problem::PARAMETERS) {
        problems.extend(agreement::audit(descriptor));
    }
    for relation in descriptor.keys().relations {
        let target = relation.target_id();
        if name_of(target).is_none() && linked().all(|skill| skill.function_id() != target) {
            let message = format!("it is related to `{}`, which is not a skill", relation.path);
            problems.push(Problem::new(
                "relation",
                message,
                "put `#[skill]` on that function, or remove the relation",
            ));
        }
    }
    spec.name = name.into();
    spec.relations = descriptor.relations(name_of).collect();
    Declared { location: spec.location.clone(), spec, krate: Some(descriptor.crate_name().into()), problems }
}

pub fn describe(descriptor: &Descriptor) -> Described {
    contained(|| described(descriptor)).unwrap_or_else(|panic| {
        let message = format!("its schema, a default or an example {panic}");
        let mut spec = SkillSpec::new(descriptor.name, "", Value::from(Object::new()));
        (spec.version, spec.location) = (descriptor.keys().version.into(), Some(descriptor.location()));
        let problems = vec![Problem::new(Problem::PARAMETERS, message, "mend the code that panics")];
        Described { spec, flattened: Vec::new(), problems }
    })
}

fn described(descriptor: &Descriptor) -> Described {
    let mut problems = Vec::new();
    let (parameters, flattened) = parameters::schema(descriptor, &mut problems);
    let keys = descriptor.keys();
    let description = keys.description.map_or_else(|| docs::read(descriptor.docs), str::to_owned);
    let spec = SkillSpec {
        version: keys.version.into(),
        title: keys.title.map(Into::into),
        when: owned(keys.when),
        not_when: owned(keys.not_when),
        examples: keys.examples.iter().map(|decl| example(descriptor, decl, &mut problems)).collect(),
        counter_examples: owned(keys.counter_examples),
        keywords: owned(keys.keywords),
        effects: keys.effects(),
        access: keys.access(),
        redactions: keys.redactions(),
        allow: owned(keys.allow),
        limits: *keys.limits,
        handling: keys.handling(),
        parameter_rules: parameter_rules(descriptor, &flattened),
        output: output_schema(descriptor),
        location: Some(descriptor.location()),
        ..SkillSpec::new(descriptor.name, description, parameters)
    };
    Described { spec, flattened, problems }
}

fn parameter_rules(descriptor: &Descriptor, flattened: &[Vec<String>]) -> BTreeMap<String, ParameterRules> {
    let mut all = BTreeMap::new();
    for (index, param, _) in descriptor.value_params() {
        let keys = param.keys();
        let rules = ParameterRules {
            secret: keys.secret,
            inject: keys.inject.map(Into::into),
            default_from: keys.default_from.map(Into::into),
            scope: keys.scope.map(Into::into),
            optional: keys.inject.or(keys.default_from).is_some() && param.is_optional(),
        };
        if rules != ParameterRules::default() {
            let names = if keys.flatten { flattened[index].clone() } else { vec![param.name.into()] };
            all.extend(names.into_iter().map(|name| (name, rules.clone())));
        }
    }
    all
}

fn output_schema(descriptor: &Descriptor) -> Option<Schema> {
    let schema_of = (descriptor.output)()?;
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut root = schema_of(&mut generator);
    root.ensure_object();
    let mut root = with_definitions(root.to_value(), &mut generator);
    numbers::drop_formats(&mut root);
    Some(root.into())
}

fn with_definitions(mut root: Value, generator: &mut SchemaGenerator) -> Value {
    let definitions = generator.take_definitions(false);
    if !definitions.is_empty() {
        root["$defs"] = definitions.into();
    }
    root
}

fn example(descriptor: &Descriptor, decl: &ExampleDecl, problems: &mut Vec<Problem>) -> Example {
    let mut arguments = Object::new();
    for &(index, shown) in decl.arguments {
        let param = &descriptor.params[index];
        match show(shown, param.name, problems) {
            Some(Value::Object(fields)) if param.keys().flatten => arguments.extend(fields),
            Some(value) => drop(arguments.insert(param.name.into(), value)),
            None => {}
        }
    }
    Example { utterance: decl.utterance.into(), arguments: arguments.into() }
}

fn show(shown: Shown, param: &str, problems: &mut Vec<Problem>) -> Option<Value> {
    let problem = |error| {
        let message = format!("a default or example of `{param}` cannot be written as JSON: {error}");
        problems.push(Problem::new("example", message, "use a value that JSON can hold"));
    };
    shown().map_err(problem).ok()
}
