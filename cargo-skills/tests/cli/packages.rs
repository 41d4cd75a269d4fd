use std::path::Path;

use crate::Folder;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn package(name: &str, dependencies: &str) -> String {
    let path = |folder: &str| serde_json::json!(repository().join(folder)).to_string();
    let dependencies =
        dependencies.replace("CORE", &path("skills-core")).replace("RUNTIME", &path("skills-runtime"));
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[features]\nmore = []\n[dependencies]\n{dependencies}"
    )
}

const LIBRARY: &str = r#"
/// Send an invoice.
#[skills_core::skill(when = "asked to", not_when = "not asked to")]
fn invoice(/** In cents. */ #[param(max = 900)] _amount: u32) {}

/// Refund.
#[cfg(feature = "more")]
#[skills_core::skill]
fn refund() {}

/// Only tests have this.
#[cfg(test)]
#[skills_core::skill]
fn fake() {}
"#;

const MAIN: &str = r#"fn main() { std::fs::write("main-ran", "").unwrap(); }"#;

#[test]
fn a_workspace_of_libraries_and_binaries() {
    let root = Folder::new("workspace");
    let (core, billing) = ("skills-core.path = CORE\n", "billing.path = \"../billing\"\n");
    root.write(
        "Cargo.toml",
        "[workspace]\nresolver = \"3\"\nmembers = [\"*/\"]\n\n[profile.release]\npanic = \"abort\"\n",
    )
    .write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap())
    .write("billing/Cargo.toml", package("billing", core))
    .write("billing/src/lib.rs", LIBRARY)
    .write(
        "forgetful/Cargo.toml",
        package(
            "forgetful",
            &[billing, "skills-core = { path = CORE, features = [\"inventory\"] }"].concat(),
        ),
    )
    .write("forgetful/src/main.rs", ["/// Ping.\n#[skills_core::skill]\nfn ping() {}\n", MAIN].concat())
    .write("indirect/Cargo.toml", package("indirect", billing))
    .write("indirect/src/main.rs", ["use billing as _;\n", MAIN].concat())
    .write("plain/Cargo.toml", package("plain", ""))
    .write("plain/src/main.rs", MAIN)
    .write("prefixing/Cargo.toml", package("prefixing", &[billing, "skills-runtime.path = RUNTIME"].concat()))
    .write(
        "prefixing/src/main.rs",
        "fn main() { skills_runtime::registry![billing => \"pay_\"].unwrap(); std::process::exit(9) }",
    );

    assert!(root.skills("list").with(2).err.contains("choose one package of the workspace with -p"));
    assert_eq!(root.skills("list -p billing").names(), ["invoice"]);
    assert_eq!(
        root.skills("list --manifest-path billing/Cargo.toml --features more").names(),
        ["invoice", "refund"]
    );
    assert_eq!(root.skills("list -p indirect").names(), ["invoice"]);
    assert_eq!(root.skills("list -p prefixing").names(), ["pay_invoice"]);
    assert!(root.skills("list -p plain").with(2).err.contains("no skills are linked into `plain`"));
    assert!(
        root.skills("show invoice -p billing")
            .with(0)
            .out
            .replace('\\', "/")
            .contains("--> billing/src/lib.rs:4")
    );

    let report = root.skills("check -p forgetful").with(0).out;
    for expected in [
        "warning[unlinked]: the dependency `billing`",
        "warning[panic-abort]",
        "--> Cargo.toml:6",
        "warning[no-trigger]: `ping`",
    ] {
        assert!(report.contains(expected), "{report}");
    }
    root.skills("check -p forgetful --deny-warnings").with(1);
    root.skills("check -p billing --deny-warnings --allow panic-abort").with(0);
    assert!(!root.0.join("main-ran").exists());

    root.skills("manifest -p billing --out skills.json").with(0);
    for (from, to, code) in [("/// Send", "\n\n/// Send", 0), ("Send an", "Issue an", 3), ("900", "100", 4)] {
        root.write("billing/src/lib.rs", LIBRARY.replace(from, to))
            .skills("check -p billing --against skills.json")
            .with(code);
    }
    root.write(
        "billing/src/lib.rs",
        LIBRARY.replace("900", "100").replace("(when", "(version = \"2.0.0\", when"),
    );
    assert!(
        root.skills("check -p billing --against skills.json")
            .with(3)
            .out
            .contains("breaking, with a major bump")
    );

    let saved = root.read("skills.json");
    root.write("billing/src/lib.rs", "syntax error").skills("manifest -p billing --out skills.json").with(2);
    assert_eq!(root.read("skills.json"), saved);
}

#[test]
fn the_shop_gives_the_manifest_that_it_has_at_run_time() {
    let (root, snapshot) =
        (Folder(repository().into()), "tests/suite/snapshots/suite__declaring__shop_manifest.snap");
    assert!(root.read(snapshot).ends_with(&root.skills("manifest -p shop").with(0).out));
    assert_eq!(
        root.skills("check -p shop --deny-warnings").with(0).out,
        "errors: 0, warnings: 0, notes: 0\n"
    );
}

#[test]
fn a_normal_build_holds_no_probe() {
    let own = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let name: String = "_TUPTUO_EBORP_SLLIKS".chars().rev().collect();
    assert!(
        skills_runtime::Registry::linked().is_ok() && memchr::memmem::find(&own, name.as_bytes()).is_none()
    );
}
