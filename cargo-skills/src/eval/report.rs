//! The figures of an evaluation. Shares are in percent.

#![allow(clippy::cast_precision_loss, reason = "counts are far below 2^52")]

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::judge::Verdict;
use crate::queries::Case;
use crate::terminal::{self, BOLD, harmless};

const MAX_SHOWN: usize = 10;
const MAX_MESSAGE_CHARS: usize = 100;

pub struct Tried<'a> {
    pub case: &'a Case,
    pub ranked: Vec<String>,
    pub tokens: usize,
    pub verdict: Option<Verdict>,
}

#[derive(Serialize)]
pub struct Report {
    queries: usize,
    top: usize,
    /// What `--threshold` is compared with.
    pub score: f64,
    recall: Option<f64>,
    first: Option<f64>,
    counter_examples_respected: Option<f64>,
    right_skill: Option<f64>,
    right_arguments: Option<f64>,
    tokens_of_all: usize,
    tokens_offered: f64,
    tokens_saved: f64,
    confused: Vec<Confusion>,
    failures: Vec<Failure>,
}

#[derive(Serialize)]
struct Confusion {
    expected: String,
    picked: String,
    count: usize,
}

#[derive(Serialize)]
struct Failure {
    query: String,
    problem: String,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Tried<'_> {
    fn missed(&self) -> impl Iterator<Item = &String> {
        self.case.expected.iter().filter(|name| !self.ranked.contains(name))
    }

    fn recall(&self) -> Option<f64> {
        let expected = self.case.expected.len();
        (expected > 0).then(|| 1.0 - self.missed().count() as f64 / expected as f64)
    }

    fn is_respected(&self) -> Option<bool> {
        Some(self.ranked.first() != Some(self.case.forbidden.as_ref()?))
    }

    /// The model's first call, or without a model the best skill.
    fn pick(&self) -> Option<&String> {
        self.verdict.as_ref().map_or(&self.ranked, |verdict| &verdict.called).first()
    }

    fn score(&self) -> Option<f64> {
        let passes = self.verdict.as_ref().map(|verdict| verdict.has_right_arguments).or(self.is_respected());
        passes.map(f64::from).or(self.recall())
    }

    fn problem(&self) -> String {
        let missed: Vec<_> = self.missed().map(String::as_str).collect();
        match (&self.verdict, &self.case.forbidden) {
            (_, Some(forbidden)) => format!("it picked {forbidden}"),
            _ if !missed.is_empty() => format!("it did not select {}", missed.join(", ")),
            (Some(verdict), _) if verdict.has_right_skill => "the arguments were wrong".into(),
            _ => format!("the model called {}", self.pick().map_or("nothing", String::as_str)),
        }
    }
}

impl Report {
    pub fn of(all: &[Tried<'_>], top: usize, tokens_of_all: usize) -> Self {
        let share = |of: &dyn Fn(&Tried<'_>) -> Option<f64>| {
            mean(all.iter().filter_map(of)).map(|share| 100.0 * share)
        };
        let mut confusions = BTreeMap::<_, usize>::new();
        for tried in all {
            if let ([expected], Some(picked)) = (&tried.case.expected[..], tried.pick())
                && expected != picked
            {
                *confusions.entry((expected.clone(), picked.clone())).or_default() += 1;
            }
        }
        let mut confused: Vec<_> = confusions
            .into_iter()
            .map(|((expected, picked), count)| Confusion { expected, picked, count })
            .collect();
        confused.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));
        let tokens_offered = mean(all.iter().map(|tried| tried.tokens as f64)).unwrap_or_default();
        let failed = all.iter().filter(|tried| tried.score() < Some(1.0));
        let is_first =
            |tried: &Tried<'_>| tried.ranked.first().is_some_and(|best| tried.case.expected.contains(best));
        Self {
            queries: all.len(),
            top,
            score: share(&|tried| tried.score()).unwrap_or_default(),
            recall: share(&|tried| tried.recall()),
            first: share(&|tried| tried.recall().map(|_| is_first(tried).into())),
            counter_examples_respected: share(&|tried| tried.is_respected().map(Into::into)),
            right_skill: share(&|tried| Some(tried.verdict.as_ref()?.has_right_skill.into())),
            right_arguments: share(&|tried| Some(tried.verdict.as_ref()?.has_right_arguments.into())),
            tokens_of_all,
            tokens_offered,
            tokens_saved: 100.0 * (1.0 - tokens_offered / tokens_of_all.max(1) as f64),
            confused,
            failures: failed
                .map(|tried| Failure { query: tried.case.message.clone(), problem: tried.problem() })
                .collect(),
        }
    }

    pub fn write(&self, json: bool, out: &mut impl Write) -> Result<()> {
        if json {
            return Ok(terminal::json(&serde_json::to_string(self)?, out)?);
        }
        writeln!(out, "{BOLD}Score {:.1}%{BOLD:#} over {} queries\n", self.score, self.queries)?;
        for (share, label) in [
            (self.recall, format!("recall among the best {}", self.top)),
            (self.first, "have a right skill first".into()),
            (self.counter_examples_respected, "of counter-examples do not have their skill first".into()),
            (self.right_skill, "got the right skill from the model".into()),
            (self.right_arguments, "got the right arguments too".into()),
            (
                Some(self.tokens_saved),
                format!("of tokens saved: {:.0} in place of {}", self.tokens_offered, self.tokens_of_all),
            ),
        ] {
            share.iter().try_for_each(|share| writeln!(out, "{share:6.1}%  {label}"))?;
        }
        let confused = self
            .confused
            .iter()
            .map(|pair| format!("{} was taken for {} ({}×)", pair.expected, pair.picked, pair.count));
        let failures = self.failures.iter().map(|failure| {
            format!(
                "{:?}: {}",
                failure.query.chars().take(MAX_MESSAGE_CHARS).collect::<String>(),
                failure.problem
            )
        });
        for (heading, lines) in [("Confused", confused.collect::<Vec<_>>()), ("Failed", failures.collect())] {
            if !lines.is_empty() {
                let more = if lines.len() > MAX_SHOWN {
                    format!(": {MAX_SHOWN} of {}; --json has all", lines.len())
                } else {
                    String::new()
                };
                writeln!(out, "\n{BOLD}{heading}{BOLD:#}{more}")?;
                lines.iter().take(MAX_SHOWN).try_for_each(|line| writeln!(out, "  {}", harmless(line)))?;
            }
        }
        Ok(())
    }
}
