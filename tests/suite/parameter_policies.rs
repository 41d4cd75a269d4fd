//! Parameters that need a scope, and policies over a parameter's value.

use serde_json::json;
use skills_runtime::spec::{ParameterRules, SkillSpec};
use skills_runtime::{Caller, Error, ErrorClass, Manifest, Provider, Registry, skill};

use crate::support::{builder, call, caller, echo, faults_of, spec};

/// Price a basket.
#[skill(
    example("What does it cost?", cents = 100),
    example("Take a tenth off", cents = 100, discount = 10),
    read_only
)]
async fn price(
    cents: u32,
    #[param(scope = "manager", default = 0)] discount: u32,
    #[param(scope = "finance")] tax: Option<u32>,
) -> u32 {
    cents - discount + tax.unwrap_or(0)
}

#[test]
fn a_parameter_with_a_scope_exists_only_for_its_holders() {
    let dispatcher = builder("price").build().unwrap();
    for scopes in [&[][..], &["manager"], &["finance"], &["manager", "finance"], &["other"]] {
        let caller = caller().scopes(scopes.iter().copied());
        assert_eq!(dispatcher.call_blocking(&caller, "price", "{'cents': '9'}").text(), "9");
        for (name, scope, total) in [("discount", "manager", "8"), ("tax", "finance", "10")] {
            let holds = scopes.contains(&scope);
            for dialect in [Provider::Mcp.into(), Provider::OpenAi.strict(), Provider::Anthropic.strict()] {
                let list = dispatcher.tools(&caller, dialect).unwrap();
                assert_eq!(list.as_str().contains(name), holds, "{list}");
            }
            for key in [name.to_owned(), name.to_uppercase()] {
                let outcome = dispatcher.call_blocking(&caller, "price", json!({ "cents": 9, key: 1 }));
                assert_eq!((outcome.text() == total, outcome.is_error()), (holds, !holds), "{outcome:?}");
            }
            let advice = dispatcher.call_blocking(&caller, "price", json!({ "cents": 9, "zzz": 1 }));
            assert_eq!(advice.text().contains(name), holds, "{advice:?}");
        }
    }
}

#[test]
fn a_scope_that_could_not_be_enforced_fails_construction() {
    let registers = |schema| {
        let (mut spec, mut rules) = (SkillSpec::new("echo", "Echo.", schema), ParameterRules::default());
        rules.scope = Some("admin".into());
        spec.parameter_rules.insert("force".into(), rules);
        Registry::new().with(echo(spec)).is_ok()
    };
    let properties = json!({ "force": { "type": "boolean" } });
    assert!(registers(json!({ "properties": properties })));
    assert!(!registers(json!({ "properties": properties, "required": ["force"] })));
    assert!(!registers(json!({ "properties": properties, "additionalProperties": true })));
    assert!(!registers(json!({ "allOf": [{ "properties": properties }] })));
}

#[test]
fn a_new_scope_on_a_parameter_is_breaking() {
    let mut open = spec("price");
    open.parameter_rules.clear();
    let (open, scoped) = (Manifest::new(vec![open]), Manifest::new(vec![spec("price")]));
    assert!(open.diff(&scoped).breaks_silently() && !scoped.diff(&open).breaks_silently());
}

fn internal_only(address: &str, caller: &Caller) -> Result<(), Error> {
    if address.ends_with("@example.com") || caller.has_scope("mail:external") {
        return Ok(());
    }
    Err(Error::rejected("the recipient must be internal"))
}

fn even<N: Copy + Into<u32>>(copies: &N, _: &Caller) -> Result<(), Error> {
    if (*copies).into() % 2 == 0 { Ok(()) } else { Err(Error::invalid("must be even")) }
}

/// Send a mail.
#[skill(confirm)]
async fn mail(
    #[param(check = internal_only)] to: &str,
    #[param(default = 1, check = even)] copies: u8,
) -> String {
    format!("{copies} to {to}")
}

#[test]
fn a_check_sees_the_typed_value_and_the_caller_before_any_approver() {
    // There is no approver, so these refusals came first.
    let refused = call("mail", r#"{"to":"a@example.org","copies":2}"#);
    assert_eq!(refused.error_class(), Some(ErrorClass::Business));
    assert!(refused.text().contains("the recipient must be internal"), "{refused:?}");
    for odd in ["{'To': ['a@example.com'], 'copies': '3'}", r#"{"to":"a@example.com"}"#] {
        assert_eq!(faults_of(&call("mail", odd)), ["copies: must be even"]);
    }
    let dispatcher = builder("mail").approver(|_| async { true }).build().unwrap();
    let outcome = dispatcher.call_blocking(
        &caller().scopes(["mail:external"]),
        "mail",
        r#"{"to":"a@example.org","copies":2}"#,
    );
    assert_eq!(outcome.text(), "2 to a@example.org");
}
