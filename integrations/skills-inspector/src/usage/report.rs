//! The report, as data. Times are milliseconds since 1970.

use serde::Serialize;

/// How skills are doing, from [`Calls::usage`](super::Calls::usage). Lists have the worst first.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// When the first period starts.
    pub from_ms: i64,
    /// How long each period is.
    pub period_ms: i64,
    /// All calls together.
    pub total: Stats,
    /// The same for each period.
    pub over_time: Vec<Stats>,
    /// Each version that was called, the busiest first.
    pub skills: Vec<VersionUsage>,
    /// Each agent with its number of calls, whichever agent the filter names.
    pub agents: Vec<(String, usize)>,
    /// Each reason for a failure, with its number of calls.
    pub reasons: Vec<(String, usize)>,
    /// The 30 parameters that were repaired or refused in the most calls.
    pub parameters: Vec<Parameter>,
    /// Up to 30 skills that were called in a loop.
    pub loops: Vec<Loop>,
    /// Up to 30 sudden rises.
    pub surges: Vec<Surge>,
    /// Up to 30 names that a model seems to take for another skill.
    pub wrong_picks: Vec<WrongPick>,
    /// The lines that were no records.
    pub skipped: Option<Skipped>,
}

/// How some calls went. One that started a task counts as the task went.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// All of them: the sum of the next five.
    pub calls: usize,
    /// Those with a result.
    pub succeeded: usize,
    /// Those with wrong arguments, or to no skill.
    pub arguments: usize,
    /// Those that the skill or a policy refused.
    pub business: usize,
    /// Those in which the service failed.
    pub internal: usize,
    /// Tasks with no end yet, and calls whose process died.
    pub unfinished: usize,
    /// Those with a repair.
    pub repaired: usize,
    /// The median time of those that ran to an end, in microseconds.
    pub p50_us: Option<u64>,
    /// The 99th percentile, by nearest rank.
    pub p99_us: Option<u64>,
}

/// One version's calls.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VersionUsage {
    /// The skill's name.
    pub skill: String,
    /// Its version.
    pub version: String,
    /// All its calls.
    pub total: Stats,
    /// The same for each period, for the 50 busiest.
    pub over_time: Vec<Stats>,
}

/// A parameter that models get wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// The skill's name.
    pub skill: String,
    /// Such as `lines[].sku`. Empty for the arguments as a whole.
    pub path: String,
    /// In how many calls it was repaired.
    pub repaired: usize,
    /// In how many it was refused.
    pub refused: usize,
    /// The commonest kind of repair or fault.
    pub mostly: String,
}

/// One call, made four times in a row or more, with the same result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Loop {
    /// The skill's name.
    pub skill: String,
    /// How many such runs there were.
    pub count: usize,
    /// How many calls the longest had.
    pub longest: usize,
    /// That one's conversation, for [`Filter::trail`](super::Filter::trail).
    pub trail: String,
}

/// Minutes in a row in which a skill had at least 20 calls, and over five times as many as usual.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Surge {
    /// The skill's name.
    pub skill: String,
    /// When it began.
    pub from_ms: i64,
    /// When it was over.
    pub until_ms: i64,
    /// The calls in its worst minute.
    pub peak: usize,
    /// The median of the minutes in which the skill was called at all.
    pub usual: usize,
}

/// A call that failed or found nothing, after which the model turned to another skill and stayed with that.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WrongPick {
    /// The name that was called first.
    pub picked: String,
    /// Whether the caller had no skill of that name.
    pub is_unknown: bool,
    /// The skill that then succeeded. An unknown name counts even with none.
    pub instead: Option<String>,
    /// How often that happened.
    pub count: usize,
    /// The conversation of the last time, for [`Filter::trail`](super::Filter::trail).
    pub trail: String,
}

/// Lines of a log that are no records.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// How many.
    pub lines: usize,
    /// The first, counted from 1.
    pub first_line: usize,
    /// What is wrong with that one.
    pub cause: String,
    /// Whether it is only the last line, cut short.
    pub is_torn: bool,
}
