//! Files that are wrong, and files as people save them.

use futures_util::future::join_all;

use super::{ADA, KEY, Site, saying};
use crate::support::in_time;

/// Whether it succeeded, and what it printed on either stream.
async fn run(site: &Site, arguments: &[&str]) -> (bool, String, String) {
    let output = in_time(site.program(arguments).stdin(std::process::Stdio::null()).output()).await.unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.success(), stdout, stderr)
}

#[tokio::test]
async fn each_mistake_is_named_with_its_line() {
    let skill = |rest: &str| {
        format!("[[skills]]\nname = 'a'\ndescription = 'Do it.'\nparameters.x.type = 'string'\n{rest}")
    };
    let optional =
        |rest: &str| skill(&format!("parameters.y = {{ type = 'string', optional = true }}\n{rest}"));
    let cases = [
        ("[agent.a]".into(), 1, "unknown field `agent`"),
        ("[agents.a]\nScopes = []".into(), 2, "unknown field `Scopes`"),
        ("[agents.a]\ntoken = 'in-the-clear'".into(), 2, "unknown field `token`"),
        ("[agents.a]\ntoken_env = 'UNSET'".into(), 2, "UNSET is not set"),
        (format!("[agents.a]\ntoken_env = '{KEY}'"), 2, "variable that is named here is not set"),
        ("[agents.a]\ntoken_sha256 = 'abc'".into(), 2, "64 hex digits"),
        (format!("{ADA}[agents.b]\ntoken_env = 'ADA_TOKEN'"), 7, "`ada` has the same token"),
        ("[agents.a]\n\nallow = ['npa']".into(), 3, "unknown skill `npa`"),
        ("[agents.a]\ndeny = ['s_a.b']\n[servers.s]\nrun = ['true']".into(), 2, "would be `s_a_b`"),
        ("[agents.a]\npins.nap = '^2'".into(), 2, "no version that meets `^2`"),
        ("[agents.a]\ncanaries.nap = { version = '1.0.0', share = 10 }".into(), 2, "not from 0 to 1"),
        ("\n[overrides.npa]\ndisabled = true".into(), 2, "there is no skill `npa`"),
        ("[overrides.nap]\ntimeout = 5".into(), 2, "a duration is"),
        ("[overrides.nap]\nrate = '0/min'".into(), 2, "a rate is"),
        ("\n[overrides.nap]\nparameters.seconds = 'x'".into(), 2, "no parameter `seconds`"),
        ("\n[overrides.crash]\ncache = '1s'".into(), 2, "only a read-only skill"),
        (skill(""), 1, "either `http` or `command`"),
        (skill("command.run = ['ls']"), 1, "`x` of `a` would be dropped"),
        (skill("command.run = ['ls', '{z}']"), 5, "no parameter `z`"),
        (skill("command.run = ['{x}']"), 5, "cannot choose the program"),
        (skill("command.run = ['ls', '--{x}']"), 5, "would choose the option"),
        (skill("command.run = ['bash', '-c', 'ls {x}']"), 5, "would be run as code"),
        (skill("command.run = ['curl', '${API_KEY}', '{x}']"), 5, "other users can see"),
        (skill("parameters.x.secret = true\ncommand.run = ['ls', '{x}']"), 6, "other users can see"),
        (optional("command.run = ['head', '-n', '{y}', '{x}']"), 6, "may take the next word"),
        (
            skill(
                "parameters.y = { type = 'array', default = [] }\ncommand.run = ['du', '-X', '{y}', '{x}']",
            ),
            6,
            "may take the next word",
        ),
        (optional("command.run = ['rm', '{x}/{y}']"), 6, "`x` would be dropped too"),
        (skill("parameters.x.max_length = 3\ncommand.run = ['ls', '{x}']"), 4, "did you mean `maxLength`?"),
        (skill("parameters.x.default = 3\ncommand.run = ['ls', '{x}']"), 1, "default"),
        (skill("http.url = 'https://{x}.example.com/'"), 5, "part of the host"),
        (skill("http.url = 'https://example.com{x}'"), 5, "part of the host"),
        (skill("http.url = 'https:///{x}'"), 5, "part of the host"),
        (skill("http.url = '{x}'"), 5, "part of the host"),
        (skill("http.url = 'file:///etc/{x}'"), 5, "not an http"),
        (
            skill("http = { url = 'https://example.com', headers.Host = '{x}' }"),
            5,
            "cannot be part of `Host`",
        ),
        (optional("http.url = 'https://example.com/{y}'"), 6, "which is optional"),
        (saying("a", "1.0.0", "x").repeat(2), 7, "declared twice"),
        (saying("nap", "1.0.0", "x"), 1, "declared twice"),
        (saying("a b", "1.0.0", "x"), 1, "refuse this name"),
        ("[servers.a]\nurl = 'http://127.0.0.1'\nrun = ['x']".into(), 1, "either `url`"),
    ];
    let check = async |(text, line, words): &(String, u32, &str)| {
        let (is_good, _, said) = run(&Site::new(text), &["list"]).await;
        let is_named = said.contains(words) && said.contains(&format!("skills.toml:{line}\n"));
        assert!(
            !is_good && is_named && !said.contains(KEY) && !said.contains("in-the-clear"),
            "{text}\n{said}"
        );
    };
    join_all(cases.iter().map(check)).await;
}

#[tokio::test]
async fn a_file_from_windows_reads_like_a_clean_one() {
    let text = format!(
        "{ADA}{}",
        saying("greeting", "1.0.0", "你好").replace("'Say 你好.'", "'''Say hello.\nIn Chinese.'''")
    );
    let site = Site::new(&text);
    assert!(run(&site, &["list"]).await.1.contains("greeting") && !site.path("skills.db").exists());
    let arguments = ["call", "greeting", "--help", "--json", "--agent", "ada"];
    let (_, clean, _) = run(&site, &arguments).await;
    assert!(clean.contains("Say hello.\\nIn Chinese."), "{clean}");
    std::fs::write(site.path("skills.toml"), format!("\u{FEFF}\n\n{text}\n \n").replace('\n', "\r\n"))
        .unwrap();
    assert_eq!(run(&site, &arguments).await.1, clean);
    assert_eq!(run(&site, &["call", "greeting"]).await.1, "你好\n");
    assert_eq!(site.records().await.len(), 1);
    assert!(run(&site, &["list", "--agent", "eve"]).await.2.contains("no agent `eve`; it has `ada`"));

    let wide: Vec<_> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(site.path("skills.toml"), wide).unwrap();
    assert!(run(&site, &arguments).await.2.contains("it is not UTF-8"));
    site.write("");
    assert!(run(&site, &["serve", "--http", "0"]).await.2.contains("needs an agent with a token"));
}
