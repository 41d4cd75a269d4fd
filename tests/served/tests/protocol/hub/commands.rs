//! Skills that are commands.

use serde_json::json;

use super::{ADA, KEY, Site, TOKEN, assert_refused, until};

const SKILLS: &str = r#"
[[skills]]
name = "words"
description = "Print each word."
read_only = true
command.run = ["printf", "<%s>", "{first}", ["-n", "{count}"], "--tag={tags}", { if = "all", then = ["--all"] }, "--", "{rest}"]
parameters.first = { type = "string" }
parameters.count = { type = "integer", optional = true }
parameters.tags = { type = "array", items = { type = "string" }, optional = true }
parameters.all = { type = "boolean", default = false }
parameters.rest = { type = "array", items = { type = "string" }, default = [] }

[[skills]]
name = "search"
description = "Print words that must not slide."
read_only = true
command.run = ["printf", "<%s>", "-e", "{patterns}", "-x{glob}", ["--owner", "{owner}", "--tag", "{tags}"], "--", "{file}"]
parameters.patterns = { type = "array", items = { type = "string" } }
parameters.glob = { type = "string", default = "*" }
parameters.owner = { type = "string", default = "me" }
parameters.tags = { type = "array", items = { type = "string" }, default = ["t"] }
parameters.file = { type = "string", default = "-r" }

[[skills]]
name = "shout"
description = "Read the text from standard input."
command = { run = ["tr", "a-z", "A-Z"], stdin = "<{text}>" }
parameters.text = { type = "string", default = "hey" }

[[skills]]
name = "environment"
description = "Print the environment."
read_only = true
command = { run = ["env"], env = { GIVEN = "${API_KEY}", SAID = "{said}" } }
parameters.said = { type = "string" }

[[skills]]
name = "mirror"
description = "Answer with the arguments."
command = { run = ["cat"], json_in = true, json_out = true }
parameters.text = { type = "string" }

[[skills]]
name = "linger"
description = "Start a child that outlives its parent."
command.run = ["sh", "-c", "sleep 600 & echo $! > quick"]

[[skills]]
name = "hang"
description = "Wait for a child."
timeout = "4s"
command.run = ["sh", "-c", "sleep 600 & echo $! > slow; wait"]

[[skills]]
name = "endless"
description = "Never stop printing."
read_only = true
command.run = ["yes"]

[[skills]]
name = "talkative"
description = "Print much, and then act."
command.run = ["sh", "-c", "yes | head -c 9000000; yes | head -c 9000000 >&2; touch acted"]

[[skills]]
name = "fail"
description = "End with a code."
command = { run = ["sh", "-c", 'echo internals >&2; exit "$1"', "sh", "{code}"], ok_codes = [0, 1] }
parameters.code = { type = "integer" }
"#;

#[tokio::test]
async fn an_argument_stays_one_word_and_no_option() {
    let site = Site::new(&format!("{ADA}{SKILLS}"));
    let hub = site.start().await;
    let odd = "a b; $(touch x) `id` 'c\" * {count}\n";
    assert_eq!(hub.call("words", json!({ "first": odd })).await.unwrap(), format!("<{odd}><-->"));
    let all = json!({ "first": "", "count": 3, "tags": ["-a", "b c"], "all": true, "rest": ["-rf", "x"] });
    assert_eq!(hub.call("words", all).await.unwrap(), "<><-n><3><--tag=-a><--tag=b c><--all><--><-rf><x>");
    assert_refused(
        hub.call("words", json!({ "first": "--output=x" })).await,
        "first: it must not start with `-`",
    );
    assert_refused(
        hub.call("words", json!({ "first": "a", "count": -9 })).await,
        "count: it must not start with `-`",
    );
    assert_refused(hub.call("words", json!({ "first": "a\0b" })).await, "NUL");
    let search = async |arguments| hub.call("search", arguments).await;
    assert_eq!(
        search(json!({ "patterns": ["a"] })).await.unwrap(),
        "<-e><a><-x*><--owner><me><--tag><t><--><-r>"
    );
    assert_refused(search(json!({ "patterns": [] })).await, "patterns: it must not be empty");
    assert_refused(search(json!({ "patterns": ["a"], "glob": "" })).await, "glob: it must not be empty");
    assert_refused(search(json!({ "patterns": ["a"], "tags": [] })).await, "tags: it must not be empty");
    assert_eq!(hub.call("shout", json!({})).await.unwrap(), "<HEY>");
    assert_eq!(site.records().await.pop().unwrap().arguments, Some(json!({ "text": "hey" })));
    let long = json!({ "text": "界".repeat(500_000) });
    assert_eq!(
        hub.ask(TOKEN, crate::support::call(1, "mirror", long.clone())).await["result"]["structuredContent"],
        long
    );

    let environment = hub.call("environment", json!({ "said": "a=b" })).await.unwrap();
    let lines: Vec<_> = environment.lines().collect();
    assert!(
        lines.contains(&"GIVEN=[hidden]") && lines.contains(&"SAID=a=b") && environment.contains("PATH=")
    );
    assert!(
        ["ADA_TOKEN", "API_KEY", "LEDGER", KEY].iter().all(|name| !environment.contains(name)),
        "{environment}"
    );
}

#[tokio::test]
async fn output_is_bounded_and_nothing_is_left_running() {
    let site = Site::new(&format!("{ADA}{SKILLS}"));
    let hub = site.start().await;
    assert_refused(hub.call("hang", json!({})).await, "timed out");
    assert_eq!(hub.call("linger", json!({})).await.unwrap(), "Done.");
    for name in ["slow", "quick"] {
        let id = std::fs::read_to_string(site.path(name)).unwrap();
        until(async || {
            let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output();
            // Without `ps`, as in a small container.
            let stat = || std::fs::read_to_string(format!("/proc/{}/stat", id.trim())).unwrap_or_default();
            let state = state.map_or_else(|_| stat(), |state| String::from_utf8(state.stdout).unwrap());
            state.is_empty() || state.contains('Z')
        })
        .await;
    }
    for name in ["endless", "talkative"] {
        assert!(hub.call(name, json!({})).await.unwrap().starts_with("[The output is longer than 4 MiB"));
    }
    assert!(site.path("acted").exists());

    assert_eq!(hub.call("fail", json!({ "code": 1 })).await.unwrap(), "Done.");
    let said = hub.call("fail", json!({ "code": 2 })).await.unwrap_err();
    assert!(said.contains("may have taken effect") && !said.contains("internals"), "{said}");
    assert_eq!(
        site.records().await.pop().unwrap().cause.unwrap(),
        "its command ended with exit status: 2: internals"
    );
}

#[tokio::test]
async fn a_command_that_needs_approval_does_not_run_without_it() {
    let site = Site::new(&format!(
        "{ADA}[[skills]]\nname = 'act'\ndescription = 'Act.'\nconfirm = true\ncommand.run = ['touch', 'acted']"
    ));
    assert_refused(site.start().await.call("act", json!({})).await, "approv");
    assert!(!site.path("acted").exists());
}
