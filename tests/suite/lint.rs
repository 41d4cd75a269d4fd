//! Warnings about wording.

use serde_json::{Value, json};
use skills_runtime::spec::{Example, Relation, RelationKind, SkillSpec};
use skills_runtime::{Manifest, Severity, skill};

use crate::support::only;

fn warnings(skills: Vec<SkillSpec>, code: &str) -> Vec<String> {
    let report = Manifest::new(skills).check();
    report
        .findings()
        .iter()
        .filter(|finding| finding.code == code)
        .map(|finding| finding.message.clone())
        .collect()
}

type Edit = fn(&mut SkillSpec);

fn triggered(name: &str, description: &str, when: &str) -> SkillSpec {
    let mut spec = SkillSpec::new(name, description, json!({}));
    spec.when.extend(Some(when.to_owned()).filter(|when| !when.is_empty()));
    spec
}

/// Do something.
#[skill(allow(no_negative))]
fn careless(
    _id2: u32,
    /** The start. */
    _start_date: &str,
    /** Some tags. */
    _tags: Option<Vec<String>>,
) -> Vec<u8> {
    Vec::new()
}

#[test]
fn a_careless_skill_gets_each_warning_but_the_allowed_one() {
    let report = only(&["careless"]).check().unwrap();
    assert!(
        report
            .findings()
            .iter()
            .all(|finding| finding.severity == Severity::Warning && finding.location.is_some())
    );
    let found: Vec<_> =
        report.findings().iter().map(|finding| format!("{}: {}", finding.code, finding.message)).collect();
    assert_eq!(
        found,
        [
            "no-trigger: nothing says when to use it",
            "undocumented-parameter: no description: `id2`",
            "meaningless-name: a name that says nothing: `id2`",
            "no-default: optional, with no word on what leaving it out means: `tags`",
            "date-format: a date with no format: `start_date`",
            "no-limit: a list with no limit: `tags`",
            "no-limit: it returns a list, and takes no limit",
        ]
    );
    assert_eq!(warnings(vec![triggered(&"a".repeat(60), "A.", "")], "long-name").len(), 1);
}

#[test]
fn shared_triggers_overlap_until_something_settles_it() {
    let pair = || {
        vec![
            triggered("track", "Follow it.", "the user asks about parcel delivery status"),
            triggered("where", "Locate it.", "parcels, deliveries and their status"),
        ]
    };
    assert_eq!(
        warnings(pair(), "overlap"),
        [r#"it shares the trigger words "parcels", "deliveries", "status" with `track`"#]
    );
    let settlements: [(Edit, usize); 4] = [
        (
            |spec| {
                spec.relations.push(Relation {
                    kind: RelationKind::PreferOver,
                    skill: "where".into(),
                    when: None,
                });
            },
            0,
        ),
        (|spec| spec.not_when.push("the user wants to locate a lost one".into()), 0),
        (|spec| spec.allow.push("overlap".into()), 0),
        (|spec| spec.not_when.push("it is raining".into()), 1),
    ];
    for (settle, left) in settlements {
        let mut skills = pair();
        settle(&mut skills[0]);
        assert_eq!(warnings(skills, "overlap").len(), left);
    }
}

#[test]
fn descriptions_overlap_in_english_and_chinese() {
    let found = |a: (&str, &str), b: (&str, &str)| {
        warnings(vec![triggered(a.0, a.1, ""), triggered(b.0, b.1, "")], "overlap")
    };
    assert_eq!(
        found(("a", "按订单号查询物流进度"), ("b", "查看订单的物流进度")),
        [r#"it shares the trigger words "订单", "物流进度" with `a`"#]
    );
    assert_eq!(
        found(
            ("order_status", "Check the delivery status of an order."),
            ("track_shipment", "Track an order's delivery status.")
        )
        .len(),
        1
    );
    assert!(
        found(
            ("get_book", "Get a library book by its title."),
            ("delete_book", "Delete a library book by its title.")
        )
        .is_empty()
    );
}

#[test]
fn an_example_that_fits_another_skill_better_is_an_overlap() {
    let mut skills = vec![
        triggered("order_get", "Look up an order.", ""),
        triggered("refund", "Refund a damaged item.", ""),
    ];
    skills[0].examples.push(Example {
        utterance: "Refund the damaged kettle".into(),
        arguments: Value::Object(serde_json::Map::new()),
    });
    assert_eq!(
        warnings(skills, "overlap"),
        [r#"its example "Refund the damaged kettle" fits `refund` better"#]
    );
}
