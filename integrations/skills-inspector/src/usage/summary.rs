//! Counts and percentiles, in all and over time.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashMap;
use skills_runtime::ErrorClass;

use super::names::Name;
use super::parse::{Ending, Row};
use super::{Calls, Filter, Parameter, Stats, Usage, VersionUsage, signals};

pub(super) const MAX_LISTED: usize = 30;
const MAX_CHARTED: usize = 50;
const MAX_PERIODS: i64 = 72;
const DAY: i64 = 86_400;
const PERIOD_SECONDS: [i64; 13] =
    [1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY, 7 * DAY];

/// What the counts need of a call, small enough to be copied into groups.
#[derive(Clone, Copy)]
struct Point {
    latency: u64,
    period: u8,
    ending: Ending,
    is_timed: bool,
    is_repaired: bool,
}

pub(super) fn usage(calls: &Calls, filter: &Filter) -> Usage {
    let (rows, by_anyone) = (calls.matching(filter), Filter { agent: None, ..filter.clone() });
    let agents = ranked(calls, calls.matching(&by_anyone).map(|row| row.agent));
    let (Some(first), Some(last)) = (rows.clone().next(), rows.clone().next_back()) else {
        return Usage { agents, skipped: calls.skipped.clone(), ..Usage::default() };
    };
    let period = period(first.time, last.time);
    let from = first.time - first.time % period;
    let point = |row: &Row| Point {
        latency: row.latency,
        period: ((row.time - from) / period).try_into().unwrap_or(u8::MAX),
        ending: row.ending,
        is_timed: row.has_run && row.ending != Ending::Unfinished,
        is_repaired: calls.mentions_of(row).iter().any(|mention| mention.is_repair),
    };
    let periods = usize::from(point(last).period) + 1;
    std::thread::scope(|scope| {
        let sequences = scope.spawn(|| signals::in_conversations(calls, filter));
        let all: Vec<_> = rows.clone().map(point).collect();
        let mut groups = HashMap::<_, Vec<_>>::default();
        for (row, point) in rows.clone().zip(&all).filter(|(row, _)| row.version != Name::NONE) {
            groups.entry((row.skill, row.version)).or_default().push(*point);
        }
        let mut groups: Vec<_> = groups
            .into_iter()
            .map(|(key, points)| (<[_; 2]>::from(key).map(|name| calls.names.text(name)), points))
            .collect();
        groups.sort_unstable_by_key(|(key, points)| (Reverse(points.len()), *key));
        let skills = groups.iter().enumerate().map(|(rank, ([skill, version], points))| VersionUsage {
            skill: (*skill).into(),
            version: (*version).into(),
            total: stats(points),
            over_time: if rank < MAX_CHARTED { over_time(points, periods) } else { Vec::new() },
        });
        let usage = Usage {
            from_ms: from / 1000,
            period_ms: period / 1000,
            total: stats(&all),
            over_time: over_time(&all, periods),
            skills: skills.collect(),
            agents,
            reasons: ranked(calls, rows.clone().map(|row| row.reason).filter(|reason| *reason != Name::NONE)),
            parameters: parameters(calls, rows.clone()),
            surges: signals::surges(calls, rows.clone()),
            skipped: calls.skipped.clone(),
            ..Usage::default()
        };
        let (loops, wrong_picks) = sequences.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Usage { loops, wrong_picks, ..usage }
    })
}

/// In microseconds.
fn period(first: i64, last: i64) -> i64 {
    let doubled = std::iter::successors(Some(14 * DAY), |seconds| Some(2 * seconds));
    let mut lengths = PERIOD_SECONDS.into_iter().chain(doubled).map(|seconds| seconds * 1_000_000);
    lengths.find(|length| last / length - first / length < MAX_PERIODS).unwrap_or(i64::MAX)
}

fn stats(points: &[Point]) -> Stats {
    let (mut stats, mut latencies) =
        (Stats { calls: points.len(), ..Stats::default() }, Vec::with_capacity(points.len()));
    for point in points {
        *match point.ending {
            Ending::Succeeded => &mut stats.succeeded,
            Ending::Failed(ErrorClass::Arguments) => &mut stats.arguments,
            Ending::Failed(ErrorClass::Business) => &mut stats.business,
            Ending::Failed(ErrorClass::Internal) => &mut stats.internal,
            Ending::Unfinished => &mut stats.unfinished,
        } += 1;
        stats.repaired += usize::from(point.is_repaired);
        latencies.extend(point.is_timed.then_some(point.latency));
    }
    [stats.p50_us, stats.p99_us] = [50, 99].map(|percent| {
        let rank = (latencies.len() * percent).div_ceil(100).checked_sub(1)?;
        Some(*latencies.select_nth_unstable(rank).1)
    });
    stats
}

fn over_time(points: &[Point], periods: usize) -> Vec<Stats> {
    let mut all = vec![Stats::default(); periods];
    for within in points.chunk_by(|a, b| a.period == b.period) {
        all[usize::from(within[0].period)] = stats(within);
    }
    all
}

fn counted<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> HashMap<K, usize> {
    let mut counts = HashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn ranked(calls: &Calls, names: impl Iterator<Item = Name>) -> Vec<(String, usize)> {
    let mut all: Vec<_> =
        counted(names).into_iter().map(|(name, count)| (calls.names.text(name).to_owned(), count)).collect();
    all.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    all
}

fn parameters<'a>(calls: &Calls, rows: impl Iterator<Item = &'a Row>) -> Vec<Parameter> {
    let (mut all, mut own) = (HashMap::<_, ([usize; 2], Vec<Name>)>::default(), Vec::new());
    for row in rows {
        own.extend_from_slice(calls.mentions_of(row));
        // Once for each call, however many items of a list it was.
        own.sort_unstable_by_key(|mention| (mention.path, mention.is_repair, calls.names.text(mention.kind)));
        own.dedup_by_key(|mention| (mention.path, mention.is_repair));
        for mention in own.drain(..) {
            let (counts, kinds) = all.entry((row.skill, mention.path)).or_default();
            counts[usize::from(mention.is_repair)] += 1;
            kinds.push(mention.kind);
        }
    }
    let mut all: Vec<_> = all
        .into_iter()
        .map(|((skill, path), tally)| ([skill, path].map(|name| calls.names.text(name)), tally))
        .collect();
    all.sort_unstable_by_key(|(key, (_, kinds))| (Reverse(kinds.len()), *key));
    let listed = all.into_iter().take(MAX_LISTED).map(|([skill, path], ([refused, repaired], kinds))| {
        let mostly = ranked(calls, kinds.into_iter()).swap_remove(0).0;
        Parameter { skill: skill.into(), path: path.into(), repaired, refused, mostly }
    });
    listed.collect()
}
