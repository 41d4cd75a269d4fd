//! The set of skills that a program offers.

mod dynamic;
mod revision;
mod scoped;
mod skill;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use skills_core::__private::{Descriptor, Selection, declared, linked};

use crate::arguments::spelling;
use crate::check::{self, Finding, Report};
use crate::manifest::{Manifest, Offer, versions_of};
pub(crate) use dynamic::size_of_output;
pub use dynamic::{Answer, CallContext, DynamicSkill};
pub use revision::Revision;
pub(crate) use skill::{Body, Prepared, Skill, prepare_all};

/// A set of skills, each with a name and version of its own.
///
/// ```standalone_crate
/// use skills_runtime::{Registry, skill};
///
/// /// Say how long the service has been up, in seconds.
/// #[skill(read_only)]
/// fn uptime() -> u64 {
///     42
/// }
///
/// let registry = Registry::linked()?;
/// assert!(registry.names().eq(["uptime"]));
/// # Ok::<(), skills_runtime::Report>(())
/// ```
#[derive(Clone, Default)]
pub struct Registry {
    /// By name, then by version.
    skills: Vec<Arc<Skill>>,
}

/// The skills of the named crates, as a `Result<Registry, Report>`.
///
/// The linker drops a dependency that no code names, skills and all. This names each crate, so it
/// is linked, and takes only those crates' skills. A crate with no skills is an error.
///
/// | Entry | Takes the skills of |
/// |---|---|
/// | `crate` | this crate |
/// | `billing` | the dependency `billing` |
/// | `billing => "billing_"` | the same, with a prefix on each name |
/// | `money as billing` | the crate `billing`, which `Cargo.toml` renames to `money` |
///
/// ```standalone_crate
/// use skills_runtime::{registry, skill};
///
/// /// Answer, to show that the service is there.
/// #[skill(read_only)]
/// fn ping() {}
///
/// assert!(registry![crate => "ops_"]?.names().eq(["ops_ping"]));
/// # Ok::<(), skills_runtime::Report>(())
/// ```
#[macro_export]
macro_rules! registry {
    ($($krate:ident $(as $real:ident)? $(=> $prefix:literal)?),+ $(,)?) => {{
        $(
            #[allow(unused_imports)]
            use $krate as _;
        )+
        const __SKILLS_CRATES: $crate::__private::Selection = $crate::__private::Selection {
            module: ::core::module_path!(),
            entries: &[$(([$(::core::stringify!($real),)? ::core::stringify!($krate)][0], ::core::concat!($($prefix)?))),+],
        };
        $crate::__private::note_selection!(__SKILLS_CRATES);
        $crate::Registry::__of_crates(&__SKILLS_CRATES)
    }};
}

impl Registry {
    /// No skills. Add some with [`Registry::with`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Every skill that is linked into the program.
    ///
    /// A dependency that no code names is not linked: name it with `use that_crate as _;`, or use
    /// [`registry!`].
    ///
    /// # Errors
    /// When two skills have the same name and version, a flattened parameter is no plain struct, or a
    /// redacted path is no field of the result.
    pub fn linked() -> Result<Self, Report> {
        Self::of(linked().map(|descriptor| Arc::new(Skill::compiled(descriptor, ""))).collect(), Vec::new())
    }

    #[doc(hidden)]
    pub fn __of_crates(selection: &Selection) -> Result<Self, Report> {
        let (mut skills, mut findings) = (Vec::new(), Vec::new());
        for (name, prefix) in selection.crates() {
            let before = skills.len();
            let descriptors = linked().filter(|descriptor| descriptor.crate_name() == name);
            skills.extend(descriptors.map(|descriptor| Arc::new(Skill::compiled(descriptor, prefix))));
            if skills.len() == before {
                let found: Vec<_> =
                    linked().map(Descriptor::crate_name).collect::<BTreeSet<_>>().into_iter().collect();
                let help = match found.as_slice() {
                    [] => "no linked crate has any".into(),
                    found => format!(
                        "the crates with skills are `{}`; for a renamed one, write `alias as real_name`",
                        found.join("`, `")
                    ),
                };
                findings.push(
                    Finding::error("no-skills", format!("the crate `{name}` has no skills")).help(help),
                );
            }
        }
        Self::of(skills, findings)
    }

    pub(crate) fn of_one(descriptor: &'static Descriptor) -> Result<Self, Report> {
        Self::of(vec![Arc::new(Skill::compiled(descriptor, ""))], Vec::new())
    }

    fn of(mut skills: Vec<Arc<Skill>>, mut findings: Vec<Finding>) -> Result<Self, Report> {
        skills.sort_unstable_by(|a, b| {
            (&a.name, &a.version, &a.location).cmp(&(&b.name, &b.version, &b.location))
        });
        for skill in &skills {
            findings.extend(check::name(&skill.name, skill.location.as_ref()));
            // Whether these are sound shows only in their schemas, and must be known before serving.
            if !skill.redactions.is_empty()
                || skill.descriptor().is_some_and(|descriptor| {
                    descriptor.params.iter().any(|param| param.keys().flatten || param.keys().scope.is_some())
                })
            {
                findings.extend(skill.prepared().err().cloned());
            }
        }
        findings.extend(skills.windows(2).filter_map(|pair| clash(&pair[0], &pair[1])));
        Report::new(findings).or(Self { skills })
    }

    /// Adds a skill that was made at run time.
    ///
    /// # Errors
    /// When its name, version or schema is invalid, or the name and version are taken.
    pub fn with(mut self, skill: DynamicSkill) -> Result<Self, Report> {
        self.insert(skill).map(|()| self)
    }

    /// Adds those that [`Registry::with`] would take, and says what is wrong with the others.
    pub fn with_sound(mut self, skills: impl IntoIterator<Item = DynamicSkill>) -> (Self, Report) {
        let refusals = skills.into_iter().filter_map(|skill| self.insert(skill).err());
        let report = Report::new(refusals.flat_map(|report| report.findings().to_vec()).collect());
        (self, report)
    }

    fn insert(&mut self, skill: DynamicSkill) -> Result<(), Report> {
        let skill = Skill::dynamic(skill)?;
        let at =
            self.skills.partition_point(|held| (&held.name, &held.version) < (&skill.name, &skill.version));
        let clash = self.skills.get(at).and_then(|held| clash(held, &skill));
        let report =
            Report::new(check::name(&skill.name, skill.location.as_ref()).into_iter().chain(clash).collect());
        report.or(()).map(|()| self.skills.insert(at, Arc::new(skill)))
    }

    /// Both sets of skills.
    ///
    /// # Errors
    /// When a name and version is in both.
    pub fn merge(mut self, other: Self) -> Result<Self, Report> {
        self.skills.extend(other.skills);
        Self::of(self.skills, Vec::new())
    }

    /// Only the named skills, as a test wants them. The others' state need not be provided.
    ///
    /// # Errors
    /// When a name is not in the registry.
    pub fn only<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Result<Self, Report> {
        let wanted: BTreeSet<_> = names.into_iter().collect();
        let held: BTreeSet<_> = self.names().collect();
        let findings = wanted.difference(&held).map(|name| self.unknown(name, "there is no skill"));
        let report = Report::new(findings.collect());
        self.skills.retain(|skill| wanted.contains(skill.name.as_str()));
        report.or(self)
    }

    /// Each name once, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.versions().map(|versions| versions[0].name.as_str())
    }

    /// The names of the skills that are `repeatable`.
    pub fn repeatable(&self) -> impl Iterator<Item = &str> {
        self.skills.iter().filter(|skill| skill.handling.repeatable).map(|skill| skill.name.as_str())
    }

    /// Every skill as plain data.
    ///
    /// # Errors
    /// When a skill's schema is invalid.
    pub fn manifest(&self) -> Result<Manifest, Report> {
        Ok(Manifest::new(offers(&self.skills, self)?.into_iter().map(|offer| offer.spec).collect())
            .built_ins(true))
    }

    /// Finds what the compiler could not: constraints inside nested types, examples and defaults
    /// that are no literals, relations to functions that are no skills, names that clash across
    /// crates, and schemas that disagree with serde. Its warnings are those of [`Manifest::check`].
    ///
    /// ```standalone_crate
    /// # /// Answer.
    /// # #[skills_runtime::skill]
    /// # fn ping() {}
    /// # fn test() {
    /// skills_runtime::Registry::linked().unwrap().check().unwrap();
    /// # }
    /// # test();
    /// ```
    ///
    /// # Errors
    /// Every finding, if any is an error. Otherwise the warnings are returned.
    pub fn check(&self) -> Result<Report, Report> {
        let names = function_names(&self.skills);
        let declared = self.skills.iter().filter_map(|skill| match skill.descriptor() {
            Some(descriptor) => Some(declared(descriptor, &skill.name, |target| names.get(&target).copied())),
            None => skill.prepared().ok().map(|prepared| check::given(prepared.spec.clone())),
        });
        let report =
            check::all(declared.collect()).with(cfg!(panic = "abort").then(|| Finding::panic_abort(None)));
        report.clone().or(report)
    }

    /// An error about a name that the host gave, which ends the words of `opening`.
    pub(crate) fn unknown(&self, name: &str, opening: &str) -> Finding {
        let finding = Finding::error("unknown-skill", format!("{opening} `{name}`"));
        match spelling::near(name, self.names()).first() {
            Some(near) => finding.help(format!("did you mean `{near}`?")),
            None => finding,
        }
    }

    /// One skill's versions, from the oldest.
    pub(crate) fn versions_of(&self, name: &str) -> &[Arc<Skill>] {
        versions_of(&self.skills, name, |skill| &skill.name)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.skills.retain(|skill| keep(&skill.name));
    }

    pub(crate) fn revised(
        &self,
        revisions: &BTreeMap<String, Revision>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let mut revised = self.clone();
        for skill in &mut revised.skills {
            match revisions.get(&skill.name).map(|revision| skill.revised(revision)) {
                Some(Ok(successor)) => *skill = Arc::new(successor),
                Some(Err(finding)) => findings.push(*finding),
                None => {}
            }
        }
        revised
    }

    pub(crate) fn skills(&self) -> &[Arc<Skill>] {
        &self.skills
    }

    /// For each name, its versions from the oldest.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &[Arc<Skill>]> {
        self.skills.chunk_by(|a, b| a.name == b.name)
    }
}

fn function_names(skills: &[Arc<Skill>]) -> HashMap<TypeId, &str> {
    skills.iter().filter_map(|skill| Some((skill.descriptor()?.function_id(), skill.name.as_str()))).collect()
}

/// The skills' specs, with their relations by name.
pub(crate) fn offers<'a>(skills: &'a [Arc<Skill>], among: &Registry) -> Result<Vec<Offer<'a>>, Report> {
    prepare_all(skills);
    // Few skills have relations, and a list of eight must not cost as much as all.
    let names = std::cell::LazyCell::new(|| function_names(&among.skills));
    let (mut offers, mut broken) = (Vec::new(), Vec::new());
    for skill in skills {
        match skill.prepared() {
            Ok(prepared) => {
                let mut spec = prepared.spec.clone();
                if let Some(descriptor) = skill.descriptor() {
                    spec.relations = descriptor.relations(|target| names.get(&target).copied()).collect();
                }
                offers.push(Offer { spec, contract: &prepared.contract });
            }
            Err(finding) => broken.push(finding.clone()),
        }
    }
    Report::new(broken).or(offers)
}

fn clash(first: &Skill, second: &Skill) -> Option<Finding> {
    let is_same = first.name == second.name && first.version == second.version;
    is_same.then(|| {
        check::duplicate(&first.name, &first.version, first.location.as_ref(), second.location.as_ref())
    })
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let versions = |versions: &[Arc<Skill>]| {
            versions.iter().map(|skill| skill.version.to_string()).collect::<Vec<_>>()
        };
        self.names().zip(self.versions().map(versions)).collect::<BTreeMap<_, _>>().fmt(f)
    }
}
