//! The report on records, and the files that it is read from.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use skills_inspector::usage::{Calls, Filter, Source, Usage};
use skills_runtime::ErrorClass;

use crate::support::{Client, call, parse, program, text};

/// The start of an hour.
const START: u64 = 1_800_000_000;

fn at(seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(START + seconds)
}

/// A call that succeeded, with `more` laid over it.
fn record(seconds: u64, skill: &str, more: Value) -> String {
    let mut record = json!({
        "format_version": 1, "id": format!("{:x}", fastrand::u128(..)), "kind": "call", "agent": "a", "skill": skill,
        "time": humantime::format_rfc3339_micros(at(seconds)).to_string(), "version": "1.0.0", "ran": true,
        "arguments": { "n": seconds }, "summary": "界", "latency_us": 10,
    });
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("{record}\n")
}

async fn read(log: impl AsRef<[u8]>) -> std::io::Result<(Calls, tempfile::NamedTempFile)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    Calls::read(&Source::new(file.path()), None).await.map(|calls| (calls, file))
}

async fn usage(log: impl AsRef<[u8]>) -> Usage {
    read(log).await.unwrap().0.usage(&Filter::default())
}

fn failed(class: &str, reason: &str) -> Value {
    json!({ "class": class, "reason": reason })
}

#[tokio::test]
async fn counts_and_percentiles_agree_with_a_plain_count() {
    let mut random = fastrand::Rng::with_seed(10);
    let classes = [None, None, Some("arguments"), Some("business"), Some("internal")];
    // Out of order, and several chunks long.
    let calls: Vec<_> = (0..15_000)
        .map(|_| {
            (random.u64(..7200), random.u8(1..3), random.choice(classes).unwrap(), random.u64(..1 << 40))
        })
        .collect();
    let line = |&(seconds, version, class, latency): &(u64, u8, Option<&str>, u64)| {
        let is_valid = class != Some("arguments");
        let faults =
            if is_valid { json!([]) } else { json!([["invalid", "rows[3].n"], ["missing", "rows[17].n"]]) };
        record(
            seconds,
            "s",
            json!({ "version": format!("{version}.0.0"), "class": class, "ran": is_valid, "latency_us": latency, "faults": faults }),
        )
    };
    let (read, file) = read(calls.iter().map(line).collect::<String>()).await.unwrap();
    let usage = read.usage(&Filter::default());
    assert_eq!(
        (usage.from_ms, usage.period_ms, usage.over_time.len()),
        (1000 * i64::try_from(START).unwrap(), 300_000, 24)
    );
    for skill in &usage.skills {
        for (period, stats) in (0..).zip(&skill.over_time) {
            let own = || {
                calls
                    .iter()
                    .filter(|call| call.0 / 300 == period && skill.version.starts_with(&call.1.to_string()))
            };
            let of = |class| own().filter(|call| call.2 == class).count();
            assert_eq!(
                [stats.succeeded, stats.arguments, stats.business, stats.internal],
                [of(None), of(classes[2]), of(classes[3]), of(classes[4])]
            );
            let mut latencies: Vec<_> =
                own().filter(|call| call.2 != Some("arguments")).map(|call| call.3).collect();
            latencies.sort_unstable();
            let rank = |percent| {
                (1..)
                    .zip(&latencies)
                    .find(|(rank, _)| rank * 100 >= latencies.len() * percent)
                    .map(|(_, latency)| *latency)
            };
            assert_eq!((stats.p50_us, stats.p99_us), (rank(50), rank(99)));
        }
    }
    assert_eq!((usage.total.calls, usage.skills.len()), (15_000, 2));
    assert_eq!(
        (&*usage.parameters[0].path, usage.parameters[0].refused),
        ("rows[].n", usage.total.arguments)
    );

    let filter =
        Filter { class: Some(ErrorClass::Internal), version: Some("2.0.0".into()), ..Filter::default() };
    let mut expected: Vec<_> = calls.iter().filter(|call| (call.1, call.2) == (2, classes[4])).collect();
    expected.sort_by_key(|call| call.0);
    let latencies: Vec<_> = read
        .latest(&filter, 700, 5)
        .await
        .unwrap()
        .iter()
        .map(|records| parse(&records[0])["latency_us"].take())
        .collect();
    assert_eq!(latencies, expected.iter().rev().skip(700).take(5).map(|call| call.3).collect::<Vec<_>>());
    let recent = Calls::read(&Source::new(file.path()), Some(at(7000))).await.unwrap();
    assert_eq!(recent.count(&Filter::default()), calls.iter().filter(|call| call.0 >= 7000).count());
    std::fs::write(&file, record(0, "rotated", json!({}))).unwrap();
    assert!(read.latest(&Filter::default(), 0, 20_000).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_task_counts_once_and_as_it_ended() {
    let log = [
        record(0, "job", json!({ "task": "1" })),
        record(
            0,
            "job",
            json!({ "task": "1", "kind": "task_end", "class": "internal", "reason": "interrupted", "latency_us": 900 }),
        ),
        record(1, "job", json!({ "task": "2" })),
        record(2, "job", json!({ "kind": "start" })),
    ];
    let total = usage(log.concat()).await.total;
    assert_eq!((total.calls, total.internal, total.unfinished, total.p50_us), (3, 1, 2, Some(900)));
}

#[tokio::test]
async fn loops_surges_and_wrong_picks_are_told_from_ordinary_use() {
    let mut log = String::new();
    let mut talk = |conversation: &str, calls: &[(&str, Value)]| {
        for (second, (skill, more)) in (0..).zip(calls) {
            let mut more = more.clone();
            (more["conversation"], more["arguments"]) = (conversation.into(), json!({}));
            log += &record(second, skill, more);
        }
    };
    let (fine, rejected) = (|skill| (skill, json!({})), |skill| (skill, failed("business", "rejected")));
    talk("stuck", &vec![fine("stuck"); 5]);
    talk(
        "guarded",
        &[fine("guarded"), fine("guarded"), fine("guarded"), ("guarded", failed("business", "loop"))],
    );
    talk("thrice", &vec![fine("thrice"); 3]);
    talk("by hand", &vec![("tried", json!({ "call": "inspector" })); 5]);
    talk("polling", &vec![fine("query_task_result"); 9]);
    talk(
        "changing",
        &(0..9).map(|step| ("changing", json!({ "summary": step.to_string() }))).collect::<Vec<_>>(),
    );
    for user in ["1", "2", "3", "4"] {
        talk(&format!("each {user}"), &[fine("popular")]);
        talk(&format!("wrong {user}"), &[rejected("order_get"), fine("points_get")]);
        talk(
            &format!("needs {user}"),
            &[rejected("cancel"), fine("search"), fine("x"), fine("y"), fine("cancel")],
        );
    }
    let nothing = |skill| (skill, json!({ "summary": r#"{"total":0,"items":[]}"# }));
    for user in ["1", "2"] {
        talk(&format!("searched {user}"), &[nothing("file_list"), fine("find_skills"), fine("git_log")]);
        talk(&format!("in vain {user}"), &[rejected("c"), nothing("d")]);
    }
    talk("once", &[rejected("a"), fine("b")]);
    talk(
        "invented",
        &[
            ("get_wether", json!({ "version": null, "class": "arguments", "reason": "unknown_skill" })),
            fine("weather"),
        ],
    );
    for minute in 0..10 {
        let spiky = if (4..6).contains(&minute) { 10 * minute } else { 3 };
        log.extend((0..spiky).map(|second| record(60 * minute + second, "spiky", json!({}))));
        log.extend((0..50).map(|second| record(60 * minute + second, "steady", json!({}))));
    }
    let (calls, _file) = read(log).await.unwrap();
    let usage = calls.usage(&Filter::default());
    assert_eq!(
        usage.loops.iter().map(|found| (&*found.skill, found.longest)).collect::<Vec<_>>(),
        [("guarded", 4), ("stuck", 5)]
    );
    let picks: Vec<_> =
        usage.wrong_picks.iter().map(|pick| (&*pick.picked, pick.instead.as_deref(), pick.count)).collect();
    assert_eq!(
        picks,
        [
            ("order_get", Some("points_get"), 4),
            ("file_list", Some("git_log"), 2),
            ("get_wether", Some("weather"), 1)
        ]
    );
    let [surge] = &usage.surges[..] else { panic!("{:?}", usage.surges) };
    assert_eq!(
        (&*surge.skill, surge.until_ms - surge.from_ms, surge.peak, surge.usual),
        ("spiky", 120_000, 50, 3)
    );
    assert_eq!(calls.count(&Filter { trail: Some(usage.loops[1].trail.clone()), ..Filter::default() }), 5);
    assert_eq!(
        calls.usage(&Filter { skill: Some("points_get".into()), ..Filter::default() }).wrong_picks.len(),
        1
    );
}

#[tokio::test]
async fn a_log_opens_wherever_it_is_torn_and_however_it_is_saved() {
    let (first, last) = (record(0, "a", json!({})), record(1, "b", json!({})));
    for end in 1..last.len() - 1 {
        let usage = usage([first.as_bytes(), &last.as_bytes()[..end]].concat()).await;
        assert!(usage.total.calls == 1 && usage.skipped.is_some_and(|skipped| skipped.is_torn), "{end}");
    }
    assert_eq!(usage(&last[..20]).await.total.calls, 0);
    let windows = usage(format!("\u{FEFF}{first}\n  \n{}", last.trim()).replace('\n', "\r\n")).await;
    assert_eq!(json!(windows), json!(usage(first.clone() + &last).await));
    let mended = usage(format!("{first}{}\n{last}", &last[..20])).await;
    assert!(
        mended.total.calls == 2
            && mended.skipped.is_some_and(|skipped| skipped.first_line == 2 && !skipped.is_torn)
    );

    let wide: Vec<_> = format!("\u{FEFF}{first}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let refused = [
        (wide, "not UTF-8"),
        ((first + &last).replace('\n', "\r").into(), "CR alone"),
        (b"name,calls\n".into(), "no audit records; line 1"),
        (br#"{"format_version":2}"#.into(), "upgrade"),
    ];
    for (log, words) in refused {
        assert!(read(log).await.unwrap_err().to_string().contains(words), "{words}");
    }
}

#[tokio::test]
async fn the_command_reports_on_what_the_program_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let run = async |arguments: &[&str]| {
        let output = program(arguments)
            .current_dir(&folder)
            .stdin(std::process::Stdio::null())
            .output()
            .await
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    for (name, arguments) in [("numbers", "{count: '2'}"), ("numbers", "{}"), ("\u{1b}[2Jwipe", "{}")] {
        run(&["--audit", "log", "call", name, arguments]).await;
    }
    let report = run(&["usage", "--from", "log", "--last", "1h"]).await;
    let has_row = |cells: &str| {
        report.lines().any(|line| line.split_whitespace().collect::<Vec<_>>().join(" ").starts_with(cells))
    };
    assert!(has_row("numbers 1.0.0 2 50.0% 1 0 0 0 1") && has_row("count numbers 1 1"), "{report}");
    assert!(has_row("\u{FFFD}[2Jwipe (not offered) 1"), "{report}");
    assert_eq!(
        parse(&run(&["usage", "--audit", "log", "--skill", "numbers", "--json"]).await)["total"]["calls"],
        2
    );
    assert!(
        run(&["usage", "--from", "absent"]).await.contains("cannot read absent")
            && run(&["usage"]).await.contains("--from")
    );
}

#[tokio::test]
async fn a_client_on_stdio_is_one_conversation_whose_repeats_are_reported_and_not_refused() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut client =
        Client::initialized(&["serve", "--audit", log.path().to_str().unwrap()], json!({})).await;
    client.ask(call(1, "numbers", json!({ "count": 0 }))).await;
    for _ in 0..12 {
        assert_eq!(text(&client.ask(call(1, "greet", json!({ "name": "Ada" }))).await), "Hello, Ada!");
    }
    client.ask(call(1, "numbers", json!({}))).await;
    client.ask(call(1, "greet", json!({ "name": "Ada" }))).await;
    client.end().await;
    let usage = Calls::read(&Source::new(log.path()), None).await.unwrap().usage(&Filter::default());
    assert_eq!((usage.loops[0].longest, usage.wrong_picks[0].instead.as_deref()), (12, Some("greet")));
}
