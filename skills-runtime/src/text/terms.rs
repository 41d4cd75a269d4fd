//! From text to terms: stems of words, and pairs of characters where there are no spaces.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: &str = "a about after all also am an and any are as at be been before being between but by can could \
    did do does e each eg etc for from g had has have he her his how i if in into is it its me my no not of on only or \
    our please s she should so some such t than that the their them then there these they this those through to us was \
    we were what when where whether which while who whose will with within would you your";

/// Particles and pronouns, which end a run of Chinese characters like a space.
const STOP_CHARACTERS: &str = "的了和与或及吗呢吧我你他她它是在请把被并等";

#[derive(Clone)]
pub(crate) struct Term {
    pub id: u32,
    /// Where it is in the text.
    pub span: Range<usize>,
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' | '\u{20000}'..='\u{2FA1F}')
}

/// Where each word is. `getHTTPStatus_v2` has `get`, `HTTP`, `Status`, `v` and `2`; a run of
/// ideographs is one word.
fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        if c.is_alphanumeric() && !(is_ideograph(c) && STOP_CHARACTERS.contains(c)) {
            let starts_hump = c.is_uppercase()
                && (previous.is_lowercase()
                    || text[end..].chars().take(2).filter(|c| c.is_lowercase()).count() == 2);
            let is_same_kind =
                is_ideograph(c) == is_ideograph(previous) && c.is_numeric() == previous.is_numeric();
            match spans.last_mut().filter(|last| last.end == at && is_same_kind && !starts_hump) {
                Some(last) => last.end = end,
                None => spans.push(at..end),
            }
        }
        previous = c;
    }
    spans
}

/// Where each term is: a word, or in a run of ideographs each pair of neighbours.
fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    spans(text).into_iter().flat_map(move |span| {
        let width = move |at: usize| {
            text[at..span.end].chars().next().filter(|c| is_ideograph(*c)).map(char::len_utf8)
        };
        let pair = move |start: usize| {
            let second = start + width(start)?;
            Some(start..second + width(second)?)
        };
        std::iter::successors(pair(span.start).or(Some(span)), move |last| {
            pair(last.start + width(last.start)?)
        })
    })
}

/// Spans in order, with those that overlap made one, as pairs of ideographs do.
pub(crate) fn joined(spans: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for span in spans {
        match joined.last_mut().filter(|last| span.start < last.end) {
            Some(last) => last.end = span.end,
            None => joined.push(span),
        }
    }
    joined
}

/// In lower case, and not stemmed.
pub(crate) fn words(text: &str) -> Vec<String> {
    spans(text).into_iter().map(|span| text[span].to_lowercase()).collect()
}

/// Numbers the terms that it meets.
pub(crate) struct Vocabulary {
    stemmer: Stemmer,
    ids: foldhash::HashMap<String, u32>,
    /// By a word as written, so that each is stemmed once. `None` is a stop word.
    known: foldhash::HashMap<String, Option<u32>>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let known = STOP_WORDS.split(' ').map(|word| (word.to_owned(), None)).collect();
        Self { stemmer: Stemmer::create(Algorithm::English), ids: foldhash::HashMap::default(), known }
    }

    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        pieces(text).filter_map(|span| Some(Term { id: self.id(&text[span.clone()])?, span })).collect()
    }

    /// Like [`Vocabulary::terms`], without learning: `None` is a term that it has not met.
    pub fn look_up(&self, text: &str) -> impl Iterator<Item = (Option<u32>, Range<usize>)> {
        pieces(text).filter_map(|span| {
            let word = &text[span.clone()];
            let met = |word: &str| self.known.get(word).map(|id| id.map(Some));
            let id = met(word).unwrap_or_else(|| {
                let lower = word.to_lowercase();
                met(&lower).unwrap_or_else(|| Some(self.ids.get(&*self.stemmer.stem(&lower)).copied()))
            });
            Some((id?, span))
        })
    }

    fn id(&mut self, word: &str) -> Option<u32> {
        if let Some(id) = self.known.get(word) {
            return *id;
        }
        let lower = word.to_lowercase();
        let id = self.known.get(&lower).copied().unwrap_or_else(|| {
            let next = u32::try_from(self.ids.len()).ok()?;
            Some(*self.ids.entry(self.stemmer.stem(&lower).into()).or_insert(next))
        });
        self.known.insert(word.into(), id);
        id
    }
}

#[cfg(test)]
mod tests {
    use super::{Vocabulary, words};

    #[test]
    fn names_split_into_words() {
        assert_eq!(words("getHTTPStatus_v2 of URLs"), ["get", "http", "status", "v", "2", "of", "urls"]);
    }

    #[test]
    fn chinese_gives_pairs_and_english_gives_stems() {
        let (mut vocabulary, text) = (Vocabulary::new(), "查物流的 the Orders和API");
        let terms = vocabulary.terms(text);
        assert!(terms.iter().map(|term| &text[term.span.clone()]).eq(["查物", "物流", "Orders", "API"]));
        assert_eq!(vocabulary.terms("ordering")[0].id, terms[2].id);
    }
}
