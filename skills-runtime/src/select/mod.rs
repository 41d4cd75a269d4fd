//! Picking the few skills that a message needs, out of many.

mod document;
mod intents;
mod negatives;
mod relations;
mod search;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use crate::Manifest;
use crate::store::Stored;
use crate::text::{Index, Vocabulary, joined};
use negatives::Negatives;
use relations::Relations;
pub use search::Search;

/// How soon repeats of a word stop counting, and how much a long text is marked down.
const SATURATION: f32 = 3.0;
const LENGTH_NORMALISATION: f32 = 0.6;
/// Words with which people ask for anything at all.
const SMALL_TALK: &str = "able additional additionally d finally find first get give hello help here hi just know lastly \
    let like ll looking m many much need next now provide re really show tell thank thanks there ve very want";

/// Ranks a manifest's skills for a message, by their words. It needs no model.
///
/// ```
/// use skills_runtime::{Manifest, Selector};
///
/// let tools = r#"[{"name": "track", "description": "Find a parcel."}, {"name": "refund", "description": "Pay money back."}]"#;
/// let selector = Selector::new(&Manifest::parse(tools, "tools.json")?);
/// assert!(selector.search("Where are my parcels?").best(8).names().eq(["track"]));
/// # Ok::<(), skills_runtime::Report>(())
/// ```
pub struct Selector {
    names: Vec<String>,
    texts: Arc<[String]>,
    lexicon: Lexicon,
    index: Index,
    negatives: Negatives,
    relations: Vec<Relations>,
}

/// Numbers for words, and for pairs of neighbours. Words have the even ones.
struct Lexicon {
    vocabulary: Vocabulary,
    pairs: HashMap<[u32; 2], u32>,
    /// Small talk was numbered first.
    small_talk: u32,
}

/// Compares texts by their meaning, as `skills-embed` does.
pub trait Similarity: Send + Sync + 'static {
    /// For each intent, a number for each skill that is higher the nearer they are. `skills` is the
    /// same allocation for as long as the skills stay the same.
    fn compare<'a>(&'a self, intents: &'a [&'a str], skills: &'a Arc<[String]>) -> Stored<'a, Vec<Vec<f32>>>;
}

/// Skills for one message, the best first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection(Vec<Selected>);

/// One skill of a [`Selection`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selected {
    /// Its name.
    pub name: String,
    /// How well it matches, where the best has 1 or a little more. It says nothing across messages.
    pub score: f32,
    /// The skill whose relation brought it along, if it is not here by its score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brought_by: Option<String>,
}

impl Selection {
    /// The skills, the best first.
    pub fn skills(&self) -> &[Selected] {
        &self.0
    }

    /// Their names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|skill| skill.name.as_str())
    }
}

impl Selector {
    /// How many skills are selected, unless the host says otherwise.
    pub const TOP: usize = 8;
    /// Up to this many skills, all are offered.
    pub const FEW: usize = 20;

    /// Indexes the version of each skill that a call gets.
    pub fn new(manifest: &Manifest) -> Self {
        let (specs, mut lexicon): (Vec<_>, _) = (manifest.offered().collect(), Lexicon::new());
        let names: Vec<_> = specs.iter().map(|spec| spec.name.clone()).collect();
        let documents: Vec<_> = specs.iter().map(|spec| document::terms(spec, &mut lexicon)).collect();
        Self {
            texts: specs.iter().map(|spec| document::prose(spec)).collect(),
            index: Index::tuned(&documents, SATURATION, LENGTH_NORMALISATION),
            negatives: Negatives::new(&specs, &documents, &mut lexicon),
            relations: relations::of(&specs, &names, &mut lexicon),
            lexicon,
            names,
        }
    }

    /// What to offer a model for this message: see [`Search::offered`].
    pub fn select(&self, message: &str) -> Selection {
        self.search(message).offered(Self::TOP)
    }

    /// The bytes of a message whose words speak for a skill.
    pub fn matches(&self, message: &str, skill: &str) -> Vec<Range<usize>> {
        let Ok(skill) = self.names.binary_search_by_key(&skill, String::as_str) else { return Vec::new() };
        let counts =
            |(word, _): &(Option<u32>, _)| word.is_some_and(|id| self.index.score(2 * id, skill) > 0.0);
        joined(self.lexicon.vocabulary.look_up(message).filter(counts).map(|(_, span)| span))
    }

    /// Starts a search that can be narrowed, or given a sense of meaning.
    pub fn search<'a>(&'a self, message: &'a str) -> Search<'a> {
        Search::new(self, message)
    }
}

impl Lexicon {
    fn new() -> Self {
        let mut vocabulary = Vocabulary::new();
        let small_talk = vocabulary.terms(SMALL_TALK).iter().map(|term| 2 * term.id + 1).max().unwrap_or(0);
        Self { vocabulary, pairs: HashMap::default(), small_talk }
    }

    fn learn_words(&mut self, text: &str) -> Vec<u32> {
        self.vocabulary.terms(text).iter().map(|term| 2 * term.id).collect()
    }

    /// Its words, and then their pairs.
    fn learn(&mut self, text: &str) -> Vec<u32> {
        let mut terms = self.learn_words(text);
        for at in 1..terms.len() {
            let next = u32::try_from(2 * self.pairs.len() + 1).unwrap_or(u32::MAX);
            terms.push(*self.pairs.entry([terms[at - 1], terms[at]]).or_insert(next));
        }
        terms
    }

    /// `None` for a word that no skill has.
    fn words(&self, text: &str) -> Vec<Option<u32>> {
        self.vocabulary.look_up(text).map(|(word, _)| word.map(|id| 2 * id)).collect()
    }

    fn is_small_talk(&self, word: u32) -> bool {
        word < self.small_talk
    }
}

impl std::fmt::Debug for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Selector").field("skills", &self.names.len()).finish_non_exhaustive()
    }
}
