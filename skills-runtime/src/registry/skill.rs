//! One registered skill, compiled or made at run time.

use std::sync::OnceLock;

use semver::Version;
use skills_core::__private::{Descriptor, Execution, describe};
use skills_core::Caller;
use skills_core::spec::{Access, Effects, Location, Redaction, SkillSpec, Timeout};

use super::dynamic::{DynamicSkill, Handler};
use super::scoped::{self, Scoped};
use crate::arguments::Contract;
use crate::check::{self, Finding};
use crate::manifest::Offer;

pub(crate) enum Body {
    Compiled(&'static Descriptor),
    Dynamic(Handler),
}

pub(crate) struct Skill {
    pub name: String,
    pub version: Version,
    pub effects: Effects,
    pub access: Access,
    pub redactions: Vec<Redaction>,
    pub timeout: Option<Timeout>,
    pub execution: Execution,
    pub location: Option<Location>,
    pub body: Body,
    /// Made on first use, so that a large registry starts at once.
    prepared: OnceLock<Result<Prepared, Box<Finding>>>,
}

pub(crate) struct Prepared {
    pub spec: SkillSpec,
    pub contract: Contract,
    /// The keys of each flattened parameter, by its position.
    pub flattened: Vec<Vec<String>>,
    /// The names of the secret parameters.
    pub secrets: Vec<String>,
    scoped: Scoped,
}

impl Prepared {
    fn new(spec: SkillSpec, contract: Contract, flattened: Vec<Vec<String>>) -> Result<Self, Box<Finding>> {
        let secrets = spec
            .parameter_rules
            .iter()
            .filter(|(_, rules)| rules.secret)
            .map(|(name, _)| name.clone())
            .collect();
        Ok(Self { scoped: Scoped::new(&spec)?, spec, contract, flattened, secrets })
    }

    /// What this caller may send.
    #[inline]
    pub fn contract_for(&self, caller: &Caller) -> Result<&Contract, &String> {
        self.scoped.contract(&self.spec, caller).unwrap_or(Ok(&self.contract))
    }
}

impl Skill {
    pub fn compiled(descriptor: &'static Descriptor, prefix: &str) -> Self {
        Self {
            name: [prefix, descriptor.name].concat(),
            // The macro has checked it.
            version: Version::parse(descriptor.version).unwrap_or(Version::new(0, 0, 0)),
            effects: descriptor.effects,
            access: descriptor.access(),
            redactions: descriptor.redactions(),
            timeout: descriptor.timeout,
            execution: descriptor.execution,
            location: Some(descriptor.location()),
            body: Body::Compiled(descriptor),
            prepared: OnceLock::new(),
        }
    }

    pub fn dynamic(DynamicSkill { spec, handler, execution }: DynamicSkill) -> Result<Self, Box<Finding>> {
        let version = check::version(&spec)?;
        let contract = check::contract(&spec, Contract::given)?;
        check::parameter_rules(&spec, &contract)?;
        Ok(Self {
            name: spec.name.clone(),
            version,
            effects: spec.effects,
            access: spec.access.clone(),
            redactions: spec.redactions.clone(),
            timeout: spec.timeout,
            execution,
            location: spec.location.clone(),
            body: Body::Dynamic(handler),
            prepared: Ok(Prepared::new(spec, contract, Vec::new())?).into(),
        })
    }

    pub fn descriptor(&self) -> Option<&'static Descriptor> {
        match self.body {
            Body::Compiled(descriptor) => Some(descriptor),
            Body::Dynamic(_) => None,
        }
    }

    /// An error about this skill.
    pub fn error(&self, code: &str, message: String) -> Finding {
        Finding::error(code, message).about(&self.name, self.location.as_ref())
    }

    #[inline]
    pub fn prepared(&self) -> Result<&Prepared, &Finding> {
        self.prepared.get_or_init(|| self.prepare()).as_ref().map_err(AsRef::as_ref)
    }

    /// Makes this skill's offer the one that a caller is shown.
    pub fn tailor<'a>(&'a self, offer: &mut Offer<'a>, caller: &Caller) -> Result<(), Box<Finding>> {
        let prepared = self.prepared().map_err(Finding::clone)?;
        offer.contract =
            prepared.contract_for(caller).map_err(|cause| self.error("schema", cause.clone()))?;
        let hidden: Vec<_> = scoped::hidden(&prepared.spec, caller).collect();
        if !hidden.is_empty() {
            offer.spec.parameters = offer.contract.schema().clone();
            offer
                .spec
                .examples
                .retain(|example| hidden.iter().all(|name| example.arguments.get(name).is_none()));
        }
        offer.spec.redactions.retain(|redaction| redaction.applies_to(caller));
        Ok(())
    }

    /// For each scope that changes how this skill is shown, whether the caller has it.
    pub fn sight(&self, caller: &Caller) -> impl Iterator<Item = bool> {
        let rules = self.prepared().into_iter().flat_map(|prepared| prepared.spec.parameter_rules.values());
        let revealing = self.redactions.iter().filter_map(|redaction| redaction.unless.as_ref());
        rules.filter_map(|rules| rules.scope.as_ref()).chain(revealing).map(|scope| caller.has_scope(scope))
    }

    #[cold]
    fn prepare(&self) -> Result<Prepared, Box<Finding>> {
        let descriptor = self.descriptor().unwrap_or(&Descriptor::BASE);
        let mut described = describe(descriptor);
        described.spec.name.clone_from(&self.name);
        let contract = check::finish(&mut described.spec, &described.problems)?;
        Prepared::new(described.spec, contract, described.flattened)
    }
}
