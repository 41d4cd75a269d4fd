//! The package that is meant, and Cargo commands for it.

use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, MetadataCommand, Target};

use crate::cli::Source;

pub struct Package<'a> {
    pub source: &'a Source,
    pub workspace: Metadata,
    pub own: cargo_metadata::Package,
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

pub fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_cdylib() || target.is_staticlib()
}

impl<'a> Package<'a> {
    pub fn find(source: &'a Source) -> Result<Self> {
        let mut command = MetadataCommand::new();
        source.manifest_path.iter().fold(command.no_deps(), MetadataCommand::manifest_path);
        let workspace = command
            .exec()
            .context("there is no package here; name one with --manifest-path, or a file with --from")?;
        let members = workspace.workspace_packages();
        // Cargo's default is the package of the folder that it is run in.
        let wanted: Vec<_> = match &source.package {
            Some(name) => members.iter().copied().filter(|member| member.name.as_str() == name).collect(),
            None => workspace.workspace_default_packages(),
        };
        let [own] = wanted[..] else {
            let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
            bail!("choose one package of the workspace with -p: {}", names.join(", "));
        };
        Ok(Self { source, own: own.clone(), workspace })
    }

    /// Its library and its main binary, or what the options name.
    pub fn targets(&self) -> Result<Vec<&Target>> {
        let library = self.own.targets.iter().find(|target| is_library(target));
        let binaries: Vec<_> = self.own.targets.iter().filter(|target| target.is_bin()).collect();
        let named = |name: &String| binaries.iter().copied().find(|binary| binary.name == *name);
        // One that needs features may not be buildable, and a library can stand in for it.
        let is_sure = |binary: &&Target| library.is_none() || binary.required_features.is_empty();
        let main = self
            .own
            .default_run
            .as_ref()
            .and_then(named)
            .or(binaries.first().copied().filter(|_| binaries.len() == 1));
        let targets: Vec<_> = match &self.source.bin {
            Some(name) => named(name).into_iter().collect(),
            None => library.into_iter().chain(main.filter(is_sure).filter(|_| !self.source.lib)).collect(),
        };
        if targets.is_empty() {
            let options = library
                .map(|_| "--lib".into())
                .into_iter()
                .chain(binaries.iter().map(|binary| format!("--bin {}", binary.name)));
            bail!("choose a target of `{}`: {}", self.own.name, options.collect::<Vec<_>>().join(", "));
        }
        Ok(targets)
    }

    /// The options that select this package and its features.
    pub fn selection(&self) -> Vec<String> {
        let mut options = vec!["--manifest-path".into(), self.own.manifest_path.to_string()];
        options
            .extend(self.source.features.iter().flat_map(|features| ["--features".into(), features.clone()]));
        options.extend(self.source.all_features.then(|| "--all-features".into()));
        options.extend(self.source.no_default_features.then(|| "--no-default-features".into()));
        options
    }

    pub fn has_no_skills(&self) -> String {
        format!(
            "no skills are linked into `{}`; they may need --features or --bin, or a dependency may need `use that_crate as _;`",
            self.own.name
        )
    }
}
