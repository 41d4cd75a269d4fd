//! What `cargo run -p shop` prints.

#[test]
fn the_tour_shows_each_answer() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_shop")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let said = String::from_utf8(output.stdout).unwrap();
    let (tools, said) = said.split_once("== What the model is told when it calls ==").unwrap();
    assert!(
        tools.contains("按订单号查询物流进度") && tools.contains(r#""pattern": "^\\d{4}[A-Z]"#),
        "{tools}"
    );
    // A task ends, and a rate recovers, in its own time.
    let lines = said.lines().filter(|line| !line.starts_with("(audit) TaskEnd"));
    let lines: Vec<_> = lines.filter_map(|line| line.split(" is allowed in ").next()).collect();
    let ids = said.split(|c: char| !c.is_ascii_hexdigit()).filter(|word| word.len() >= 12);
    insta::assert_snapshot!(ids.fold(lines.join("\n"), |text, id| text.replace(id, "ID")));
}
