//! BM25 over documents of numbered terms.

#![allow(clippy::cast_precision_loss, reason = "counts of words are far below 2^24")]

const SATURATION: f32 = 1.5;
const LENGTH_NORMALISATION: f32 = 0.75;

pub(crate) struct Index {
    documents: usize,
    /// For each term, the documents that have it, in order, each with its score for the term.
    postings: Vec<Vec<(usize, f32)>>,
}

impl Index {
    /// A document is its terms, repeats included.
    pub fn new(documents: &[Vec<u32>]) -> Self {
        Self::tuned(documents, SATURATION, LENGTH_NORMALISATION)
    }

    /// With BM25's `k1` and `b`.
    pub fn tuned(documents: &[Vec<u32>], saturation: f32, normalisation: f32) -> Self {
        let terms = documents.iter().flatten().max().map_or(0, |last| *last as usize + 1);
        let mut index = Self { documents: documents.len(), postings: vec![Vec::new(); terms] };
        for (document, terms) in documents.iter().enumerate() {
            for term in terms {
                let postings = &mut index.postings[*term as usize];
                match postings.last_mut().filter(|(last, _)| *last == document) {
                    Some((_, count)) => *count += 1.0,
                    None => postings.push((document, 1.0)),
                }
            }
        }
        let mean_length = documents.iter().map(Vec::len).sum::<usize>() as f32 / documents.len() as f32;
        for postings in &mut index.postings {
            let rarity = rarity(documents.len(), postings.len());
            for (document, score) in postings {
                let length =
                    1.0 - normalisation + normalisation * documents[*document].len() as f32 / mean_length;
                *score = rarity * *score / (*score + saturation * length);
            }
        }
        index
    }

    pub fn postings(&self, term: u32) -> &[(usize, f32)] {
        self.postings.get(term as usize).map_or(&[], Vec::as_slice)
    }

    /// Judged as if among many documents, since among a few every shared word looks common.
    pub fn rarity(&self, term: u32) -> f32 {
        rarity(self.documents.max(200), self.postings(term).len())
    }

    /// One document's score for one term; zero if it lacks it.
    pub fn score(&self, term: u32, document: usize) -> f32 {
        let postings = self.postings(term);
        postings.binary_search_by_key(&document, |(document, _)| *document).map_or(0.0, |at| postings[at].1)
    }
}

fn rarity(documents: usize, holders: usize) -> f32 {
    (((documents - holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p()
}
