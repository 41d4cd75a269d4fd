//! The program `skills-hub`, on the example's file.

#![cfg(unix)]

#[test]
fn it_runs_the_example_with_no_compiled_skills_and_no_warnings() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["skills.toml", "handbook.txt"] {
        std::fs::copy(format!("../examples/hub/{name}"), folder.path().join(name)).unwrap();
    }
    let run_on = |input: &str, arguments: &[&str]| {
        std::fs::write(folder.path().join("input"), input).unwrap();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_skills-hub"));
        command.current_dir(folder.path()).env("SUPPORT_TOKEN", "for-the-test").args(arguments);
        command.stdin(std::fs::File::open(folder.path().join("input")).unwrap());
        let output = command.args(["--config", "skills.toml", "--agent", "support"]).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let run = |arguments: &[&str]| run_on("", arguments);
    assert_eq!(run(&["list"]).lines().count(), 2);
    assert_eq!(
        run(&["call", "handbook_search", "--words", "FREE"]).trim(),
        "Shipping is free from 50 euros."
    );
    assert!(folder.path().join("skills.db").exists());
    let meta = r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    let params = format!(r#"{{"name":"handbook_search","arguments":{{"words":"free"}},"_meta":{meta}}}"#);
    let request = format!("{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{params}}}\n");
    assert!(run_on(&request, &["serve"]).contains("Shipping is free from 50 euros."));
}
