//! The skills that others bring along.

use skills_core::spec::{RelationKind, SkillSpec};

use super::Lexicon;

/// Other skills are known by their places.
#[derive(Clone, Default)]
pub(super) struct Relations {
    requires: Vec<usize>,
    pairs_with: Vec<usize>,
    /// Those that are preferred over this one, each with the words of its condition, if it has one.
    betters: Vec<(usize, Option<Vec<u32>>)>,
}

/// A skill, and the one that brought it along.
pub(super) type Pick = (usize, Option<usize>);

/// `names` is sorted.
pub(super) fn of(specs: &[&SkillSpec], names: &[String], lexicon: &mut Lexicon) -> Vec<Relations> {
    let mut all = vec![Relations::default(); specs.len()];
    for (own, spec) in specs.iter().enumerate() {
        for relation in &spec.relations {
            let Ok(other) = names.binary_search(&relation.skill) else { continue };
            match relation.kind {
                RelationKind::Requires => all[own].requires.push(other),
                RelationKind::PairsWith => all[own].pairs_with.push(other),
                RelationKind::PreferOver => {
                    let shared = lexicon.learn(&super::document::prose(specs[other]));
                    let mut condition = relation.when.as_deref().map(|when| lexicon.learn_words(when));
                    // A word that the other skill has too says nothing about which of the two is meant.
                    if let Some(words) = &mut condition {
                        words.retain(|word| !shared.contains(word) && !lexicon.is_small_talk(*word));
                    }
                    all[other].betters.push((own, condition));
                }
            }
        }
    }
    all
}

/// Puts each preferred skill ahead of the one that it is preferred over, and adds companions at the end.
pub(super) fn apply(
    all: &[Relations],
    ranked: &[usize],
    words: &[Option<u32>],
    may_use: impl Fn(usize) -> bool,
) -> Vec<Pick> {
    let mut picks: Vec<Pick> = Vec::with_capacity(ranked.len());
    let add = |picks: &mut Vec<Pick>, skill: usize, by: Option<usize>| {
        if picks.iter().all(|(picked, _)| *picked != skill) && may_use(skill) {
            picks.push((skill, by.filter(|_| !ranked.contains(&skill))));
        }
    };
    let holds = |condition: &Option<Vec<u32>>| {
        condition.as_ref().is_none_or(|own| own.iter().any(|word| words.contains(&Some(*word))))
    };
    for &skill in ranked {
        for (better, _) in all[skill].betters.iter().filter(|(_, condition)| holds(condition)) {
            add(&mut picks, *better, Some(skill));
        }
        add(&mut picks, skill, None);
    }
    // What is required is followed all the way, and what is only paired for one step.
    let (matched, mut at) = (picks.len(), 0);
    while let Some(&(skill, _)) = picks.get(at) {
        let paired = all[skill].pairs_with.iter().filter(|_| at < matched);
        all[skill].requires.iter().chain(paired).for_each(|other| add(&mut picks, *other, Some(skill)));
        at += 1;
    }
    picks
}
