//! The manual itself.

use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| root.join(name)));
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_rust_snippet_is_a_doctest() {
    let included = [include_str!("../src/lib.rs"), include_str!("../served/src/lib.rs")].concat();
    for (path, text) in pages().iter().filter(|(_, text)| text.contains("```rust")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(included.contains(&format!("/{name}\"")) && !text.contains(",ignore"), "{name}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    for (path, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let slug =
                |heading: &str| heading.trim().to_lowercase().replace(['`', ',', '\''], "").replace(' ', "-");
            let has_anchor = |text: String| {
                text.lines().any(|line| line.starts_with('#') && slug(line.trim_start_matches('#')) == anchor)
            };
            let is_there = if anchor.is_empty() {
                target.exists()
            } else {
                std::fs::read_to_string(target).is_ok_and(has_anchor)
            };
            assert!(is_there, "{}: {link}", path.display());
        }
    }
}
