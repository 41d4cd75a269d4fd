use std::path::Path;

use skills_runtime::serde_json::{Value, json};
use skills_runtime::{Caller, Dispatcher, Outcome, Registry};

use crate::folder::Folder;

fn git(repository: &Path, words: &str) -> String {
    let mut command = std::process::Command::new("git");
    command.current_dir(repository).args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgSign=false",
    ]);
    String::from_utf8(command.args(words.split(' ')).output().unwrap().stdout).unwrap().trim().into()
}

/// A repository of which only `open` may be read. All that must stay unseen says `private`.
fn sample() -> (tempfile::TempDir, impl Fn(&str, Value) -> Outcome) {
    let top = tempfile::tempdir().unwrap();
    let files = [
        ("open/a.txt", "\u{FEFF}one\r\nTwo 界\r\n"),
        ("open/sub/b.txt", "two\n"),
        ("open/.env", "private two"),
        ("open/sub/.keys/key", "private two"),
        ("outside.txt", "private two"),
    ];
    for (path, text) in files {
        std::fs::create_dir_all(top.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(top.path().join(path), text).unwrap();
    }
    for (link, target) in [("open/out", "../outside.txt"), ("open/up", ".."), ("open/env", ".env")] {
        std::os::unix::fs::symlink(target, top.path().join(link)).unwrap();
    }
    let folder = Folder::open(&top.path().join("open")).unwrap();
    let dispatcher = Dispatcher::builder(Registry::linked().unwrap()).state(folder).build().unwrap();
    (top, move |skill, arguments| dispatcher.call_blocking(&Caller::new("test"), skill, &arguments))
}

#[test]
fn the_skills_are_sound() {
    let warnings = Registry::linked().unwrap().check().unwrap();
    assert!(warnings.findings().is_empty(), "{warnings}");
}

#[test]
fn files_are_read_only_within_the_folder() {
    let (top, call) = sample();
    assert_eq!(
        call("file_list", json!({})).text(),
        r#"{"total":5,"items":["a.txt","env","out","sub/","up"]}"#
    );
    assert_eq!(call("file_read", json!({ "path": "./a.txt" })).text(), "1\tone\n2\tTwo 界");
    assert_eq!(
        call("file_search", json!({ "text": "TWO" })).text(),
        r#"{"items":[{"path":"a.txt","line":2,"text":"Two 界"},{"path":"sub/b.txt","line":1,"text":"two"}]}"#
    );
    assert!(
        call("file_search", json!({ "text": "two", "path": "sub/b.txt" })).text().contains(r#""line":1"#)
    );
    assert!(call("file_list", json!({ "path": "a.txt" })).text().contains("not a folder"));
    let absolute = top.path().join("outside.txt");
    for path in [
        "../outside.txt",
        absolute.to_str().unwrap(),
        "out",
        "up",
        "up/outside.txt",
        ".env",
        "env",
        "sub/.keys",
        "a\0",
        &"a".repeat(300),
    ] {
        for skill in ["file_read", "file_list"] {
            let outcome = call(skill, json!({ "path": path }));
            assert!(outcome.is_error() && outcome.cause().is_none(), "{path}: {outcome:?}");
        }
    }
}

#[test]
#[ignore = "needs git"]
fn history_is_shown_only_for_the_folder() {
    let (top, call) = sample();
    for words in ["init", "add .", "commit -m First", "rm outside.txt", "commit -m private"] {
        git(top.path(), words);
    }
    let [first, last, blob] =
        ["HEAD~", "HEAD", "HEAD:open/.env"].map(|name| git(top.path(), &format!("rev-parse {name}")));
    let log = call("git_log", json!({}));
    assert!(
        log.text().contains(&first[..7]) && log.text().contains("First") && !log.text().contains("private"),
        "{log:?}"
    );
    let shown = call("git_show", json!({ "commit": first }));
    assert!(shown.text().contains("+++ b/sub/b.txt") && !shown.text().contains("private"), "{shown:?}");
    for (commit, path) in [
        (&last, "."),
        (&blob, "."),
        (&first, ".."),
        (&first, ".env"),
        (&first, ":/"),
        (&first, "*"),
        (&first, "a\0"),
    ] {
        let outcome = call("git_show", json!({ "commit": commit, "path": path }));
        assert!(
            outcome.is_error() && outcome.cause().is_none() && !outcome.text().contains("private"),
            "{commit} {path}: {outcome:?}"
        );
    }
}
