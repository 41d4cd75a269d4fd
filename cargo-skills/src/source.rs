//! Where the skills come from: a file, or a package.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use skills_runtime::__private::Declared;
use skills_runtime::{Manifest, Report};

use crate::cli::Source;
use crate::package::Package;
use crate::{build_settings, probe};

pub enum Skills<'a> {
    Listed(Manifest),
    Compiled(Box<Package<'a>>, Vec<Declared>),
}

pub fn text(path: &Path) -> Result<String> {
    let text =
        if path == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(path) };
    text.with_context(|| format!("cannot read {}", path.display()))
}

pub fn read(path: &Path) -> Result<Manifest> {
    Ok(Manifest::parse(&text(path)?, &path.to_string_lossy())?)
}

impl<'a> Skills<'a> {
    pub fn load(source: &'a Source) -> Result<Self> {
        if let Some(path) = &source.from {
            return read(path).map(Self::Listed);
        }
        let package = Package::find(source)?;
        let skills = probe::skills(&package)?;
        Ok(Self::Compiled(package.into(), skills))
    }

    pub fn check(&self) -> Result<Report> {
        Ok(match self {
            Self::Listed(manifest) => manifest.check(),
            Self::Compiled(package, skills) => Manifest::__check_probe(skills.clone())
                .with(build_settings::unlinked(package, skills)?)
                .with(build_settings::aborting_profiles(package)?),
        })
    }

    /// The binary that has the command `call`.
    pub fn program(&self) -> Option<String> {
        let Self::Compiled(package, _) = self else { return None };
        package.own.dependencies.iter().find(|dependency| dependency.name == "skills-cli")?;
        Some(package.targets().ok()?.into_iter().find(|target| target.is_bin())?.name.clone())
    }

    pub fn into_manifest(self) -> Result<Manifest> {
        match self {
            Self::Listed(manifest) => Ok(manifest),
            Self::Compiled(package, skills) => {
                anyhow::ensure!(!skills.is_empty(), "{}", package.has_no_skills());
                Ok(Manifest::__of_probe(skills)?)
            }
        }
    }
}
