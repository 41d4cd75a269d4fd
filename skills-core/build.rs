//! Picks the registration back end, and turns the probe on for `cargo skills`.

use std::env;

const LINKME_SYSTEMS: [&str; 6] = ["linux", "macos", "windows", "freebsd", "openbsd", "illumos"];

fn main() {
    // A variable and not a feature: it reaches this crate however deep it sits in a dependency
    // tree, and `--all-features` cannot turn it on.
    println!("cargo::rerun-if-env-changed=SKILLS_BUILD_PROBE");
    println!("cargo::rustc-check-cfg=cfg(probe, linkme)");
    let has_linkme =
        env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| LINKME_SYSTEMS.contains(&system.as_str()));
    let is_probe = has_linkme && env::var_os("SKILLS_BUILD_PROBE").is_some();
    if is_probe {
        println!("cargo::rustc-cfg=probe");
    }
    // The probe is a constructor, and inventory's constructors might run after it.
    if is_probe || (has_linkme && env::var_os("CARGO_FEATURE_INVENTORY").is_none()) {
        println!("cargo::rustc-cfg=linkme");
    }
}
