//! Long results: the budget, `read_more`, the summariser and `Page`.

use std::time::Duration;

use serde_json::{Value, json};
use skills_runtime::store::MemoryStore;
use skills_runtime::testing::Trial;
use skills_runtime::{
    AgentPolicy, CallOptions, Caller, Content, Dispatcher, Error, Manifest, Outcome, Page, Paging, Part,
    Provider, Reason, Update, skill, skill_type,
};

use crate::support::{builder, caller, listed, only, parse, saying};

/// Repeat a character.
#[skill(read_only, ephemeral)]
async fn repeated(count: usize) -> String {
    "界".repeat(count)
}

/// Repeat a character, with effects.
#[skill(max_output = 1000)]
async fn repeated_loudly(count: usize) -> String {
    "x".repeat(count)
}

#[skill_type]
struct Member {
    id: usize,
    phone: String,
}

/// List members.
#[skill(read_only, scopes("members"), redact("phone", unless = "pii"))]
async fn members(count: usize) -> Vec<Member> {
    (0..count).map(|id| Member { id, phone: format!("call \"{id}\", twice") }).collect()
}

/// The text of each page, without its note.
async fn pages(dispatcher: &Dispatcher, caller: &Caller, mut outcome: Outcome) -> Vec<String> {
    let mut pages = Vec::new();
    while let Some(handle) = outcome.handle() {
        let (page, note) = outcome.text().rsplit_once("\n[").unwrap();
        assert!(note.contains(&format!(r#"`read_more` with {{"handle":"{handle}"}}"#)), "{note}");
        pages.push(page.to_owned());
        outcome = dispatcher.call(caller, "read_more", json!({ "handle": handle })).await;
        assert!(!outcome.is_error() && outcome.text().chars().count() <= 25_000, "{outcome:?}");
    }
    pages.push(outcome.text().into());
    pages
}

#[tokio::test]
async fn the_budget_counts_characters_and_the_rest_can_be_read() {
    let (dispatcher, caller) = (builder("repeated").build().unwrap(), caller());
    let call = async |count: usize| dispatcher.call(&caller, "repeated", json!({ "count": count })).await;
    assert_eq!(call(2000).await.text(), "界".repeat(2000));
    for (count, parts) in [(2001, 2), (60_000, 4)] {
        let outcome = call(count).await;
        assert!(outcome.is_cut() && outcome.is_ephemeral() && outcome.text().chars().count() <= 2000);
        assert_eq!(outcome.whole_text(), "界".repeat(count));
        let next = dispatcher.call(&caller, "read_more", json!({ "handle": outcome.handle() })).await;
        assert!(next.is_ephemeral());
        let pages = pages(&dispatcher, &caller, outcome).await;
        assert_eq!((pages.len(), pages.concat()), (parts, "界".repeat(count)));
    }
}

#[tokio::test]
async fn a_list_is_redacted_then_cut_between_items_and_its_json_stays_whole() {
    let (dispatcher, caller) = (builder("members").build().unwrap(), caller().scopes(["members"]));
    let outcome = dispatcher.call(&caller, "members", r#"{"count":900}"#).await;
    let whole = outcome.json().unwrap().to_owned();
    assert_eq!(parse(&whole)[899], json!({ "id": 899, "phone": "[hidden]" }));
    let pages = pages(&dispatcher, &caller, outcome).await;
    assert_eq!(pages.concat(), whole);
    assert!(pages.len() == 3 && pages[..2].iter().all(|page| page.ends_with("},")), "{pages:?}");
}

#[tokio::test]
async fn a_handle_serves_only_its_own_caller_while_the_permission_lasts() {
    let dispatcher = builder("members").build().unwrap();
    let [agent, other_agent] = ["a", "b"].map(|agent| Caller::new(agent).scopes(["members", "pii"]));
    let owner = agent.clone().user("u");
    let outcome = dispatcher.call(&owner, "members", r#"{"count":100}"#).await;
    let read = async |caller: &Caller| {
        dispatcher.call(caller, "read_more", json!({ "handle": outcome.handle() })).await
    };
    let invented = dispatcher.call(&owner, "read_more", r#"{"handle":"abc-0"}"#).await;
    assert!(invented.text().contains("no such handle") && invented.text().contains("do not repeat"));

    let without = |scope| Caller::new("a").user("u").scopes([scope]);
    for stranger in
        [agent.clone(), agent.user("v"), other_agent.user("u"), without("members"), without("pii")]
    {
        assert_eq!(read(&stranger).await.text(), invented.text(), "{stranger:?}");
    }
    assert!(read(&owner.clone().conversation("later")).await.text().contains("twice"));
    for withdrawal in
        [Update::new().disable("members"), Update::new().agent("a", AgentPolicy::new().deny(["members"]))]
    {
        dispatcher.update(withdrawal).unwrap();
        assert!(read(&owner).await.is_error());
        dispatcher
            .update(Update::new().enable("members").agent("a", AgentPolicy::new().allow(["members"])))
            .unwrap();
        assert!(!read(&owner).await.is_error());
    }
}

#[tokio::test(start_paused = true)]
async fn pages_are_forgotten_when_old_or_crowded_out() {
    let store = MemoryStore::new(100_000, Duration::from_secs(60));
    let (dispatcher, caller) = (builder("repeated_loudly").store(store).build().unwrap(), caller());
    let mut handles = Vec::new();
    for _ in 0..3 {
        let outcome = dispatcher.call(&caller, "repeated_loudly", r#"{"count":40000}"#).await;
        assert!(outcome.text().len() <= 1000);
        handles.push(json!({ "handle": outcome.handle() }));
    }
    let is_kept =
        async |index: usize| !dispatcher.call(&caller, "read_more", &handles[index]).await.is_error();
    assert_eq!([is_kept(0).await, is_kept(1).await, is_kept(2).await], [false, true, true]);
    tokio::time::advance(Duration::from_secs(61)).await;
    assert!(!is_kept(2).await);
}

#[test]
fn a_result_that_is_not_kept_says_so_and_does_not_invite_a_second_effect() {
    let too_large = builder("repeated_loudly").build().unwrap();
    let no_built_ins = builder("repeated_loudly").built_ins(false).build().unwrap();
    assert_eq!(listed(&no_built_ins, &caller()), ["repeated_loudly"]);
    for (dispatcher, count) in [(too_large, (16 << 20) + 1), (no_built_ins, 5000)] {
        let outcome = dispatcher.call_blocking(&caller(), "repeated_loudly", json!({ "count": count }));
        assert!(outcome.is_cut() && outcome.handle().is_none() && outcome.text().len() <= 1000);
        assert!(
            outcome.text().ends_with("could not be kept. Do not repeat the call for it.]"),
            "{}",
            outcome.text()
        );
    }
}

#[tokio::test]
async fn the_skill_then_the_dispatcher_then_the_front_end_sets_the_budget() {
    let is_cut = async |name, default: Option<Option<u32>>, options: &CallOptions| {
        let builder = default.into_iter().fold(builder(name), skills_runtime::DispatcherBuilder::max_output);
        builder.build().unwrap().call_with(&caller(), name, r#"{"count":3000}"#, options).await.is_cut()
    };
    let (plain, roomy) = (CallOptions::new(), CallOptions::new().default_max_output(25_000));
    assert!(!is_cut("repeated", None, &roomy).await);
    assert!(is_cut("repeated", Some(Some(500)), &roomy).await);
    assert!(!is_cut("repeated", Some(None), &plain).await);
    assert!(is_cut("repeated_loudly", Some(None), &roomy).await);
    assert!(!is_cut("repeated_loudly", None, &CallOptions::new().one_shot()).await);
}

#[tokio::test]
async fn a_summariser_sees_the_redacted_result_and_the_whole_can_still_be_read() {
    let dispatcher = (builder("members"))
        .summariser(|result| async move {
            assert!(!result.text.contains("twice"));
            let count = parse(&result.text).as_array().unwrap().len();
            if count == 200 { Ok(format!("{count} members")) } else { Err(Error::internal("no model")) }
        })
        .build()
        .unwrap();
    let caller = caller().scopes(["members"]);
    let outcome = dispatcher.call(&caller, "members", r#"{"count":200}"#).await;
    let whole = outcome.json().unwrap().to_owned();
    assert_eq!(pages(&dispatcher, &caller, outcome).await, ["200 members".to_owned(), whole]);
    assert!(dispatcher.call(&caller, "members", r#"{"count":201}"#).await.text().starts_with(r#"[{"id":0,"#));
}

/// Report with a picture.
#[skill(read_only)]
async fn illustrated() -> Content {
    Content::new().text("Sales:").text("界".repeat(3000)).image("image/png", [1, 2]).text("The end.")
}

#[tokio::test]
async fn mixed_content_loses_only_text() {
    let (dispatcher, caller) = (builder("illustrated").build().unwrap(), caller());
    let outcome = dispatcher.call(&caller, "illustrated", "{}").await;
    let [Part::Text(first), Part::Text(cut), Part::Image(_), Part::Text(note)] =
        outcome.content().unwrap().parts()
    else {
        panic!("{outcome:?}");
    };
    assert!(note.contains("read_more"));
    let rest = dispatcher.call(&caller, "read_more", json!({ "handle": outcome.handle() })).await;
    assert_eq!(format!("{first}\n{cut}{}", rest.text()), illustrated().await.to_string());
}

/// Count.
#[skill(read_only)]
async fn counted() -> u8 {
    1
}

#[test]
fn built_ins_are_listed_only_where_a_model_can_need_them() {
    let names = |manifest: Manifest| -> Vec<Value> {
        manifest
            .tools(Provider::Anthropic)
            .to_value()
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect()
    };
    let registry = only(&["counted", "members"]);
    let dispatcher = Dispatcher::builder(registry.clone()).build().unwrap();
    assert_eq!(listed(&dispatcher, &caller()), ["counted"]);
    assert_eq!(listed(&dispatcher, &caller().scopes(["members"])), ["counted", "members", "read_more"]);

    let ours = registry.manifest().unwrap();
    assert_eq!(
        names(Manifest::parse(&ours.to_string(), "skills.json").unwrap()),
        ["counted", "members", "read_more"]
    );
    let foreign = ours.built_ins(false).tools(Provider::OpenAi);
    assert_eq!(names(Manifest::parse(foreign.as_str(), "tools.json").unwrap()), ["counted", "members"]);

    let twin = || Dispatcher::builder(saying("read_more", "mine", |_| {}));
    assert!(twin().build().unwrap_err().to_string().contains("built_ins(false)"));
    assert_eq!(
        twin().built_ins(false).build().unwrap().call_blocking(&caller(), "read_more", "{}").text(),
        "mine"
    );
}

/// List numbers.
#[skill(read_only)]
fn numbers(#[param(flatten)] paging: Paging) -> Page<u32> {
    Page::of(0..45, paging).with_total(45)
}

#[test]
fn a_page_has_twenty_items_and_says_where_the_next_starts() {
    let trial = Trial::of(numbers);
    let first: Page<u32> = trial.call("{}").value();
    assert_eq!((first.items.len(), first.next_offset), (20, Some(20)));
    assert_eq!(trial.call(r#"{"offset":43,"limit":2}"#).text(), r#"{"total":45,"items":[43,44]}"#);
    assert_eq!(trial.call(r#"{"offset":99,"limit":null}"#).text(), r#"{"total":45,"items":[]}"#);
    assert_eq!(trial.call(r#"{"limit":101}"#).reason(), Some(Reason::InvalidArguments));
    assert_eq!(crate::support::spec("numbers").parameters.as_value()["properties"]["limit"]["default"], 20);
}
