//! What `Registry::check` finds.

use std::collections::BTreeMap;
use std::path::Path;

use skills_runtime::{Report, Severity, registry, skill, skill_type};

fn errors(report: &Report) -> String {
    let errors = report.findings().iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| finding.to_string().replace('\\', "/") + "\n\n").collect()
}

#[test]
fn every_problem_comes_at_once_with_its_place() {
    insta::assert_snapshot!(errors(&registry![flawed].unwrap().check().unwrap_err()));
}

#[test]
fn one_name_in_two_crates_is_a_clash_even_with_two_versions() {
    let whisper =
        |registry: Result<skills_runtime::Registry, Report>| registry.unwrap().only(["whisper"]).unwrap();
    let report = whisper(registry![extras]).merge(whisper(registry![flawed])).unwrap().check().unwrap_err();
    assert!(errors(&report).contains("the crates `extras` and `flawed` both use this name"), "{report}");
}

#[skill_type]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// The only one.
    Only,
}

#[skill_type]
struct Item {
    name: String,
    note: Option<String>,
}

#[skill_type]
#[serde(untagged)]
enum OneOrMany {
    One(Item),
    Many(Vec<Item>),
}

#[skill_type]
struct Wrapper {
    #[serde(flatten)]
    item: Item,
    #[serde(default)]
    anything: serde_json::Value,
}

#[skill_type]
#[serde(untagged)]
enum Distinct {
    Numbered { id: u32 },
    Named { id: String, exact: bool },
    Nested { id: Item, deep: bool },
}

/// Come close to several mistakes.
#[skill(example("Here", path = "a/b"))]
fn blameless(
    _path: &Path,
    _keyed: Option<BTreeMap<Key, u8>>,
    _items: Option<OneOrMany>,
    _wrapper: Option<Wrapper>,
    _distinct: Option<Distinct>,
    _pair: Option<(Key, Item)>,
) {
}

#[test]
fn sound_skills_have_no_errors() {
    let registry = registry![crate].unwrap();
    let names: Vec<_> = registry.names().filter(|name| *name != "indescribable").map(String::from).collect();
    registry.only(names.iter().map(String::as_str)).unwrap().check().unwrap();
}
