//! Skills as plain data, and that data in each provider's format.

mod description;
mod dialect;
mod tool_list;

use serde::Serialize;
use skills_core::spec::SkillSpec;

use crate::arguments::Contract;
use crate::check;
pub(crate) use dialect::NameRule;
pub use dialect::{Dialect, Provider};
pub use tool_list::ToolList;

/// Every skill's spec, by name and version. It serialises to the native manifest format.
///
/// The same skills always give the same bytes, whatever the build or the link order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Manifest {
    format_version: u32,
    skills: Vec<SkillSpec>,
}

/// A skill whose schema is known to be sound.
pub(crate) struct Offer<'a> {
    pub spec: SkillSpec,
    pub contract: &'a Contract,
}

impl Manifest {
    /// The version of the native format that this release writes.
    pub const FORMAT_VERSION: u32 = 1;

    /// A manifest of these skills.
    pub fn new(mut skills: Vec<SkillSpec>) -> Self {
        skills.sort_by_cached_key(|spec| (spec.name.clone(), semver::Version::parse(&spec.version).ok()));
        Self { format_version: Self::FORMAT_VERSION, skills }
    }

    /// Every version of every skill.
    pub fn skills(&self) -> &[SkillSpec] {
        &self.skills
    }

    /// For each name, the version that a call gets: the newest that is no pre-release.
    pub fn offered(&self) -> impl Iterator<Item = &SkillSpec> {
        let is_stable = |spec: &SkillSpec| {
            semver::Version::parse(&spec.version).is_ok_and(|version| version.pre.is_empty())
        };
        self.skills
            .chunk_by(|a, b| a.name == b.name)
            .map(move |versions| default_version(versions, is_stable))
    }

    /// The offered skills in a provider's format. One that the provider would refuse is left out,
    /// with an error in the list's [`report`](ToolList::report).
    pub fn tools(&self, dialect: impl Into<Dialect>) -> ToolList {
        let mut refused = Vec::new();
        let sound: Vec<_> = (self.offered())
            .filter_map(|spec| {
                Some((
                    spec,
                    check::contract(spec, Contract::given).map_err(|finding| refused.push(*finding)).ok()?,
                ))
            })
            .collect();
        let offers: Vec<_> =
            sound.iter().map(|(spec, contract)| Offer { spec: (*spec).clone(), contract }).collect();
        ToolList::of(&offers, dialect.into(), refused)
    }
}

/// Of one skill's versions, from the oldest: a pre-release is used only where there is nothing else.
pub(crate) fn default_version<T>(versions: &[T], is_stable: impl Fn(&T) -> bool) -> &T {
    versions.iter().rfind(|version| is_stable(version)).unwrap_or(&versions[versions.len() - 1])
}
