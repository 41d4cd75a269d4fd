//! Scoring one message: as a whole, and each of its intents on its own.

#![allow(clippy::cast_precision_loss, reason = "counts of skills are far below 2^24")]

use skills_core::Error;

use super::relations::{self, Pick};
use super::{Selected, Selection, Selector, Similarity, intents};

const PAIR_WEIGHT: f32 = 0.3;
const SMALL_TALK_WEIGHT: f32 = 0.3;
/// An intent counts by its best score beside the whole message's, to this power.
const CONFIDENCE: f32 = 0.25;
/// How much the whole message adds to a skill's best intent.
const CONTEXT_WEIGHT: f32 = 0.2;
/// Beside words, which have 1.
const MEANING_WEIGHT: f32 = 0.8;
/// Beside meaning, a best score by words that is under this counts for less than its whole.
const WEAK_MATCH: f32 = 4.0;

type Filter<'a> = dyn Fn(&str) -> bool + Send + Sync + 'a;

/// One message's search, from [`Selector::search`].
#[must_use]
pub struct Search<'a> {
    selector: &'a Selector,
    /// The whole message, and then its intents if it has several. Each has its words.
    intents: Vec<(&'a str, Vec<Option<u32>>)>,
    is_allowed: Option<Box<Filter<'a>>>,
    /// For each intent and skill.
    similarities: Vec<Vec<f32>>,
}

fn highest(scores: &[f32]) -> f32 {
    // Scores are never negative, so they are ordered as their bits are, which the compiler can vectorise.
    f32::from_bits(
        scores.iter().map(|score| score.to_bits().cast_signed()).max().unwrap_or(0).cast_unsigned(),
    )
}

impl<'a> Search<'a> {
    pub(super) fn new(selector: &'a Selector, message: &'a str) -> Self {
        let read = |text| (text, selector.lexicon.words(text));
        let mut intents: Vec<_> =
            intents::split(message).into_iter().map(read).filter(|(_, words)| !words.is_empty()).collect();
        let whole = (message, intents.iter().flat_map(|(_, words)| words).copied().collect());
        intents.truncate(if intents.len() > 1 { usize::MAX } else { 0 });
        intents.insert(0, whole);
        Self { selector, intents, is_allowed: None, similarities: Vec::new() }
    }

    /// Leaves out the skills whose names this refuses, also as companions.
    pub fn among(self, is_allowed: impl Fn(&str) -> bool + Send + Sync + 'a) -> Self {
        Self { is_allowed: Some(Box::new(is_allowed)), ..self }
    }

    /// Ranks by meaning as well as by words.
    ///
    /// # Errors
    /// When the comparison fails. The search can then go on by words alone.
    pub async fn consult(&mut self, similarity: &dyn Similarity) -> Result<(), Error> {
        let (intents, skills): (Vec<_>, _) =
            (self.intents.iter().map(|(text, _)| text.trim()).collect(), &self.selector.texts);
        if intents[0].is_empty() {
            return Ok(());
        }
        let rows = similarity.compare(&intents, skills).await.map_err(Error::internal)?;
        let is_sound =
            |row: &Vec<f32>| row.len() == skills.len() && row.iter().all(|value| value.is_finite());
        if rows.len() != intents.len() || !rows.iter().all(is_sound) {
            return Err(Error::internal(
                "the similarities are not one finite number for each intent and skill",
            ));
        }
        self.similarities = rows;
        Ok(())
    }

    /// The `top` best of the skills that match at all. Beyond that number come those that they
    /// require or are paired with, and any that is preferred over one of them.
    pub fn best(&self, top: usize) -> Selection {
        let scores = self.scores();
        self.selection(&self.picks(&scores, top), &scores)
    }

    /// [`Search::best`]; or where there are at most [20](Selector::FEW) skills, all of them.
    pub fn offered(&self, top: usize) -> Selection {
        let Some(all) = self.all_if_few() else { return self.best(top) };
        let scores = self.scores();
        let mut picks = self.picks(&scores, all.len());
        let rest: Vec<_> =
            all.into_iter().filter(|skill| picks.iter().all(|(picked, _)| picked != skill)).collect();
        picks.extend(rest.into_iter().map(|skill| (skill, None)));
        self.selection(&picks, &scores)
    }

    pub(crate) fn all_if_few(&self) -> Option<Vec<usize>> {
        let allowed = (0..self.selector.names.len()).filter(|skill| self.allows(*skill));
        Some(allowed.take(Selector::FEW + 1).collect()).filter(|all: &Vec<_>| all.len() <= Selector::FEW)
    }

    fn allows(&self, skill: usize) -> bool {
        self.is_allowed.as_ref().is_none_or(|is_allowed| is_allowed(&self.selector.names[skill]))
    }

    fn scores(&self) -> Vec<f32> {
        let count = self.selector.names.len();
        let (mut whole, mut own) = (vec![0.0; count], vec![0.0; count]);
        let strongest = self.score(0, &mut whole);
        let mut best = whole.clone();
        for intent in 1..self.intents.len() {
            own.fill(0.0);
            let strength = self.score(intent, &mut own);
            let weight = if strongest > 0.0 { (strength / strongest).min(1.0).powf(CONFIDENCE) } else { 1.0 };
            best.iter_mut()
                .zip(&own)
                .for_each(|(best, own)| *best = if own * weight > *best { own * weight } else { *best });
        }
        best.iter_mut().zip(whole).for_each(|(best, whole)| *best += CONTEXT_WEIGHT * whole);
        self.selector.negatives.ruled_out(self.intents[0].0).iter().for_each(|skill| best[*skill] = 0.0);
        best
    }

    /// Scales the scores so that the best is 1, and gives what the best was by words.
    fn score(&self, intent: usize, scores: &mut [f32]) -> f32 {
        let (Selector { lexicon, index, negatives, .. }, (text, words)) =
            (self.selector, &self.intents[intent]);
        let pairs = words.windows(2).filter_map(|pair| lexicon.pairs.get(&[pair[0]?, pair[1]?]));
        let weigh = |word: &u32| (*word, if lexicon.is_small_talk(*word) { SMALL_TALK_WEIGHT } else { 1.0 });
        let mut terms: Vec<_> =
            words.iter().flatten().map(weigh).chain(pairs.map(|pair| (*pair, PAIR_WEIGHT))).collect();
        terms.sort_unstable_by_key(|(term, _)| *term);
        terms.dedup_by_key(|(term, _)| *term);
        for (term, weight) in &terms {
            index.postings(*term).iter().for_each(|(skill, score)| scores[*skill] += weight * score);
        }
        let strength = highest(scores);
        let mut best = strength;
        if let Some(row) = self.similarities.get(intent) {
            add_meaning(scores, strength, row);
            best = highest(scores);
        }
        let scale = if best > 0.0 { best.recip() } else { 0.0 };
        for score in &mut *scores {
            *score *= scale;
        }
        negatives.lower(terms.iter().map(|(term, _)| *term), scores);
        negatives.ruled_out(text).iter().for_each(|skill| scores[*skill] = 0.0);
        strength
    }

    fn picks(&self, scores: &[f32], top: usize) -> Vec<Pick> {
        // Few skills ever beat the weakest that is kept, so few are asked whether they are allowed.
        let (mut ranked, mut bar) = (Vec::<usize>::new(), if top == 0 { f32::INFINITY } else { 0.0 });
        for (skill, &score) in scores.iter().enumerate() {
            if score > bar && self.allows(skill) {
                ranked.insert(ranked.partition_point(|other| scores[*other] >= score), skill);
                ranked.truncate(top);
                bar = ranked.get(top - 1).map_or(0.0, |weakest| scores[*weakest]);
            }
        }
        let (message, words) = &self.intents[0];
        let ruled_out = self.selector.negatives.ruled_out(message);
        relations::apply(&self.selector.relations, &ranked, words, |skill| {
            self.allows(skill) && !ruled_out.contains(&skill)
        })
    }

    fn selection(&self, picks: &[Pick], scores: &[f32]) -> Selection {
        let name = |skill: usize| self.selector.names[skill].clone();
        Selection(
            picks
                .iter()
                .map(|&(skill, by)| Selected {
                    name: name(skill),
                    score: scores[skill],
                    brought_by: by.map(name),
                })
                .collect(),
        )
    }
}

/// Models differ in their ranges, so a similarity counts by how far it is above the mean, up to the best.
fn add_meaning(scores: &mut [f32], strength: f32, similarities: &[f32]) {
    let mean = similarities.iter().sum::<f32>() / similarities.len() as f32;
    let span = similarities.iter().copied().fold(mean, f32::max) - mean;
    let (words, meaning) = (strength.max(WEAK_MATCH).recip(), MEANING_WEIGHT / span.max(f32::EPSILON));
    for (score, similarity) in scores.iter_mut().zip(similarities) {
        *score = *score * words + (similarity - mean).max(0.0) * meaning;
    }
}

impl std::fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.intents.iter().map(|(text, _)| text)).finish()
    }
}
