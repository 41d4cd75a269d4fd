//! Skills as plain data, and that data in each provider's format.

mod built_in;
mod description;
mod dialect;
mod diff;
mod files;
mod markdown;
mod parse;
mod reply;
mod tool_list;

use std::io;
use std::path::Path;

use serde::Serialize;
use skills_core::__private::Declared;
use skills_core::spec::SkillSpec;

use crate::arguments::Contract;
use crate::{Overlap, Report, check};
pub use built_in::BuiltIn;
pub(crate) use description::Neighbours;
pub use dialect::{Dialect, Provider};
pub(crate) use dialect::{NameRule, Request};
pub use diff::{Change, Diff, Impact};
pub use reply::{Reply, ReplyError, ToolCall};
pub use tool_list::ToolList;

/// Every skill's spec, by name and version. It serialises to the native manifest format.
///
/// The same skills always give the same bytes, whatever the build or the link order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Manifest {
    format_version: u32,
    /// Written only where it is false, so that a foreign list stays one when it is converted.
    #[serde(rename = "built_ins", skip_serializing_if = "Clone::clone")]
    has_built_ins: bool,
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
        Self { format_version: Self::FORMAT_VERSION, skills, has_built_ins: false }
    }

    /// Whether [`Manifest::tools`] adds `read_more` and `query_task_result` where a model can need
    /// them. It does for a registry's manifest and a native file, which a dispatcher will serve, and
    /// not for any other list.
    #[must_use]
    pub fn built_ins(self, has_built_ins: bool) -> Self {
        Self { has_built_ins, ..self }
    }

    /// Reads a native manifest, or a list of tools in any provider's shape, as JSON or JSON Lines.
    /// `file` is only the name that locations are given under.
    ///
    /// ```
    /// let manifest = skills_runtime::Manifest::parse(r#"[{"name": "ping", "input_schema": {"type": "object"}}]"#, "tools.json")?;
    /// assert_eq!(manifest.skills()[0].name, "ping");
    /// # Ok::<(), skills_runtime::Report>(())
    /// ```
    pub fn parse(text: &str, file: &str) -> Result<Self, Report> {
        parse::parse(text, file)
    }

    /// Writes the native format to a file, which is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        files::replace(path.as_ref(), &format!("{self}\n"))
    }

    /// Everything that can be found wrong from the data alone: invalid schemas and examples, what
    /// a provider would refuse, and descriptions that a model may misread or confuse.
    pub fn check(&self) -> Report {
        check::all(self.skills.iter().cloned().map(check::given).collect())
    }

    /// The pairs of skills that [`Manifest::check`] finds alike, with the words that they share.
    pub fn overlaps(&self) -> Vec<Overlap> {
        check::overlaps(&self.offered().collect::<Vec<_>>())
    }

    /// For `cargo skills`: the manifest of what the probe found.
    #[doc(hidden)]
    pub fn __of_probe(skills: Vec<Declared>) -> Result<Self, Report> {
        let mut findings = Vec::new();
        check::clashes(&skills, &mut findings);
        findings.retain(|finding| finding.code == "duplicate");
        let finish = |Declared { mut spec, location, problems, .. }| {
            spec.location = location;
            findings.extend(check::finish(&mut spec, &problems).err().map(|finding| *finding));
            spec
        };
        let manifest = Self::new(skills.into_iter().map(finish).collect()).built_ins(true);
        Report::new(findings).or(manifest)
    }

    /// For `cargo skills`: what [`Registry::check`](crate::Registry::check) would find.
    #[doc(hidden)]
    pub fn __check_probe(skills: Vec<Declared>) -> Report {
        check::all(skills)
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
        let twins = self
            .skills
            .windows(2)
            .filter(|pair| pair[0].name == pair[1].name && pair[0].version == pair[1].version);
        let duplicate = |pair: &[SkillSpec]| {
            check::duplicate(
                &pair[0].name,
                &pair[0].version,
                pair[0].location.as_ref(),
                pair[1].location.as_ref(),
            )
        };
        let mut refused: Vec<_> = twins.map(duplicate).collect();
        let mut offered: Vec<_> = self.offered().collect();
        let is_needed = |kind: &BuiltIn| {
            self.has_built_ins
                && offered.iter().all(|spec| spec.name != kind.name())
                && offered.iter().any(|spec| kind.follows(spec, true))
        };
        let built_ins: Vec<_> = BuiltIn::ALL.into_iter().filter(is_needed).map(BuiltIn::spec).collect();
        offered.extend(&built_ins);
        let sound: Vec<_> = (offered.into_iter())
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

/// The native format, indented.
impl std::fmt::Display for Manifest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&serde_json::to_string_pretty(self).map_err(|_| std::fmt::Error)?)
    }
}

/// One skill's versions, out of skills that are sorted by name.
pub(crate) fn versions_of<'a, T>(skills: &'a [T], name: &str, name_of: impl Fn(&T) -> &str) -> &'a [T] {
    let from = &skills[skills.partition_point(|skill| name_of(skill) < name)..];
    &from[..from.partition_point(|skill| name_of(skill) == name)]
}

/// Of one skill's versions, from the oldest: a pre-release is used only where there is nothing else.
pub(crate) fn default_version<T>(versions: &[T], is_stable: impl Fn(&T) -> bool) -> &T {
    versions.iter().rfind(|version| is_stable(version)).unwrap_or(&versions[versions.len() - 1])
}
