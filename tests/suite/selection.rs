//! Picking skills for a message.

use std::sync::Arc;

use serde_json::json;
use skills_runtime::spec::{Example, Relation, RelationKind, SkillSpec};
use skills_runtime::store::Stored;
use skills_runtime::{Caller, Dispatcher, Manifest, Provider, Registry, Selector, Similarity, Update};

use crate::support::{caller, data, data_path, echo};

fn skill(name: &str, description: &str, declare: impl FnOnce(&mut SkillSpec)) -> SkillSpec {
    let mut spec = SkillSpec::new(name, description, json!({ "type": "object" }));
    declare(&mut spec);
    spec
}

fn related(kind: RelationKind, other: &str, when: Option<&str>) -> impl FnOnce(&mut SkillSpec) {
    move |spec| spec.relations.push(Relation { kind, skill: other.into(), when: when.map(Into::into) })
}

/// With enough others that not all are offered.
fn crowded(mut specs: Vec<SkillSpec>) -> Vec<SkillSpec> {
    specs.extend(
        (0..25).map(|n| skill(&format!("filler{n}"), "Report the weather forecast for a city.", |_| {})),
    );
    specs
}

fn best(specs: &[SkillSpec], message: &str, top: usize) -> Vec<String> {
    Selector::new(&Manifest::new(crowded(specs.into())))
        .search(message)
        .best(top)
        .names()
        .map(Into::into)
        .collect()
}

#[test]
fn each_part_of_a_declaration_finds_its_skill() {
    let nested = json!({ "properties": { "lines": { "items": { "properties": { "unit": { "enum": ["furlong"] } } } } } });
    let specs = [
        skill("trackParcel", "", |_| {}),
        skill("b", "按订单号查询物流进度", |_| {}),
        skill("c", "", |spec| spec.when = vec!["the user complains".into()]),
        skill("d", "", |spec| spec.keywords = vec!["发票".into()]),
        skill("e", "", |spec| {
            spec.examples = vec![Example { utterance: "Play some jazz".into(), arguments: json!({}) }];
        }),
        skill("f", "", |spec| spec.parameters = nested.into()),
    ];
    for (message, expected) in [
        ("Tracking PARCELS", &["trackParcel"][..]),
        ("查物流", &["b"]),
        ("I am complaining!", &["c"]),
        ("帮我开发票 and play jazz", &["d", "e"]),
        ("three furlongs", &["f"]),
        ("nothing alike", &[]),
        ("", &[]),
    ] {
        let mut found = best(&specs, message, 8);
        found.sort();
        assert_eq!(found, expected, "{message}");
    }
}

#[test]
fn a_small_intent_is_not_crowded_out_by_a_wordy_one() {
    let specs = [skill("alarm_set", "Set an alarm.", |_| {}), skill("a", "Sound an alarm siren.", |_| {})];
    let message =
        "Report the weather forecast for a city, the forecast for the city of Oslo. Then set my alarm.";
    assert!(best(&specs, message, 3).contains(&"alarm_set".into()));
    assert!(best(&specs, &message.repeat(2000), 8).contains(&"alarm_set".into()));
}

#[test]
fn words_of_a_negative_constraint_never_raise_a_score() {
    let plain = "Look up an order.";
    for spec in [
        skill("x", plain, |spec| spec.not_when = vec!["the user asks about coupons".into()]),
        skill("x", plain, |spec| spec.counter_examples = vec!["Which coupons do I have?".into()]),
        skill("x", "Look up an order. Do not use for coupons.", |_| {}),
        skill("x", "Look up an order. Not to be used for e.g. coupons.", |_| {}),
        skill("x", "Look up an order. It cannot find coupons.", |_| {}),
        skill("x", "Look up an order, not for coupons", |_| {}),
        skill("x", "Look up an order.\nFor coupons, call another tool instead.", |_| {}),
        skill("x", "Look up an order. 不适用于 coupons。", |_| {}),
    ] {
        let specs = [spec, skill("y", plain, |_| {})];
        assert_eq!(best(&specs, "coupons", 8), [""; 0], "{specs:?}");
        assert_eq!(
            [best(&specs, "an order", 8), best(&specs, "coupons of an order", 8)],
            [["x", "y"], ["y", "x"]],
            "{specs:?}"
        );
    }
}

#[test]
fn a_negation_that_is_not_about_the_skill_hides_nothing() {
    for (description, message) in [
        ("If a file does not exist, create it.", "create"),
        ("If it cannot be opened, repair the archive.", "archive"),
        ("Helps a user who does not remember the password.", "password"),
        ("Compresses the folder into a zip instead.", "zip"),
        ("删除不要的垃圾邮件", "垃圾邮件"),
    ] {
        assert_eq!(best(&[skill("x", description, |_| {})], message, 8), ["x"], "{description}");
    }
}

#[test]
fn a_counter_example_does_not_pick_its_skill_and_a_real_request_still_does() {
    let specs = [
        skill("cancel", "Cancel an order.", |spec| {
            spec.counter_examples = vec!["Can I cancel my order?".into()];
        }),
        skill("order", "Look up an order.", related(RelationKind::PairsWith, "cancel", None)),
    ];
    assert_eq!(best(&specs, "can i cancel my order", 8), ["order"]);
    assert_eq!(best(&specs, "Cancel my order.", 8), ["cancel", "order"]);
}

#[test]
fn relations_bring_skills_along_and_set_their_order() {
    let specs = [
        skill("pay", "Pay a bill.", |spec| {
            related(RelationKind::Requires, "login", None)(spec);
            related(RelationKind::PairsWith, "receipt", None)(spec);
        }),
        skill("login", "Sign in.", related(RelationKind::Requires, "token", None)),
        skill("token", "Fetch a nonce.", related(RelationKind::Requires, "login", None)),
        skill("receipt", "Print it.", related(RelationKind::PairsWith, "filler0", None)),
        skill("old_search", "Search documents.", |_| {}),
        skill("new_find", "Quicker.", related(RelationKind::PreferOver, "old_search", None)),
        skill("mail", "Send a letter by mail, with a letter stamp.", |_| {}),
        skill(
            "courier",
            "Dispatch.",
            related(RelationKind::PreferOver, "mail", Some("the letter is urgent")),
        ),
    ];
    assert_eq!(best(&specs, "pay it", 1), ["pay", "login", "receipt", "token"]);
    assert_eq!(best(&specs, "search documents", 1), ["new_find", "old_search"]);
    assert_eq!(best(&specs, "mail a letter", 1), ["mail"]);
    assert_eq!(best(&specs, "mail an urgent letter", 1), ["courier", "mail"]);
}

fn library() -> Registry {
    let specs = crowded(vec![
        skill("pay", "Pay a bill.", related(RelationKind::Requires, "audit", None)),
        skill("audit", "Audit a bill.", |spec| spec.access.scopes = vec!["admin".into()]),
    ]);
    specs.into_iter().fold(Registry::new(), |registry, spec| registry.with(echo(spec)).unwrap())
}

#[tokio::test]
async fn only_what_the_caller_may_use_is_selected_and_the_rest_can_be_found() {
    let dispatcher = Dispatcher::builder(library()).build().unwrap();
    let names = async |caller: &Caller, message| {
        dispatcher.select(caller, message, 8).await.names().map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(names(&caller(), "audit the bill").await, ["pay"]);
    assert_eq!(names(&caller().scopes(["admin"]), "audit the bill").await, ["audit", "pay"]);
    assert_eq!(names(&caller(), "weather").await.len(), 8);

    let listed = |names: &[&str]| {
        let tools =
            dispatcher.tools_of(&caller(), names.iter().copied(), Provider::Anthropic).unwrap().to_value();
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(listed(&["audit", "pay"]), ["pay", "find_skills", "read_more"]);
    let found = dispatcher.call(&caller(), "find_skills", r#"{"query":"audit a bill"}"#).await;
    assert_eq!(
        (found.found_skills(), found.text()),
        (&["pay".to_owned()][..], "You can now call these tools:\n- pay: Pay a bill.")
    );

    dispatcher.update((0..6).fold(Update::new(), |update, n| update.disable(format!("filler{n}")))).unwrap();
    let all = names(&caller(), "pay").await;
    assert_eq!((all.len(), all[0].as_str()), (20, "pay"));
    assert!(!listed(&all.iter().map(String::as_str).collect::<Vec<_>>()).contains(&"find_skills".into()));
}

/// Knows that an invoice is a bill, and nothing else.
struct Thesaurus;

impl Similarity for Thesaurus {
    fn compare<'a>(&'a self, intents: &'a [&'a str], skills: &'a Arc<[String]>) -> Stored<'a, Vec<Vec<f32>>> {
        let row = |intent: &&str| {
            skills
                .iter()
                .map(|skill| f32::from(intent.contains("invoice") && skill.contains("bill")))
                .collect()
        };
        Box::pin(std::future::ready(if intents[0].contains("down") {
            Err("it is down".into())
        } else {
            Ok(intents.iter().map(row).collect())
        }))
    }
}

#[tokio::test]
async fn meaning_adds_to_words_and_words_stand_in_when_it_fails() {
    let dispatcher = Dispatcher::builder(library()).similarity(Thesaurus).build().unwrap();
    assert!(dispatcher.select(&caller(), "settle my invoice", 8).await.names().eq(["pay"]));
    assert!(dispatcher.select(&caller(), "pay it down", 8).await.names().eq(["pay"]));
}

#[test]
#[ignore = "needs the public data in SKILLS_DATA"]
fn recall_on_public_sets_holds() {
    for (set, least) in [("bfcl", 0.905), ("toole", 0.65), ("seal", 0.97), ("acebench-zh", 0.98)] {
        let tools = std::fs::read_to_string(data_path(&format!("{set}/tools.jsonl"))).unwrap();
        let (selector, queries) =
            (Selector::new(&Manifest::parse(&tools, set).unwrap()), data(&format!("{set}/queries.jsonl")));
        let (mut recalled, mut count) = (0.0, 0.0);
        for query in &queries {
            let selection = selector.select(query["query"].as_str().unwrap());
            let hits = query["expected"]
                .as_array()
                .unwrap()
                .iter()
                .map(|expected| selection.names().any(|name| name == expected));
            let (found, all) = hits.fold((0.0, 0.0), |(found, all), hit| (found + f64::from(hit), all + 1.0));
            (recalled, count) = (recalled + found / all, count + 1.0);
        }
        assert!(recalled / count >= least, "{set}: {}", recalled / count);
    }
}
