//! One registered skill, compiled or made at run time.

use std::sync::OnceLock;

use semver::Version;
use skills_core::__private::{Descriptor, Execution, describe};
use skills_core::spec::{Access, Effects, Location, SkillSpec, Timeout};

use super::dynamic::{DynamicSkill, Handler};
use crate::arguments::Contract;
use crate::check::{self, Finding};

pub(crate) enum Body {
    Compiled(&'static Descriptor),
    Dynamic(Handler),
}

pub(crate) struct Skill {
    pub name: String,
    pub version: Version,
    pub effects: Effects,
    pub access: Access,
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
}

impl Prepared {
    fn new(spec: SkillSpec, contract: Contract, flattened: Vec<Vec<String>>) -> Self {
        let secrets = spec
            .parameter_rules
            .iter()
            .filter(|(_, rules)| rules.secret)
            .map(|(name, _)| name.clone())
            .collect();
        Self { spec, contract, flattened, secrets }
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
            timeout: spec.timeout,
            execution,
            location: spec.location.clone(),
            body: Body::Dynamic(handler),
            prepared: Ok(Prepared::new(spec, contract, Vec::new())).into(),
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

    #[cold]
    fn prepare(&self) -> Result<Prepared, Box<Finding>> {
        let descriptor = self.descriptor().unwrap_or(&Descriptor::BASE);
        let mut described = describe(descriptor);
        described.spec.name.clone_from(&self.name);
        let contract = check::finish(&mut described.spec, &described.problems)?;
        Ok(Prepared::new(described.spec, contract, described.flattened))
    }
}
