//! Several versions of one skill, side by side.

use serde_json::json;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{AgentPolicy, Caller, Dispatcher, DynamicSkill, Provider, Registry, Report};

use crate::support::caller;

fn dispatcher(policy: AgentPolicy) -> Result<Dispatcher, Report> {
    let mut registry = Registry::new();
    for version in ["1.2.0", "1.10.0", "2.0.0", "3.0.0-rc.1"] {
        let mut spec =
            SkillSpec::new("quote", format!("Quote by rule {version}."), json!({ "type": "object" }));
        spec.version = version.into();
        registry = registry.with(DynamicSkill::new(spec, move |_, _| async move { Ok(version) }))?;
    }
    Dispatcher::builder(registry).agent(caller().agent(), policy).build()
}

/// The version that runs, which must be the one that is listed and reported.
fn version(dispatcher: &Dispatcher, caller: &Caller) -> String {
    let outcome = dispatcher.call_blocking(caller, "quote", "{}");
    assert_eq!(outcome.version().unwrap().to_string(), outcome.text());
    let list = dispatcher.tools(caller, Provider::Mcp).unwrap();
    assert!(list.as_str().contains(&format!("rule {}.", outcome.text())), "{list}");
    outcome.text().into()
}

#[test]
fn a_pin_gives_its_agent_the_newest_version_that_meets_it() {
    for (pin, expected) in [("^1", "1.10.0"), ("=1.2.0", "1.2.0"), ("*", "2.0.0"), ("3.0.0-rc", "3.0.0-rc.1")]
    {
        let dispatcher = dispatcher(AgentPolicy::new().pin("quote", pin)).unwrap();
        assert_eq!(version(&dispatcher, &caller()), expected);
        assert_eq!(version(&dispatcher, &Caller::new("other")), "2.0.0");
    }
}

#[test]
fn a_canary_is_sticky_and_grows_with_its_share() {
    let on_canary = |share| -> Vec<u32> {
        let dispatcher = dispatcher(AgentPolicy::new().canary("quote", "2.0.0", share)).unwrap();
        assert_eq!(version(&dispatcher, &caller()), "1.10.0");
        (0..1000)
            .filter(|id| version(&dispatcher, &caller().conversation(id.to_string())) == "2.0.0")
            .collect()
    };
    let (few, many) = (on_canary(0.1), on_canary(0.5));
    assert!(
        (60..140).contains(&few.len()) && (430..570).contains(&many.len()),
        "{} {}",
        few.len(),
        many.len()
    );
    assert!(few.iter().all(|id| many.contains(id)));
    assert_eq!((on_canary(0.0).len(), on_canary(1.0).len()), (0, 1000));
}

#[test]
fn a_rule_that_cannot_hold_fails_construction() {
    let policy = AgentPolicy::new;
    for (policy, expected) in [
        (policy().pin("quote", "^4"), "has no version that meets `^4`"),
        (policy().pin("quote", "latest"), "is pinned to `latest`, which is invalid"),
        (policy().pin("qoute", "^1"), "unknown skill `qoute`"),
        (policy().canary("quote", "2.1.0", 0.1), "has no version `2.1.0`"),
        (policy().canary("quote", "2.0.0", 10.0), "not from 0 to 1"),
        (policy().canary("quote", "2.0.0", f64::NAN), "not from 0 to 1"),
        (policy().pin("quote", "^2").canary("quote", "2.0.0", 0.1), "meets `^2` but its canary"),
    ] {
        let report = dispatcher(policy).unwrap_err().to_string();
        assert!(report.contains(expected), "{report}");
    }
}
