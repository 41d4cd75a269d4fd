//! Result fields that only some callers see.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use skills_runtime::spec::{Redaction, SkillSpec};
use skills_runtime::{
    Dispatcher, DynamicSkill, ErrorClass, Manifest, Provider, Registry, Report, skill, skill_type,
};

use crate::support::{builder, caller, parse, spec};

#[skill_type(output)]
#[serde(tag = "kind")]
enum Contact {
    Person { phone: u64 },
    Firm { phone: Option<String>, vat: u64 },
    Nobody,
}

#[skill_type(output)]
struct Staff {
    salary: u32,
    reports: Vec<Staff>,
}

#[skill_type(output)]
struct Directory {
    zones: Vec<Vec<Contact>>,
    by_name: BTreeMap<String, Contact>,
    boss: Staff,
}

/// List everyone.
#[skill(
    redact("zones.phone", "by_name.*.phone", "by_name.*.kind", unless = "pii"),
    redact("boss.reports.salary"),
    read_only
)]
async fn directory() -> Directory {
    let firm = Contact::Firm { phone: None, vat: u64::MAX };
    Directory {
        zones: vec![vec![Contact::Person { phone: 555 }, Contact::Nobody], vec![firm]],
        by_name: [("a\"b".into(), Contact::Person { phone: 556 })].into(),
        boss: Staff { salary: 9, reports: vec![Staff { salary: 7, reports: Vec::new() }] },
    }
}

#[test]
fn fields_are_hidden_by_scope_and_each_callers_schema_stays_true() {
    let hidden = concat!(
        r#"{"zones":[[{"kind":"Person","phone":"[hidden]"},{"kind":"Nobody"}],"#,
        r#"[{"kind":"Firm","phone":"[hidden]","vat":18446744073709551615}]],"#,
        r#""by_name":{"a\"b":{"kind":"[hidden]","phone":"[hidden]"}},"#,
        r#""boss":{"salary":9,"reports":[{"salary":"[hidden]","reports":[]}]}}"#,
    );
    let dispatcher = builder("directory").build().unwrap();
    let [(plain, plain_schema), (trusted, trusted_schema)] =
        [caller(), caller().scopes(["pii"])].map(|caller| {
            let schema =
                dispatcher.tools(&caller, Provider::Mcp).unwrap().to_value()[0]["outputSchema"].clone();
            (dispatcher.call_blocking(&caller, "directory", "{}").text().to_owned(), schema)
        });
    assert_eq!(plain, hidden);
    assert!(
        trusted.contains("555") && trusted.contains("556") && !trusted.contains(r#""salary":7"#),
        "{trusted}"
    );
    assert!(jsonschema::is_valid(&plain_schema, &parse(&plain)), "{plain_schema}");
    assert!(jsonschema::is_valid(&trusted_schema, &parse(&trusted)), "{trusted_schema}");
    assert!(!jsonschema::is_valid(&trusted_schema, &parse(&plain)));
}

#[skill_type(output)]
struct Owner {
    phone: u32,
}

#[skill_type(output)]
struct Listing {
    phone: u32,
    #[serde(flatten)]
    owner: Owner,
}

/// Show a listing.
#[skill(redact("phone"), read_only)]
async fn listing() -> Listing {
    Listing { phone: 1, owner: Owner { phone: 2 } }
}

#[test]
fn a_key_that_is_written_twice_is_hidden_twice() {
    assert_eq!(crate::support::answer("listing", "{}"), r#"{"phone":"[hidden]","phone":"[hidden]"}"#);
}

fn redacting(path: &str, output: Option<Value>) -> SkillSpec {
    let mut spec = SkillSpec::new("leak", "Leak.", json!({ "type": "object" }));
    spec.output = output.map(Into::into);
    spec.redactions.push(Redaction { path: path.into(), unless: None });
    spec
}

fn returning_text(spec: SkillSpec) -> Result<Registry, Report> {
    Registry::new().with(DynamicSkill::new(spec, |_, _| async { Ok("phone: 555") }))
}

#[test]
fn a_path_to_no_declared_field_fails_construction() {
    let typed = spec("directory").output.unwrap().as_value().clone();
    for path in ["zones.mobile", "zones.Phone", "phone", "by_name.phone", "by_name.ann.phone", "boss.", ""] {
        let report = returning_text(redacting(path, Some(typed.clone()))).unwrap_err().to_string();
        assert!(report.contains(&format!("`{path}`, which is no declared field")), "{report}");
    }
    for untyped in [None, Some(json!(true)), Some(json!({ "type": "object" }))] {
        let spec = redacting("phone", untyped);
        assert!(Manifest::new(vec![spec.clone()]).check().to_string().contains("it redacts `phone`"));
        assert!(returning_text(spec).is_err());
    }
}

#[test]
fn a_result_that_cannot_be_redacted_is_withheld() {
    let registry =
        returning_text(redacting("phone", Some(json!({ "properties": { "phone": {} } })))).unwrap();
    let outcome = Dispatcher::builder(registry).build().unwrap().call_blocking(&caller(), "leak", "{}");
    assert_eq!(outcome.error_class(), Some(ErrorClass::Internal));
    assert!(!format!("{outcome:?}").contains("phone: 555"));
}

#[test]
fn a_new_redaction_is_breaking() {
    let mut open = spec("listing");
    open.redactions.clear();
    let (open, hiding) = (Manifest::new(vec![open]), Manifest::new(vec![spec("listing")]));
    assert!(open.diff(&hiding).breaks_silently() && !hiding.diff(&open).breaks_silently());
}
