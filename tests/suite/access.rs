//! Who may see and call a skill.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use skills_runtime::spec::{Access, SkillSpec};
use skills_runtime::{
    AgentPolicy, Caller, Dispatcher, DispatcherBuilder, ErrorClass, Impact, Manifest, Provider, Registry,
    State, skill,
};

use crate::support::{builder, caller, echo, offered, only};

const WRITE: &str = "ledger:write";

/// Read the ledger.
#[skill(pairs_with(ledger_post, ledger_audit), read_only)]
async fn ledger_read() {}

/// Post to the ledger.
#[skill(scopes("ledger:read", WRITE), prefer_over(ledger_read))]
async fn ledger_post(cents: u32) -> u32 {
    cents
}

/// Audit the ledger.
#[skill(agents("auditor", "intern"), deny_agents("intern"), read_only)]
async fn ledger_audit() {}

const LEDGER: [&str; 3] = ["ledger_audit", "ledger_post", "ledger_read"];

fn ledger() -> DispatcherBuilder {
    Dispatcher::builder(only(&LEDGER))
}

fn with_scopes(agent: &str) -> Caller {
    Caller::new(agent).scopes(["ledger:read", WRITE])
}

#[test]
fn a_missing_scope_is_named_before_the_arguments_are_judged() {
    let dispatcher = ledger().build().unwrap();
    let outcome = dispatcher.call_blocking(&caller().scopes(["ledger:read"]), "ledger_post", "{}");
    assert_eq!(outcome.error_class(), Some(ErrorClass::Business));
    assert_eq!(
        outcome.text(),
        "Not done: `ledger_post` needs the scope `ledger:write`, which you do not have. Repeating this call will not help."
    );
    assert_eq!(dispatcher.call_blocking(&with_scopes("any"), "ledger_post", r#"{"cents":5}"#).text(), "5");
}

#[test]
fn a_denied_skill_reads_as_if_it_were_not_there() {
    let dispatcher = ledger().agent("auditor", AgentPolicy::new().deny(["ledger_post"])).build().unwrap();
    for (agent, name) in [("intern", "ledger_audit"), ("other", "ledger_audit"), ("auditor", "ledger_post")] {
        let rest: Vec<_> = LEDGER.into_iter().filter(|other| *other != name).collect();
        let (without, caller) = (Dispatcher::builder(only(&rest)).build().unwrap(), with_scopes(agent));
        let seen = |dispatcher: &Dispatcher| {
            let [exact, near] = [name, &name[1..]].map(|name| {
                let outcome = dispatcher.call_blocking(&caller, name, "{}");
                format!("{:?} {:?} {}", outcome.skill(), outcome.error_class(), outcome.text())
            });
            (exact, near, dispatcher.tools(&caller, Provider::Mcp).unwrap().to_string())
        };
        assert_eq!(seen(&dispatcher), seen(&without), "{agent}");
    }
    assert!(!dispatcher.call_blocking(&Caller::new("auditor"), "ledger_audit", "{}").is_error());
}

#[test]
fn lists_hints_and_suggestions_name_only_what_the_caller_may_use() {
    let dispatcher = ledger().build().unwrap();
    for (caller, may_post) in [(with_scopes("a"), true), (Caller::new("a"), false), (with_scopes("b"), true)]
    {
        let list = dispatcher.tools(&caller, Provider::OpenAi).unwrap();
        assert_eq!(list.as_str().contains("ledger_post"), may_post, "{list}");
        assert_eq!(
            dispatcher.call_blocking(&caller, "ledger_pots", "{}").text().contains("ledger_post"),
            may_post
        );
    }
}

#[test]
fn a_policy_only_narrows_and_calls_agree_with_the_list() {
    let policy = AgentPolicy::new;
    for (agent, policy, expected) in [
        ("auditor", policy(), &LEDGER[..]),
        ("auditor", policy().read_only(), &["ledger_audit", "ledger_read"]),
        ("auditor", policy().allow(["ledger_post"]).allow(["ledger_read"]), &["ledger_post", "ledger_read"]),
        ("auditor", policy().allow(LEDGER).deny(["ledger_audit", "ledger_read"]), &["ledger_post"]),
        ("auditor", policy().allow([""; 0]), &[]),
        ("intern", policy().allow(["ledger_audit", "ledger_read"]), &["ledger_read"]),
    ] {
        let (dispatcher, caller) = (ledger().agent(agent, policy).build().unwrap(), with_scopes(agent));
        assert_eq!(offered(&dispatcher, &caller), expected);
        for name in LEDGER {
            let arguments = if name == "ledger_post" { r#"{"cents":1}"# } else { "{}" };
            assert_eq!(
                dispatcher.call_blocking(&caller, name, arguments).is_error(),
                !expected.contains(&name)
            );
        }
    }
}

#[test]
fn a_misspelt_or_repeated_policy_fails_construction() {
    let report =
        ledger().agent("a", AgentPolicy::new().deny(["ledger_pots"])).build().unwrap_err().to_string();
    assert!(
        report.contains("unknown skill `ledger_pots`") && report.contains("mean `ledger_post`"),
        "{report}"
    );
    let twice = ledger().agent("a", AgentPolicy::new().read_only()).agent("a", AgentPolicy::new());
    assert!(twice.build().unwrap_err().to_string().contains("two policies"));
}

fn guarded(access: &Value) -> SkillSpec {
    let mut spec = SkillSpec::new("echo", "Echo.", json!({ "type": "object" }));
    spec.access = serde_json::from_value::<Access>(access.clone()).unwrap();
    spec
}

/// Every pair of rules over two agents and two scopes, judged by what a dispatcher does with each.
#[test]
fn a_change_of_access_is_breaking_exactly_when_it_refuses_somebody() {
    let sets: [&[&str]; 4] = [&[], &["a"], &["b"], &["a", "b"]];
    let rules: Vec<_> = (0..64)
        .map(|n| json!({ "scopes": sets[n % 4], "agents": sets[n / 4 % 4], "deny_agents": sets[n / 16] }))
        .collect();
    let lets_in = |access: &Value| -> Vec<bool> {
        let dispatcher =
            Dispatcher::builder(Registry::new().with(echo(guarded(access))).unwrap()).build().unwrap();
        let callers =
            ["a", "b", "c"].map(|agent| sets.map(|scopes| Caller::new(agent).scopes(scopes.to_vec())));
        callers
            .iter()
            .flatten()
            .map(|caller| !dispatcher.call_blocking(caller, "echo", "{}").is_error())
            .collect()
    };
    let is_breaking = |old: &Value, new: &Value| {
        let [old, new] = [old, new].map(|access| Manifest::new(vec![guarded(access)]));
        let saved = Manifest::parse(&old.to_string(), "skills.json").unwrap();
        saved.diff(&new).changes().iter().any(|change| change.impact == Impact::Breaking)
    };
    let judged: Vec<_> = rules.iter().map(|access| (access, lets_in(access))).collect();
    for (old, before) in judged.iter().filter(|(_, before)| before.contains(&true)) {
        for (new, after) in &judged {
            let refuses = before.iter().zip(after).any(|(before, after)| *before && !after);
            assert_eq!(is_breaking(old, new), refuses, "{old} to {new}");
        }
    }
    let (open, confirmed) = (json!({}), json!({ "confirm": true }));
    assert!(is_breaking(&open, &confirmed) && !is_breaking(&confirmed, &open));
}

/// Send money.
#[skill(confirm)]
async fn transfer(
    sent: State<AtomicUsize>,
    cents: usize,
    #[param(default = "EUR")] currency: &str,
    #[param(default = json!("none"))] _memo: Value,
    #[param(inject = "account")] from: &str,
    #[param(secret)] pin: &str,
) -> String {
    sent.fetch_add(cents, Ordering::Relaxed);
    format!("{cents} {currency} from {from}, {} digits", pin.len())
}

/// The outcome's text, and the cents that were sent.
fn try_transfer(
    configure: impl FnOnce(DispatcherBuilder) -> DispatcherBuilder,
    arguments: &str,
) -> (String, usize) {
    let sent = Arc::new(AtomicUsize::new(0));
    let dispatcher = configure(builder("transfer").shared_state(Arc::clone(&sent))).build().unwrap();
    let outcome = dispatcher.call_blocking(&caller().context("account", "DE1"), "transfer", arguments);
    (outcome.text().into(), sent.load(Ordering::Relaxed))
}

#[test]
fn the_approver_sees_the_final_arguments_of_valid_calls() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let approving = |builder: DispatcherBuilder| {
        let seen = Arc::clone(&seen);
        builder.approver(move |approval| {
            seen.lock().unwrap().push((approval.skill, approval.arguments));
            async { true }
        })
    };
    assert_eq!(try_transfer(approving, r#"{"cents":-1,"pin":"4711"}"#).1, 0);
    assert_eq!(
        try_transfer(approving, "{'Cents': '7', 'pin': '4711', 'memo': None}"),
        ("7 EUR from DE1, 4 digits".into(), 7)
    );
    let expected = json!({ "cents": 7, "currency": "EUR", "memo": "none", "from": "DE1", "pin": "[hidden]" });
    assert_eq!(*seen.lock().unwrap(), [("transfer".to_owned(), expected)]);
}

#[test]
fn only_a_yes_lets_a_call_run() {
    type Configure = fn(DispatcherBuilder) -> DispatcherBuilder;
    let cases: [(Configure, &str); 4] = [
        (|builder| builder, "nobody here can give it"),
        (|builder| builder.approver(|_| async { false }), "it was declined"),
        (
            |builder| builder.approver(|_| std::future::pending()).approval_timeout(Duration::from_millis(5)),
            "none came in time",
        ),
        (|builder| builder.approver(|_| async { panic!("no terminal") }), "not the user's fault. Reference"),
    ];
    for (configure, expected) in cases {
        let (text, sent) = try_transfer(configure, r#"{"cents":7,"pin":"4711"}"#);
        assert!(text.contains(expected) && sent == 0, "{text}");
    }
}
