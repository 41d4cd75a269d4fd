//! What only shows in a sequence of calls: loops, wrong picks and surges.

use std::cmp::Reverse;

use foldhash::HashMap;
use skills_runtime::{BuiltIn, ErrorClass};

use super::names::Name;
use super::parse::{Ending, Row};
use super::summary::MAX_LISTED;
use super::{Calls, Filter, Loop, Surge, WrongPick};

const MINUTE: i64 = 60_000_000;
/// Calls further apart are not one train of thought.
const MAX_GAP: i64 = 2 * MINUTE;
const MIN_LOOP: usize = 4;
const LOOK_AHEAD: usize = 10;
const MIN_SURGE: usize = 20;
const SURGE_FACTOR: usize = 5;

/// Whole conversations are read, since a filter on the skill would take its neighbours away.
pub(super) fn in_conversations(calls: &Calls, filter: &Filter) -> (Vec<Loop>, Vec<WrongPick>) {
    let wide = Filter {
        agent: filter.agent.clone(),
        from_ms: filter.from_ms,
        until_ms: filter.until_ms,
        ..Filter::default()
    };
    let mut rows: Vec<_> =
        calls.matching(&wide).enumerate().map(|(order, row)| (row.stream, order, row)).collect();
    rows.sort_unstable_by_key(|(stream, order, _)| (*stream, *order));
    let rows: Vec<_> = rows.into_iter().map(|(.., row)| row).collect();
    let trains = || rows.chunk_by(|a, b| a.stream == b.stream && b.time - a.time <= MAX_GAP);
    let is_asked = |name| filter.skill.as_ref().is_none_or(|skill| skill == calls.names.text(name));
    (loops(calls, trains(), is_asked), wrong_picks(calls, trains(), is_asked))
}

fn trail(row: &Row) -> String {
    format!("{:016x}", row.stream)
}

fn loops<'a>(
    calls: &Calls,
    trains: impl Iterator<Item = &'a [&'a Row]>,
    is_asked: impl Fn(Name) -> bool,
) -> Vec<Loop> {
    let (guarded, mut all) = (calls.names.find("loop"), HashMap::<_, (usize, &[&Row])>::default());
    let is_same = |a: &&Row, b: &&Row| {
        (a.skill, a.arguments) == (b.skill, b.arguments)
            && (a.result == b.result || Some(b.reason) == guarded)
    };
    for run in trains.flat_map(|train| train.chunk_by(is_same)) {
        let is_loop = run.len() >= MIN_LOOP || run.iter().any(|row| Some(row.reason) == guarded);
        if is_loop && !calls.polled.contains(&run[0].skill) && is_asked(run[0].skill) {
            let (count, longest) = all.entry(run[0].skill).or_default();
            *count += 1;
            *longest = std::cmp::max_by_key(run, *longest, |run| run.len());
        }
    }
    let listed = |(skill, (count, run)): (Name, (usize, &[&Row]))| Loop {
        skill: calls.names.text(skill).into(),
        count,
        longest: run.len(),
        trail: trail(run[0]),
    };
    worst(all.into_iter().map(listed), |found| (found.count, found.skill.clone()))
}

fn wrong_picks<'a>(
    calls: &Calls,
    trains: impl Iterator<Item = &'a [&'a Row]>,
    is_asked: impl Fn(Name) -> bool,
) -> Vec<WrongPick> {
    let (rejected, mut all) = (calls.names.find("rejected"), HashMap::<_, (usize, &Row)>::default());
    for train in trains {
        for (at, row) in train.iter().enumerate() {
            let is_unknown = row.version == Name::NONE;
            let was_in_vain = row.ending == Ending::Failed(ErrorClass::Arguments)
                || Some(row.reason) == rejected
                || row.is_empty;
            if !was_in_vain {
                continue;
            }
            // Without a conversation, the next call may be anyone's.
            let mut later = train[at + 1..].iter().take(LOOK_AHEAD + 1);
            let next = later.find(|next| BuiltIn::named(calls.names.text(next.skill)).is_none());
            let next = next.filter(|next| row.has_conversation && next.skill != row.skill);
            let next = next.filter(|next| {
                next.ending == Ending::Succeeded && !next.is_empty && !calls.polled.contains(&next.skill)
            });
            // Then the other skill only fetched what this one needed.
            let came_back = later.any(|later| later.skill == row.skill);
            let instead = next.filter(|_| !came_back).map_or(Name::NONE, |next| next.skill);
            if (is_unknown || instead != Name::NONE) && (is_asked(row.skill) || is_asked(instead)) {
                let (count, last) = all.entry((row.skill, instead, is_unknown)).or_insert((0, row));
                (*count, *last) = (*count + 1, std::cmp::max_by_key(*last, *row, |row| row.time));
            }
        }
    }
    // Once may be chance.
    let likely = all.into_iter().filter(|((.., is_unknown), (count, _))| *is_unknown || *count > 1);
    let listed = likely.map(|((picked, instead, is_unknown), (count, last))| WrongPick {
        picked: calls.names.text(picked).into(),
        instead: calls.names.optional(instead),
        trail: trail(last),
        is_unknown,
        count,
    });
    worst(listed, |pick| (pick.count, (pick.picked.clone(), pick.instead.clone())))
}

pub(super) fn surges<'a>(calls: &Calls, rows: impl Iterator<Item = &'a Row>) -> Vec<Surge> {
    let mut by_skill = HashMap::<_, Vec<(i64, usize)>>::default();
    for row in rows {
        let minutes = by_skill.entry(row.skill).or_default();
        match minutes.last_mut().filter(|(minute, _)| *minute == row.time / MINUTE) {
            Some((_, count)) => *count += 1,
            None => minutes.push((row.time / MINUTE, 1)),
        }
    }
    let mut all = Vec::new();
    for (skill, mut minutes) in by_skill {
        let mut counts: Vec<_> = minutes.iter().map(|(_, count)| *count).collect();
        let usual = *counts.select_nth_unstable(minutes.len() / 2).1;
        minutes.retain(|(_, count)| *count >= MIN_SURGE && *count > SURGE_FACTOR * usual);
        all.extend(minutes.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| Surge {
            skill: calls.names.text(skill).into(),
            from_ms: run[0].0 * MINUTE / 1000,
            until_ms: (run[run.len() - 1].0 + 1) * MINUTE / 1000,
            peak: run.iter().map(|(_, count)| *count).max().unwrap_or_default(),
            usual,
        }));
    }
    worst(all.into_iter(), |surge| (surge.peak, (surge.from_ms, surge.skill.clone())))
}

/// Those with the highest counts. The rest of the key settles ties, so that the order never varies.
fn worst<T, K: Ord>(all: impl Iterator<Item = T>, key: impl Fn(&T) -> (usize, K)) -> Vec<T> {
    let mut all: Vec<_> = all.collect();
    all.sort_by_cached_key(|item| {
        let (count, rest) = key(item);
        (Reverse(count), rest)
    });
    all.truncate(MAX_LISTED);
    all
}
