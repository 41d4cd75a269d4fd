//! Parameters that only callers with a scope see. For the rest, a skill has a contract without them.

use std::sync::OnceLock;

use skills_core::spec::SkillSpec;
use skills_core::{Caller, Schema};

use crate::Finding;
use crate::arguments::Contract;
use crate::arguments::shape::Shapes;

/// There is a place for a contract for each set of them.
const MAX_SCOPES: usize = 8;

#[derive(Default)]
pub(crate) struct Scoped {
    scopes: Vec<String>,
    /// Made on first use. Each bit of the index stands for a scope that the caller lacks.
    contracts: Vec<OnceLock<Result<Box<Contract>, String>>>,
}

impl Scoped {
    pub fn new(spec: &SkillSpec) -> Result<Self, Box<Finding>> {
        let error = |message: String| Box::new(Finding::error("parameters", message).on(spec));
        let mut scopes: Vec<_> =
            spec.parameter_rules.values().filter_map(|rules| rules.scope.clone()).collect();
        scopes.sort();
        scopes.dedup();
        if scopes.is_empty() {
            return Ok(Self::default());
        }
        if scopes.len() > MAX_SCOPES {
            return Err(error(format!("its parameters name more than {MAX_SCOPES} scopes")));
        }
        let nobody = Caller::new("");
        let narrowest = Contract::given(&without_hidden(spec, &nobody)).map_err(error)?;
        let shapes = narrowest.shapes();
        for name in hidden(spec, &nobody) {
            if shapes[Shapes::ROOT].forms.iter().any(|form| shapes[*form].member(name).is_some())
                || skills_core::__private::keywords::required(spec.parameters.as_value())
                    .any(|key| key == name)
            {
                return Err(error(format!(
                    "`{name}` has a scope, so it must be optional, and allowed by the top-level `properties` alone"
                )));
            }
        }
        // The last place is that of a caller who lacks them all.
        let unmade = (1..1 << scopes.len()).map(|_| OnceLock::new());
        Ok(Self { contracts: unmade.chain([Ok(Box::new(narrowest)).into()]).collect(), scopes })
    }

    /// `None` if the caller sees every parameter.
    #[inline]
    pub fn contract(&self, spec: &SkillSpec, caller: &Caller) -> Option<Result<&Contract, &String>> {
        let lacking =
            self.scopes.iter().fold(0, |bits, scope| bits << 1 | usize::from(!caller.has_scope(scope)));
        let make = || Contract::given(&without_hidden(spec, caller)).map(Box::new);
        (lacking != 0).then(|| self.contracts[lacking].get_or_init(make).as_ref().map(AsRef::as_ref))
    }
}

/// The parameters that this caller does not see.
pub(crate) fn hidden<'a>(spec: &'a SkillSpec, caller: &Caller) -> impl Iterator<Item = &'a str> {
    (spec.parameter_rules.iter())
        .filter(|(_, rules)| rules.scope.as_ref().is_some_and(|scope| !caller.has_scope(scope)))
        .map(|(name, _)| name.as_str())
}

fn without_hidden(spec: &SkillSpec, caller: &Caller) -> Schema {
    let mut schema = spec.parameters.as_value().clone();
    if let Some(properties) = schema.get_mut("properties").and_then(serde_json::Value::as_object_mut) {
        properties.retain(|key, _| hidden(spec, caller).all(|name| name != key));
    }
    spec.parameters.with_value(schema)
}
