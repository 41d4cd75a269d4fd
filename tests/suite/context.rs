//! Secrets, and parameters that come from the caller's context.

use std::collections::HashMap;
use std::net::IpAddr;

use serde_json::json;
use skills_runtime::spec::{ParameterRules, SkillSpec};
use skills_runtime::{Caller, Error, ErrorClass, skill};

use crate::support::{Echo, builder, call, faults_of, spec};

const CANARY: &str = "c4nary";

/// Log in.
#[skill]
fn log_in(
    mode: &str,
    #[param(secret, min_len = 8)] password: &str,
    #[param(secret)] headers: Option<HashMap<String, u32>>,
    #[param(secret)] host: Option<IpAddr>,
) -> Result<usize, Error> {
    match mode {
        "internal" => Err(anyhow::anyhow!("no user with {password:?}")
            .context(format!("login {password} failed"))
            .into()),
        "url" => Err(Error::internal(format!("GET /?p={}", password.replace('"', "%22").replace(' ', "+")))),
        "rejected" => Err(Error::rejected(format!("{password} is wrong"))),
        "invalid" => Err(Error::invalid(format!("{password} is weak")).at("password")),
        "panic" => panic!("bad {password}"),
        _ => Ok(password.len() + headers.map_or(0, |headers| headers.len()) + usize::from(host.is_some())),
    }
}

#[test]
fn a_secret_appears_nowhere() {
    let failing = ["internal", "url", "rejected", "invalid", "panic"]
        .map(|mode| json!({ "mode": mode, "password": "a \"c4nary\" b" }).to_string());
    let malformed = [
        r#"{"mode":"","password":"c4nary"}"#,
        r#"{"mode":"","passwrd":"c4nary-long"}"#,
        r#"{"mode":"","password":c4nary-long}"#,
        r#"{"mode":"" "password":"c4nary-long"}"#,
        r#""{\"password\":\"c4nary-long""#,
        r#"["c4nary-long",1]"#,
        r#"{"mode":"","password":"long enough","headers":{"c4nary":"c4nary"}}"#,
        r#"{"mode":"","password":"long enough","headers":{"c4nary":1,"c4nary":2}}"#,
        r#"{"mode":"","password":"long enough","host":"c4nary"}"#,
    ];
    for arguments in failing.iter().map(String::as_str).chain(malformed) {
        let outcome = call("log_in", arguments);
        let said = format!("{outcome:?} {:?}", outcome.faults());
        assert!(outcome.is_error() && !said.contains(CANARY), "{arguments}: {said}");
    }
    let repaired = call("log_in", r#"{"mode":"","password":"long enough","headers":{"c4nary":"1"}}"#);
    assert_eq!((repaired.text(), repaired.repairs()[0].path.as_str()), ("12", "headers"));
    assert_eq!(
        faults_of(&call("log_in", malformed[0])),
        ["password: expected text of at least 8 characters"]
    );
    assert_eq!(
        call("log_in", &failing[0]).cause().unwrap().to_string(),
        "login [hidden] failed: no user with \"[hidden]\""
    );
}

#[test]
fn the_panic_hook_does_not_print_a_secret() {
    let mut test = std::process::Command::new(std::env::current_exe().unwrap());
    let output = test.args(["--exact", "context::a_secret_appears_nowhere", "--nocapture"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
    assert!(!String::from_utf8_lossy(&output.stderr).contains(CANARY));
}

/// Greet the user.
#[skill(example("Hello"))]
fn greet(
    #[param(inject = "user_id")] user: u64,
    #[param(inject = "team")] team: Option<&str>,
    #[param(default_from = "locale", max_len = 2)] language: &str,
) -> String {
    format!("{user} {team:?} {language}")
}

#[test]
fn the_context_supplies_what_the_model_may_not_or_did_not() {
    let properties = json!({ "language": { "type": "string", "maxLength": 2, "description": "If omitted, the host supplies it." } });
    assert_eq!(
        spec("greet").parameters.as_value(),
        &json!({ "type": "object", "properties": properties, "additionalProperties": false })
    );

    let dispatcher = builder("greet").build().unwrap();
    let call = |caller: &Caller, arguments| dispatcher.call_blocking(caller, "greet", arguments);
    let user = Caller::new("test").context("user_id", 7);
    let german = user.clone().context("locale", "de").context("team", "a");
    assert_eq!(call(&german, r#"{"language":null}"#).text(), "7 Some(\"a\") de");
    assert_eq!(call(&german, r#"{"language":"fr"}"#).text(), "7 Some(\"a\") fr");
    assert_eq!(call(&user, r#"{"language":"fr"}"#).text(), "7 None fr");
    assert_eq!(faults_of(&call(&user, "{}")), ["language: missing; expected text of at most 2 characters"]);
    for forged in [r#"{"user":1}"#, r#"{"User":1}"#, r#"{"language":"fr","team":"b"}"#] {
        assert_eq!(call(&german, forged).error_class(), Some(ErrorClass::Arguments), "{forged}");
        assert_eq!(call(&user, forged).error_class(), Some(ErrorClass::Arguments), "{forged}");
    }
    for broken in [
        Caller::new("test"),
        german.clone().context("user_id", "seven"),
        german.clone().context("locale", "german"),
    ] {
        assert_eq!(call(&broken, "{}").error_class(), Some(ErrorClass::Internal), "{broken:?}");
    }
}

#[test]
fn a_run_time_skill_takes_the_same_rules_and_no_misspelt_one() {
    let with_secret = |name: &str| {
        let mut spec =
            SkillSpec::new("echo", "Echo.", json!({ "properties": { "pin": { "type": "integer" } } }));
        let mut rules = ParameterRules::default();
        rules.secret = true;
        spec.parameter_rules.insert(name.into(), rules);
        Echo::of(spec, true)
    };
    assert_eq!(
        faults_of(&with_secret("pin").unwrap().call(r#"{"pin":"c4nary"}"#)),
        ["pin: expected an integer"]
    );
    assert!(with_secret("pim").is_err());
}
