//! Pairs of skills that a model could take for each other.

use std::ops::Range;

use skills_core::__private::lints;
use skills_core::spec::{RelationKind, SkillSpec};

use super::Finding;
use super::lint::has_phrase;
use crate::arguments::words::quoted;
use crate::text::{Index, Term, Vocabulary, joined, sides, words};

const MIN_SHARED_WORDS: usize = 3;
/// A word is distinctive if at most this share of the skills has it, within these bounds. The
/// upper one keeps the work linear.
const DISTINCTIVE_SHARE: usize = 10;
const DISTINCTIVE_HOLDERS: Range<usize> = 3..48;
/// Two descriptions have many words, so sharing three of them means little unless they are alike
/// on the whole. Declared triggers need no such test.
const MIN_LIKENESS: f32 = 0.4;
/// Among more skills than this, many pairs read alike by chance, and more is asked of an overlap.
const LARGE_CATALOGUE: usize = 100;
const MIN_LIKENESS_WHEN_LARGE: f32 = 0.68;
/// By how much another skill must beat an example's own.
const EXAMPLE_MARGIN: f32 = 1.5;

/// Words of any description, which tell no two skills apart.
const FILLER: &str = "user users asks ask wants want needs need use used using tool function given specific specified based \
    provide provides information details data get retrieve fetch return returns one 用户 询问 想要 需要 根据 提供 指定 信息 获取 查询 进行 工具";

/// Verbs that do unlike things, so that `getBook` and `deleteBook` are no overlap however alike they read.
const ACTIONS: [&str; 8] = [
    "get retrieve fetch find search list read show check query lookup view",
    "add create insert register book make new",
    "update set edit modify change",
    "delete remove cancel clear",
    "start enable open activate",
    "stop disable close deactivate",
    "encrypt encode upload export compress",
    "decrypt decode download import decompress",
];

/// Two skills that a model could take for each other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overlap {
    /// The warning about it.
    pub finding: Finding,
    /// The skill that the warning is on, and the other.
    pub sides: [OverlapSide; 2],
}

/// One skill of an [`Overlap`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OverlapSide {
    /// Its name.
    pub skill: String,
    /// The words that speak for it, or its example that fits the other better.
    pub text: String,
    /// The bytes of that text that both sides have.
    pub shared: Vec<Range<usize>>,
}

impl OverlapSide {
    fn new(spec: &SkillSpec, text: &str, terms: &[Term], is_shared: impl Fn(u32) -> bool) -> Self {
        let shared = joined(terms.iter().filter(|term| is_shared(term.id)).map(|term| term.span.clone()));
        Self { skill: spec.name.clone(), text: text.into(), shared }
    }
}

struct Profile<'a> {
    spec: &'a SkillSpec,
    /// Everything that speaks for the skill, with the declared triggers first.
    text: String,
    terms: Vec<Term>,
    /// Sorted and distinct, like the next two.
    positive: Vec<u32>,
    declared: Vec<u32>,
    negative: Vec<u32>,
    /// The words of its name that say what it is about.
    subjects: Vec<u32>,
    action: Option<usize>,
}

fn distinct(terms: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut terms: Vec<_> = terms.into_iter().collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

fn action(word: &str) -> Option<usize> {
    ACTIONS.iter().position(|verbs| verbs.split(' ').any(|verb| verb == word))
}

fn has(terms: &[u32], term: u32) -> bool {
    terms.binary_search(&term).is_ok()
}

struct Reader {
    vocabulary: Vocabulary,
    filler: Vec<u32>,
}

impl Reader {
    fn terms(&mut self, text: &str) -> Vec<Term> {
        let mut terms = self.vocabulary.terms(text);
        terms.retain(|term| !has(&self.filler, term.id));
        terms
    }

    fn ids(&mut self, text: &str) -> Vec<u32> {
        distinct(self.terms(text).iter().map(|term| term.id))
    }

    fn profile<'a>(&mut self, spec: &'a SkillSpec) -> Profile<'a> {
        let (favouring, against): (Vec<_>, Vec<_>) = sides(&spec.description).unzip();
        let stated = favouring
            .iter()
            .copied()
            .filter(|sentence| has_phrase(sentence, &["use when", "use this when", "当用户"]));
        let triggers = [spec.when.join("\n"), spec.keywords.join("\n"), stated.collect()].join("\n");
        let text = [triggers.as_str(), &favouring.concat(), &spec.name].join("\n");
        let terms = self.terms(&text);
        let name = words(&spec.name);
        Profile {
            spec,
            positive: distinct(terms.iter().map(|term| term.id)),
            declared: distinct(
                terms.iter().filter(|term| term.span.start < triggers.len()).map(|term| term.id),
            ),
            negative: self.ids(
                &[spec.not_when.join("\n"), spec.counter_examples.join("\n"), against.concat()].join("\n"),
            ),
            subjects: name
                .iter()
                .filter(|word| word.len() > 2 && action(word).is_none())
                .flat_map(|word| self.ids(word))
                .collect(),
            action: name.iter().find_map(|word| action(word)),
            text,
            terms,
        }
    }
}

pub(crate) fn overlaps(specs: &[&SkillSpec]) -> Vec<Overlap> {
    let mut vocabulary = Vocabulary::new();
    let filler = distinct(vocabulary.terms(FILLER).iter().map(|term| term.id));
    let mut reader = Reader { vocabulary, filler };
    let profiles: Vec<_> = specs.iter().map(|spec| reader.profile(spec)).collect();
    let documents: Vec<_> =
        profiles.iter().map(|profile| profile.terms.iter().map(|term| term.id).collect()).collect();
    let max_holders =
        (specs.len() / DISTINCTIVE_SHARE).clamp(DISTINCTIVE_HOLDERS.start, DISTINCTIVE_HOLDERS.end);
    let catalogue = Catalogue { index: Index::new(&documents), profiles, max_holders };
    let mut findings = Vec::new();
    for (own, spec) in specs.iter().enumerate() {
        findings.extend(catalogue.shared_words(own));
        findings.extend(spec.examples.iter().find_map(|example| {
            catalogue.stray_example(own, &example.utterance, &reader.terms(&example.utterance))
        }));
    }
    findings
}

struct Catalogue<'a> {
    profiles: Vec<Profile<'a>>,
    index: Index,
    max_holders: usize,
}

impl Catalogue<'_> {
    fn is_distinctive(&self, term: u32) -> bool {
        self.index.postings(term).len() <= self.max_holders
    }

    /// The skills that have at least `least` of the distinctive terms, and that nothing tells from `own`.
    fn rivals(&self, own: usize, terms: &[u32], least: usize) -> Vec<usize> {
        let postings = terms
            .iter()
            .filter(|term| self.is_distinctive(**term))
            .flat_map(|term| self.index.postings(*term));
        let mut holders: Vec<_> =
            postings.map(|(holder, _)| *holder).filter(|holder| *holder != own).collect();
        holders.sort_unstable();
        let (profiles, runs) = (&self.profiles, holders.chunk_by(usize::eq).filter(|run| run.len() >= least));
        runs.map(|run| run[0])
            .filter(|&other| {
                !settles(&profiles[own], &profiles[other]) && !settles(&profiles[other], &profiles[own])
            })
            .collect()
    }

    /// The cosine of their terms, each weighted by its rarity.
    fn likeness(&self, a: &Profile<'_>, b: &Profile<'_>) -> f32 {
        let weight = |terms: &[u32], within: &[u32]| -> f32 {
            terms.iter().filter(|term| has(within, **term)).map(|term| self.index.rarity(*term).powi(2)).sum()
        };
        weight(&a.positive, &b.positive)
            / (weight(&a.positive, &a.positive) * weight(&b.positive, &b.positive)).sqrt()
    }

    fn read_alike(&self, a: &Profile<'_>, b: &Profile<'_>, likeness: f32) -> bool {
        // As `forecast_temperature` and `forecast_rain` do, which a model tells apart with ease.
        let names_more =
            |a: &Profile<'_>, b: &Profile<'_>| a.subjects.iter().any(|term| !has(&b.positive, *term));
        let is_alike = if self.profiles.len() > LARGE_CATALOGUE {
            likeness >= MIN_LIKENESS_WHEN_LARGE && !(names_more(a, b) && names_more(b, a))
        } else {
            likeness >= MIN_LIKENESS
        };
        is_alike && a.action.zip(b.action).is_none_or(|(a, b)| a == b)
    }

    /// As `profile` writes them. Chinese pairs that overlap are joined, and count by their length.
    fn common<'p>(&self, profile: &'p Profile<'_>, is_shared: impl Fn(u32) -> bool) -> Option<Vec<&'p str>> {
        let mut seen = std::collections::HashSet::new();
        let shared = profile
            .terms
            .iter()
            .filter(|term| is_shared(term.id) && self.is_distinctive(term.id) && seen.insert(term.id));
        let spans = joined(shared.map(|term| term.span.clone()));
        let words: Vec<_> = spans.into_iter().map(|span| &profile.text[span]).collect();
        let count = |word: &&str| {
            if word.starts_with(|c| c < '\u{3000}') { 1 } else { (word.chars().count() / 2).max(1) }
        };
        (words.iter().map(count).sum::<usize>() >= MIN_SHARED_WORDS).then_some(words)
    }

    /// The worst overlap with an earlier skill, so that a pair is reported once and a cluster in a line.
    fn shared_words(&self, own: usize) -> Option<Overlap> {
        let profile = &self.profiles[own];
        let overlaps = self
            .rivals(own, &profile.positive, MIN_SHARED_WORDS)
            .into_iter()
            .filter(|other| *other < own)
            .filter_map(|other| {
                let (other, likeness) =
                    (&self.profiles[other], self.likeness(profile, &self.profiles[other]));

                let in_triggers = || {
                    self.common(profile, |term| has(&profile.declared, term) && has(&other.declared, term))
                };
                let anywhere = self
                    .read_alike(profile, other, likeness)
                    .then(|| self.common(profile, |term| has(&other.positive, term)));
                Some((
                    likeness,
                    other,
                    anywhere.flatten().or_else(|| (!profile.declared.is_empty()).then(in_triggers)?)?,
                ))
            });
        let (_, other, words) = overlaps.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let message =
            format!("it shares the trigger words \"{}\" with `{}`", words.join("\", \""), other.spec.name);
        let is_shared =
            |term| has(&profile.positive, term) && has(&other.positive, term) && self.is_distinctive(term);
        let sides =
            [profile, other].map(|side| OverlapSide::new(side.spec, &side.text, &side.terms, is_shared));
        Some(Overlap { finding: finding(profile, other, message), sides })
    }

    fn stray_example(&self, own: usize, utterance: &str, said: &[Term]) -> Option<Overlap> {
        let terms = &distinct(said.iter().map(|term| term.id));
        let score = |skill| terms.iter().map(|term| self.index.score(*term, skill)).sum::<f32>();
        // One word in common is chance.
        let rivals = self.rivals(own, terms, 1).into_iter().filter(|other| {
            terms.iter().filter(|term| has(&self.profiles[*other].positive, **term)).count() > 1
        });
        let (best, other) =
            rivals.map(|other| (score(other), &self.profiles[other])).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let message = || format!("its example {} fits `{}` better", quoted(utterance), other.spec.name);
        (best > score(own) * EXAMPLE_MARGIN).then(|| Overlap {
            finding: finding(&self.profiles[own], other, message()),
            sides: [
                OverlapSide::new(self.profiles[own].spec, utterance, said, |term| has(&other.positive, term)),
                OverlapSide::new(other.spec, &other.text, &other.terms, |term| has(terms, term)),
            ],
        })
    }
}

/// Whether `a` says how to choose between itself and `b`, or is exempt.
fn settles(a: &Profile<'_>, b: &Profile<'_>) -> bool {
    a.spec
        .relations
        .iter()
        .any(|relation| relation.kind == RelationKind::PreferOver && relation.skill == b.spec.name)
        || a.negative.iter().any(|term| has(&b.positive, *term))
        || a.spec.allow.iter().any(|code| code == lints::overlap)
}

fn finding(own: &Profile<'_>, other: &Profile<'_>, message: String) -> Finding {
    Finding::warning(lints::overlap, message).on(own.spec).also_at(other.spec.location.as_ref()).help(
        format!(
            "add `prefer_over({}, when = \"..\")`, or a `not_when` in that skill's words",
            other.spec.name
        ),
    )
}
