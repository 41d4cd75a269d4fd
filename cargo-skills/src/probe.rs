//! Getting a package's skills out of it.
//!
//! Schemas exist only by running code. So the package is built, in a target folder of its own,
//! with a constructor in skills-core that writes the skills to a file and exits before `main`. A
//! library is built as a dynamic one and loaded, which keeps its lockfile, patches and features.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, Target};
use skills_runtime::__private::Declared;

use crate::Verdict;
use crate::package::{Package, cargo};

const OUTPUT_VARIABLE: &str = "SKILLS_PROBE_OUTPUT_1";

pub fn skills(package: &Package<'_>) -> Result<Vec<Declared>> {
    let (mut skills, mut seen) = (Vec::new(), HashSet::new());
    // A binary links its library's skills too, and only it knows the prefixes that it gives them.
    for target in package.targets()?.into_iter().rev() {
        let identity = |skill: &Declared| (skill.krate.clone(), skill.location.clone());
        let mut found = run(&build(package, target)?, target)?;
        found.retain(|skill| !seen.contains(&identity(skill)));
        seen.extend(found.iter().map(identity));
        skills.append(&mut found);
    }
    Ok(skills)
}

fn build(package: &Package<'_>, target: &Target) -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["rustc", "--message-format=json-render-diagnostics"]).args(package.selection());
    cargo.args(if target.is_bin() { ["--bin", &target.name] } else { ["--lib", "--crate-type=cdylib"] });
    cargo.arg("--target-dir").arg(package.workspace.target_directory.join("skills"));
    cargo.env("SKILLS_BUILD_PROBE", "1").env_remove(OUTPUT_VARIABLE);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_PROFILE_DEV_PANIC", "unwind");
    let output = cargo.stdin(Stdio::null()).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "`{}` does not build", package.own.name);
    let built = Message::parse_stream(&output.stdout[..]).filter_map(|message| match message.ok()? {
        Message::CompilerArtifact(artifact)
            if artifact.package_id == package.own.id && artifact.target.src_path == target.src_path =>
        {
            let library = artifact
                .filenames
                .into_iter()
                .find(|file| file.extension() == Some(std::env::consts::DLL_EXTENSION));
            artifact.executable.or(library)
        }
        _ => None,
    });
    built
        .last()
        .map(Into::into)
        .context("cargo built nothing that runs here; is `build.target` set to another system?")
}

fn run(artifact: &Path, target: &Target) -> Result<Vec<Declared>> {
    // Without the constructor, running it would run `main`. Nothing else holds the variable's name.
    let (bytes, (family, _)) =
        (std::fs::read(artifact)?, OUTPUT_VARIABLE.split_at(OUTPUT_VARIABLE.len() - 1));
    if memchr::memmem::find(&bytes, OUTPUT_VARIABLE.as_bytes()).is_none() {
        ensure!(
            memchr::memmem::find(&bytes, family.as_bytes()).is_none(),
            "the package uses another release of skills; install the matching cargo-skills"
        );
        return Ok(Vec::new());
    }
    let mut command =
        if target.is_bin() { Command::new(artifact) } else { Command::new(std::env::current_exe()?) };
    if !target.is_bin() {
        command.arg("load-probe").arg(artifact);
    }
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    // What a skill's code prints must not get into our own output.
    let status =
        command.env(OUTPUT_VARIABLE, &file).stdin(Stdio::null()).stdout(std::io::stderr()).status()?;
    ensure!(status.success(), "reading the skills of `{}` failed ({status})", target.name);
    serde_json::from_slice(&std::fs::read(&file)?)
        .context("the package's skills cannot be read; install the matching cargo-skills")
}

#[allow(
    unsafe_code,
    reason = "loading a library runs its constructors, which is the purpose, in a process of its own"
)]
pub fn load(library: &Path) -> Result<Verdict> {
    // SAFETY: it is the user's own code, just built, and nothing of it is used afterwards.
    unsafe { libloading::Library::new(library) }?;
    bail!("the library was loaded, but its probe did not run")
}
