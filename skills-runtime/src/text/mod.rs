//! Words of English, Chinese and mixed text, and an index that ranks skills by them.

mod index;
mod sentences;
mod terms;

pub(crate) use index::Index;
pub(crate) use sentences::{sentences, sides};
pub(crate) use terms::{Term, Vocabulary, joined, words};
