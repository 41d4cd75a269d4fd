//! Counter-examples and negative constraints. They only ever lower a score.

#![allow(clippy::cast_precision_loss, reason = "counts of words are far below 2^24")]

use foldhash::HashMap;
use skills_core::spec::SkillSpec;

use super::Lexicon;
use crate::text::words;

/// How much of its score a skill loses to an intent that has all the telling words of a negative.
const PENALTY: f32 = 0.5;

#[derive(Default)]
pub(super) struct Negatives {
    /// The skills that must not be picked for exactly these words.
    exact: HashMap<Vec<String>, Vec<usize>>,
    /// Each negative's skill, and how many telling words it has: those that nothing says in the skill's favour.
    all: Vec<(usize, usize)>,
    by_word: HashMap<u32, Vec<usize>>,
}

impl Negatives {
    pub fn new(specs: &[&SkillSpec], documents: &[Vec<u32>], lexicon: &mut Lexicon) -> Self {
        let mut negatives = Self::default();
        for (skill, (spec, favouring)) in specs.iter().zip(documents).enumerate() {
            spec.counter_examples
                .iter()
                .for_each(|text| negatives.exact.entry(words(text)).or_default().push(skill));
            let stated = crate::text::sides(&spec.description).map(|(_, against)| against);
            for text in spec.counter_examples.iter().chain(&spec.not_when).map(String::as_str).chain(stated) {
                let mut telling = lexicon.learn_words(text);
                telling.sort_unstable();
                telling.dedup();
                telling.retain(|word| !lexicon.is_small_talk(*word) && !favouring.contains(word));
                for word in &telling {
                    negatives.by_word.entry(*word).or_default().push(negatives.all.len());
                }
                negatives.all.push((skill, telling.len()));
            }
        }
        negatives
    }

    /// The skills that have this text as a counter-example.
    pub fn ruled_out(&self, text: &str) -> &[usize] {
        if self.exact.is_empty() { &[] } else { self.exact.get(&words(text)).map_or(&[], Vec::as_slice) }
    }

    /// `terms` has each of the intent's terms once.
    pub fn lower(&self, terms: impl Iterator<Item = u32>, scores: &mut [f32]) {
        let mut met: Vec<_> = terms.filter_map(|term| self.by_word.get(&term)).flatten().copied().collect();
        met.sort_unstable();
        for same in met.chunk_by(PartialEq::eq) {
            let (skill, telling) = self.all[same[0]];
            scores[skill] *= 1.0 - PENALTY * (same.len() as f32 / telling as f32).powi(2);
        }
    }
}
