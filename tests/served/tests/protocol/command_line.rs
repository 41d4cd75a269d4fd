//! `list` and `call`.

use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::support::{in_time, parse, program};

/// The exit code, standard output and standard error.
async fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut child = program(arguments).spawn().unwrap();
    drop(child.stdin.take().unwrap().write_all(input.as_ref()).await);
    let output = in_time(child.wait_with_output()).await.unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!out.contains('\x1b') && !err.contains('\x1b'), "{out}{err}");
    (output.status.code().unwrap(), out, err)
}

#[tokio::test]
async fn list_and_help_show_what_the_caller_may_use() {
    let (code, out, err) = run(&["list"], "").await;
    assert!(
        code == 0
            && out.contains("Greet someone.")
            && !out.contains("delete")
            && err.contains("`delete` is hidden")
    );
    let listed = parse(&run(&["list", "--json", "--scopes", "a,files"], "").await.1);
    assert!(listed.as_array().unwrap().iter().any(|skill| skill["name"] == "delete"));
    assert!(run(&["call", "typed", "--help"], "").await.1.contains("dry_run"));
    assert!(run(&["--help"], "").await.1.contains("Exit codes"));
    assert_eq!(run(&["--version"], "").await.1, "served 1.2.3\n");
}

#[tokio::test]
async fn arguments_come_as_json_as_flags_or_on_standard_input() {
    let json = r#"{"name":"Zoë"}"#;
    for (arguments, input) in [
        (&["call", "greet", json][..], String::new()),
        (&["call", "greet", "--name", "Zoë"], String::new()),
        (&["call", "greet", "--name=Zoë", "--user", "u"], String::new()),
        (&["call", "greet"], json.into()),
        (&["call", "greet", "-"], format!("\u{FEFF}\r\n{json}\r\n\r\n")),
    ] {
        assert_eq!(run(arguments, input).await, (0, "Hello, Zoë!\n".into(), String::new()), "{arguments:?}");
    }
    let (code, _, err) = run(&["call", "greet"], b"\xff\xfe{\0}\0").await;
    assert!(code == 2 && err.contains("UTF-8"), "{err}");
}

#[tokio::test]
async fn flags_follow_the_schema() {
    let flags = r#"call --user me typed --user 007 --count -5 --dry-run --tags true --tags a,b --sizes [1,2] --row {"share":0.5,"phone":"1"} --json"#;
    let outcome = parse(&run(&flags.split(' ').collect::<Vec<_>>(), "").await.1);
    let row = json!({ "share": 0.5, "phone": "1" });
    let result = json!({ "user": "007", "count": -5, "dry_run": true, "tags": ["true", "a,b"], "sizes": [1, 2], "row": row });
    assert_eq!(
        outcome,
        json!({ "ok": true, "skill": "typed", "version": "1.0.0", "repairs": [], "result": result })
    );
    let caller = parse(
        &run(&["call", "whoami", "--agent", "x", "--scopes", "a, b", "--context", "tenant:=7"], "").await.1,
    );
    assert_eq!(caller, json!({ "agent": "x", "user": null, "scopes": ["a", "b"], "tenant": 7 }));
}

#[tokio::test]
async fn the_exit_code_is_the_class_of_the_error() {
    for (arguments, expected, words) in [
        ("call test_error_handling", 1, "always refuses"),
        ("call delete --path a", 1, "--scopes"),
        ("call delete --path a --scopes files", 1, "--yes"),
        ("call failing_job", 1, "always fails"),
        ("call great", 2, "Did you mean `greet`"),
        ("call greet --nme Ada", 2, "did you mean \"name\""),
        ("call typed --count 1 --count 2", 2, "given twice"),
        ("call greet {} --name Ada", 2, "one JSON object"),
        ("call crash", 3, "Reference"),
        ("call crash --audit /no/such/folder/log", 4, "cannot open"),
        ("serve --http 0.0.0.0:0", 4, "SKILLS_TOKEN"),
        ("serve --http 0 --token-env NO_SUCH_VARIABLE", 4, "holds no token"),
    ] {
        let (code, out, err) = run(&arguments.split(' ').collect::<Vec<_>>(), "").await;
        assert!(
            code == expected && out.is_empty() && err.contains(words) && !err.contains("hunter2"),
            "{arguments}: {code} {err}"
        );
    }
    assert!(run(&["call", "crash", "--verbose"], "").await.2.contains("hunter2"));
    let (code, out, _) = run(&["--json", "call", "greet", "{}"], "").await;
    assert_eq!((code, &parse(&out)["error"]["faults"][0]["path"]), (2, &json!("name")));
}

#[tokio::test]
async fn a_result_is_whole_and_a_task_is_waited_for() {
    assert_eq!(parse(&run(&["call", "numbers", "--count", "9000"], "").await.1)[8999], 8999);
    assert_eq!(
        run(&["call", "slow_compute", "--seconds", "0.1", "--label", "it"], "").await.1,
        "computed it\n"
    );
    assert_eq!(
        parse(&run(&["call", "test_image_content", "--json"], "").await.1)["result"][0]["base64"],
        "iVBORw=="
    );
}

#[cfg(unix)]
#[test]
fn the_command_in_a_skill_folder_runs_as_written() {
    let (folder, manifest) =
        (tempfile::tempdir().unwrap(), served::builder().unwrap().registry().manifest().unwrap());
    manifest.save_skill_folders(folder.path(), Some(env!("CARGO_BIN_EXE_served"))).unwrap();
    let page = std::fs::read_to_string(folder.path().join("delete/SKILL.md")).unwrap();
    let command = page.lines().find_map(|line| line.strip_prefix("    ")).unwrap();
    assert!(page.contains("add `--yes`"));
    let output = std::process::Command::new("sh").args(["-c", &format!("{command} --yes")]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "deleted Ada's $HOME `notes`\n", "{output:?}");
}
