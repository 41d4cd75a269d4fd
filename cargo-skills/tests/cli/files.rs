use serde_json::{Value, json};

use crate::Folder;

const TOOLS: &str = r#"{"name":"send","description":"Send a note.","parameters":{"type":"object","properties":{"to":{"type":"string"},"body":{"type":"string"}},"required":["to"]}}
{"name":"ping","description":"查询状态"}
"#;

#[test]
fn every_format_reads_back_as_the_same_tools() {
    let folder = Folder::new("formats");
    let expected =
        folder.write("tools.jsonl", TOOLS).skills("manifest --from tools.jsonl --format openai").with(0).out;
    assert!(expected.contains(r#""properties":{"to":{"type":"string"},"body""#), "{expected}");
    for format in ["native", "openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp"] {
        folder
            .skills(&format!("manifest --from tools.jsonl --format {format} --out deep/{format}.json"))
            .with(0);
        assert_eq!(
            folder.skills(&format!("manifest --from deep/{format}.json --format openai")).with(0).out,
            expected,
            "{format}"
        );
    }
    assert_eq!(folder.skills("diff tools.jsonl deep/native.json").with(0).out, "No changes.\n");
    assert_eq!(std::fs::read_dir(folder.0.join("deep")).unwrap().count(), 7);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = Folder::new("variants");
    let read = |text: String| folder.write("tools", text).skills("manifest --from tools").with(0).out;
    let array = format!("[{}]", TOOLS.trim().replace('\n', ",\n"));
    for variant in [
        format!("\u{FEFF}{}", TOOLS.replace('\n', "\r\n\r\n")),
        TOOLS.replace("object", "OBJECT").replace("string", "STRING"),
        TOOLS.replace("\"name\"", "\"Name\"").replace("\"parameters\"", "\"InputSchema\""),
        format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"tools":{array}}}}}"#),
        format!(r#"[{{"functionDeclarations":{array}}}]"#),
    ] {
        assert_eq!(read(variant), read(TOOLS.into()));
    }
}

#[test]
fn a_bad_file_gets_its_line_and_cause() {
    let folder = Folder::new("bad");
    for (third_line, cause) in [
        (r#"{"name":"a",}"#, "not valid JSON: "),
        (r#"{"name":"a""#, "not valid JSON: EOF"),
        (r#"{"description":"a"}"#, "needs a `name`"),
        (r#"{"name":5}"#, "expected a string"),
        (r#"{"name":"a","parameters":"{}"}"#, "expected a JSON Schema object"),
        (r#"{"name":"a","schema":{"properties":{}}}"#, "not `schema`"),
        (r#"{"type":"web_search"}"#, "provider's own"),
        (r#"{"format_version":2,"skills":[]}"#, "upgrade"),
        ("7", "expected a tool"),
        ("// a note", "no comments"),
    ] {
        let error =
            folder.write("tools", [TOOLS, third_line].concat()).skills("list --from tools").with(2).err;
        assert!(error.contains(cause) && error.contains("--> tools:3"), "{error}");
    }
    assert!(folder.write("tools", "\n").skills("list --from tools").with(2).err.contains("empty"));
    assert!(
        folder
            .write("tools", [0xFF, 0xFE, b'[', 0])
            .skills("list --from tools")
            .with(2)
            .err
            .contains("UTF-8")
    );
}

#[test]
fn a_refused_tool_is_named_and_the_rest_are_written() {
    let folder = Folder::new("refused");
    let bad = "{\"name\":\"a.b\"}\n{\"name\":\"c\",\"parameters\":{\"type\":\"dict\"}}\n{\"name\":\"ping\"}";
    let ran =
        folder.write("tools", [TOOLS, bad].concat()).skills("manifest --from tools --format openai").with(1);
    assert_eq!(serde_json::from_str::<Vec<Value>>(&ran.out).unwrap().len(), 2);
    for expected in
        ["`a.b`: OpenAI refuses this name", "`c`: the schema", "`ping`: version 1.0.0 is declared twice"]
    {
        assert!(ran.err.contains(expected), "{}", ran.err);
    }
}

#[test]
fn findings_come_as_json_and_can_be_allowed_one_by_one() {
    let folder = Folder::new("findings");
    let ran = folder.write("tools", TOOLS).skills(
        "check --from tools --json -A no-negative,no_trigger:send -A no-default,undocumented-parameter",
    );
    let report: Value = serde_json::from_str(&ran.with(0).out).unwrap();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(
        [&finding["code"], &finding["skill"], &finding["location"]],
        [&json!("no-trigger"), &json!("ping"), &json!({ "file": "tools", "line": 2 })]
    );
    assert!(
        folder.skills("check --from tools -A no-such").with(2).err.contains("there is no warning `no-such`")
    );
}

#[test]
fn text_stays_text_in_pages_and_on_the_terminal() {
    let folder = Folder::new("pages");
    let tool = |name: &str| {
        json!({
            "name": name,
            "description": "<script>x</script> `a<b` \u{1B}]0;title\u{7}\n---\n# Heading",
            "parameters": { "properties": { "a|b": { "description": "one | two\nthree" } } },
        })
    };
    folder.write("tools", json!([tool("getX"), tool("get_x"), tool("../up")]).to_string());
    let page = folder.skills("manifest --from tools --format markdown").with(0).out;
    assert!(
        page.contains(r"\<script\>x\</script\> `a<b`")
            && page.contains("\n\\# Heading")
            && page.contains(r"| one \| two three |"),
        "{page}"
    );
    assert!(!folder.skills("list --from tools").with(0).out.contains(['\u{1B}', '\u{7}']));

    folder.skills("manifest --from tools --format skill-md --out out").with(0);
    for name in ["get-x", "get-x-2", "up"] {
        let file = folder.read(&format!("out/{name}/SKILL.md"));
        let front_matter = file.split("---").nth(1).unwrap();
        assert!(
            front_matter.starts_with(&format!("\nname: \"{name}\"\n")) && front_matter.contains("version:"),
            "{file}"
        );
    }
}
