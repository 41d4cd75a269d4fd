//! What can go wrong in how a package is built.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, MetadataCommand, Node, PackageId};
use skills_runtime::__private::Declared;
use skills_runtime::Finding;
use skills_runtime::spec::Location;
use toml::de::DeTable;

use crate::package::{Package, cargo, is_library};

/// Dependencies that declare skills, none of which was found.
pub fn unlinked(package: &Package<'_>, found: &[Declared]) -> Result<Vec<Finding>> {
    let version = String::from_utf8(cargo().arg("-vV").output()?.stdout)?;
    let host = version
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .context("cargo does not name its host")?;
    let options = [package.selection(), vec!["--filter-platform".into(), host.into()]].concat();
    let metadata = MetadataCommand::new().other_options(options).exec()?;
    let nodes: HashMap<&PackageId, &Node> =
        metadata.resolve.iter().flat_map(|resolve| &resolve.nodes).map(|node| (&node.id, node)).collect();
    let dependencies = |id| {
        let all = nodes.get(id).into_iter().flat_map(|node| &node.deps);
        all.filter(|dependency| dependency.dep_kinds.iter().any(|kind| kind.kind == DependencyKind::Normal))
            .map(|dependency| &dependency.pkg)
    };

    let linked: HashSet<_> = found.iter().filter_map(|skill| skill.krate.as_deref()).collect();
    let (mut pending, mut seen, mut findings) = (vec![&package.own.id], HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        pending.extend(dependencies(id).filter(|dependency| seen.insert(*dependency)));
        let can_declare = dependencies(id).any(|dependency| {
            ["skills-core", "skills-runtime"].contains(&metadata[dependency].name.as_str())
        });
        let Some(library) = metadata[id].targets.iter().find(|target| is_library(target)) else { continue };
        let name = library.name.replace('-', "_");
        if can_declare && *id != package.own.id && !linked.contains(name.as_str()) {
            findings.extend(
                library.src_path.parent().and_then(|folder| first_skill(folder.as_std_path())).map(
                    |location| {
                        let mut finding = Finding::warning(
                            skills_runtime::__private::lints::general::unlinked,
                            format!(
                                "the dependency `{name}` declares skills, and the program has none of them"
                            ),
                        );
                        finding.location = Some(location);
                        finding.help(format!(
                            "name it in `registry![..]`, or with `Registry::linked`, write `use {name} as _;`"
                        ))
                    },
                ),
            );
        }
    }
    if found.is_empty() && findings.is_empty() {
        findings.push(Finding::error("no-skills", package.has_no_skills()));
    }
    Ok(findings)
}

/// A crate that is not linked can only be read as text. What follows `#[cfg(test)]` does not count.
fn first_skill(folder: &std::path::Path) -> Option<Location> {
    let is_attribute = |line: &str| {
        let path = line.trim_start().strip_prefix("#[").and_then(|rest| rest.split(['(', ']']).next());
        path.is_some_and(|path| path.rsplit("::").next() == Some("skill"))
    };
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(Result::ok);
    files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rs")).find_map(|file| {
        let text = std::fs::read_to_string(file.path()).ok()?;
        let mut lines = (1..).zip(text.lines()).take_while(|(_, line)| line.trim() != "#[cfg(test)]");
        lines
            .find(|(_, line)| is_attribute(line))
            .map(|(number, _)| Location::new(file.path().display().to_string(), number))
    })
}

pub fn aborting_profiles(package: &Package<'_>) -> Result<Vec<Finding>> {
    let text = std::fs::read_to_string(package.workspace.workspace_root.join("Cargo.toml"))?;
    let manifest = DeTable::parse(&text)?;
    let profiles = manifest.get_ref().get("profile").and_then(|profiles| profiles.get_ref().as_table());
    let settings =
        profiles.into_iter().flat_map(DeTable::values).filter_map(|profile| profile.get_ref().get("panic"));
    let aborting = settings.filter(|setting| setting.get_ref().as_str() == Some("abort"));
    let line = |offset: usize| {
        skills_runtime::__private::Lines::new(&text).of(offset).try_into().unwrap_or(u32::MAX)
    };
    Ok(aborting
        .map(|setting| Finding::panic_abort(Some(Location::new("Cargo.toml", line(setting.span().start)))))
        .collect())
}
