//! One registered skill, compiled or made at run time.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::available_parallelism;

use semver::Version;
use serde_json::{Map, Value};
use skills_core::__private::tape::Node;
use skills_core::__private::{Descriptor, Execution, describe};
use skills_core::Caller;
use skills_core::spec::{Access, Effects, Handling, Limits, Location, Redaction, SkillSpec};

use super::Revision;
use super::dynamic::{DynamicSkill, Handler};
use super::scoped::{self, Scoped};
use crate::arguments::Contract;
use crate::check::{self, Finding};
use crate::manifest::{BuiltIn, Offer};

#[derive(Clone)]
pub(crate) enum Body {
    Compiled(&'static Descriptor),
    /// With the arguments that are filled in.
    Dynamic(Handler, Arc<Map<String, Value>>),
    BuiltIn(BuiltIn),
}

impl Body {
    /// The arguments, with what is filled in for a run-time skill.
    pub fn filled_in(&self, arguments: Node<'_>) -> Value {
        let mut all = arguments.to_value();
        if let (Self::Dynamic(_, defaults), Value::Object(all)) = (self, &mut all) {
            for (name, default) in defaults.iter() {
                all.entry(name).or_insert_with(|| default.clone());
            }
        }
        all
    }
}

/// Aligned, so that its reference count, which every call writes, shares no cache line with it.
#[repr(align(64))]
pub(crate) struct Skill {
    /// No other definition in this process has it.
    pub id: u64,
    pub name: String,
    pub version: Version,
    pub effects: Effects,
    pub access: Access,
    pub redactions: Vec<Redaction>,
    pub limits: Limits,
    pub handling: Handling,
    /// Whether its calls need more than to be read and run.
    pub is_guarded: bool,
    pub execution: Execution,
    pub location: Option<Location>,
    pub body: Body,
    /// Made on first use, so that a large registry starts at once.
    prepared: OnceLock<Result<Box<Prepared>, Box<Finding>>>,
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
    fn new(
        spec: SkillSpec,
        contract: Contract,
        flattened: Vec<Vec<String>>,
    ) -> Result<Box<Self>, Box<Finding>> {
        let secrets = spec
            .parameter_rules
            .iter()
            .filter(|(_, rules)| rules.secret)
            .map(|(name, _)| name.clone())
            .collect();
        Ok(Box::new(Self {
            scoped: Scoped::new(&spec)?,
            spec,
            contract: contract.unloaded(),
            flattened,
            secrets,
        }))
    }

    /// What this caller may send.
    #[inline]
    pub fn contract_for(&self, caller: &Caller) -> Result<&Contract, &String> {
        self.scoped.contract(&self.spec, caller).unwrap_or(Ok(&self.contract))
    }
}

/// Prepares many skills on several threads. With few, or no threads, each is left to its first use.
pub(crate) fn prepare_all(skills: &[Arc<Skill>]) {
    const WORTH_A_THREAD: usize = 32;
    const MAX_THREADS: usize = 8;
    let shares = skills.iter().filter(|skill| skill.prepared.get().is_none()).count() / WORTH_A_THREAD;
    if shares < 2 {
        return;
    }
    let (threads, next) =
        (available_parallelism().map_or(1, usize::from).min(shares).min(MAX_THREADS), AtomicUsize::new(0));
    let work = || {
        std::iter::from_fn(|| skills.get(next.fetch_add(1, Ordering::Relaxed)))
            .for_each(|skill| _ = skill.prepared());
    };
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}

impl Skill {
    pub fn compiled(descriptor: &'static Descriptor, prefix: &str) -> Self {
        let keys = descriptor.keys();
        Self {
            id: 0,
            name: [prefix, descriptor.name].concat(),
            version: match keys.version {
                "1.0.0" => Version::new(1, 0, 0),
                // The macro has checked it.
                other => Version::parse(other).unwrap_or(Version::new(0, 0, 0)),
            },
            effects: keys.effects(),
            access: keys.access(),
            redactions: keys.redactions(),
            limits: *keys.limits,
            handling: keys.handling(),
            is_guarded: false,
            execution: keys.execution,
            location: Some(descriptor.location()),
            body: Body::Compiled(descriptor),
            prepared: OnceLock::new(),
        }
        .finished()
    }

    pub fn dynamic(
        DynamicSkill { spec, handler, execution, defaults }: DynamicSkill,
    ) -> Result<Self, Box<Finding>> {
        let skill =
            Self::of(&spec, check::version(&spec)?, Body::Dynamic(handler, defaults.into()), execution);
        let contract = check::contract(&spec, Contract::given)?;
        check::parameter_rules(&spec, &contract)?;
        Ok(Self { prepared: Ok(Prepared::new(spec, contract, Vec::new())?).into(), ..skill })
    }

    pub fn built_in(kind: BuiltIn) -> Self {
        Self::of(&kind.spec(), Version::new(1, 0, 0), Body::BuiltIn(kind), Execution::Executor)
    }

    pub fn revised(&self, revision: &Revision) -> Result<Self, Box<Finding>> {
        let declared = self.prepared().map_err(Finding::clone)?;
        let spec = revision.applied_to(&declared.spec)?;
        let skill = Self::of(&spec, self.version.clone(), self.body.clone(), self.execution);
        let contract = check::contract(&spec, Contract::given)?;
        Ok(Self { prepared: Ok(Prepared::new(spec, contract, declared.flattened.clone())?).into(), ..skill })
    }

    fn of(spec: &SkillSpec, version: Version, body: Body, execution: Execution) -> Self {
        Self {
            id: 0,
            name: spec.name.clone(),
            version,
            effects: spec.effects,
            access: spec.access.clone(),
            redactions: spec.redactions.clone(),
            limits: spec.limits,
            handling: spec.handling,
            is_guarded: false,
            execution,
            location: spec.location.clone(),
            body,
            prepared: OnceLock::new(),
        }
        .finished()
    }

    fn finished(self) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let is_guarded = !Limits { timeout_ms: None, max_output: None, ..self.limits }.is_unset()
            || self.access.confirm
            || self.handling.background
            || !self.redactions.is_empty()
            || matches!(self.body, Body::BuiltIn(_));
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), is_guarded, ..self }
    }

    pub fn descriptor(&self) -> Option<&'static Descriptor> {
        match self.body {
            Body::Compiled(descriptor) => Some(descriptor),
            Body::Dynamic(..) | Body::BuiltIn(_) => None,
        }
    }

    /// An error about this skill.
    pub fn error(&self, code: &str, message: String) -> Finding {
        Finding::error(code, message).about(&self.name, self.location.as_ref())
    }

    #[inline]
    pub fn prepared(&self) -> Result<&Prepared, &Finding> {
        self.prepared.get_or_init(|| self.prepare()).as_deref().map_err(AsRef::as_ref)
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

    /// The scopes that show a caller more of this skill: parameters, or fields of its result.
    pub fn revealing_scopes(&self) -> impl Iterator<Item = &str> {
        let rules = self.prepared().into_iter().flat_map(|prepared| prepared.spec.parameter_rules.values());
        let revealing = self.redactions.iter().filter_map(|redaction| redaction.unless.as_deref());
        rules.filter_map(|rules| rules.scope.as_deref()).chain(revealing)
    }

    /// The fields of its result that this caller does not see.
    pub fn hidden_paths(&self, caller: &Caller) -> impl Iterator<Item = &str> {
        self.redactions
            .iter()
            .filter(|redaction| redaction.applies_to(caller))
            .map(|redaction| redaction.path.as_str())
    }

    /// Whether it keeps from this caller anything that an earlier definition did not.
    pub fn restricts_more(&self, earlier: &Self, caller: &Caller) -> bool {
        fn restrictions<'a>(skill: &'a Skill, caller: &Caller) -> Vec<(&'static str, &'a str)> {
            let lacking = skill.access.scopes.iter().filter(|scope| !caller.has_scope(scope));
            let rules = skill.prepared().into_iter().flat_map(|prepared| &prepared.spec.parameter_rules);
            let secret = rules.clone().filter(|(_, rules)| rules.secret);
            let unsendable = rules.filter(|(_, rules)| {
                rules.inject.is_some() || rules.scope.as_ref().is_some_and(|scope| !caller.has_scope(scope))
            });
            (lacking.map(|scope| ("scope", scope.as_str())))
                .chain(unsendable.map(|(name, _)| ("parameter", name.as_str())))
                .chain(secret.map(|(name, _)| ("secret", name.as_str())))
                .chain(skill.hidden_paths(caller).map(|path| ("field", path)))
                .chain(skill.access.confirm.then_some(("approval", "")))
                .collect()
        }
        self.id != earlier.id && {
            let before = restrictions(earlier, caller);
            restrictions(self, caller).iter().any(|restriction| !before.contains(restriction))
        }
    }

    #[cold]
    fn prepare(&self) -> Result<Box<Prepared>, Box<Finding>> {
        let descriptor = match self.body {
            Body::Compiled(descriptor) => descriptor,
            Body::BuiltIn(kind) => {
                let spec = kind.spec();
                let contract = check::contract(&spec, Contract::given)?;
                return Prepared::new(spec, contract, Vec::new());
            }
            Body::Dynamic(..) => unreachable!("it is prepared when it is made"),
        };
        let mut described = describe(descriptor);
        described.spec.name.clone_from(&self.name);
        let contract = check::finish(&mut described.spec, &described.problems)?;
        Prepared::new(described.spec, contract, described.flattened)
    }
}
