//! Names that are the same but for spelling, and names that are merely near.

/// Nothing longer is a slip of the pen, and comparing it would be slow.
const MAX_NAME_BYTES: usize = 256;

/// The characters that count: lower case, without `_`, `-` or a space between two letters.
/// Beside a digit they do count, so that `1-2` never becomes `12`.
fn folded(name: &str) -> impl Iterator<Item = char> {
    name.char_indices().filter_map(move |(at, c)| {
        let is_joint = matches!(c, '_' | '-' | ' ')
            && name[..at].ends_with(char::is_alphabetic)
            && name[at + 1..].starts_with(char::is_alphabetic);
        (!is_joint).then(|| c.to_ascii_lowercase())
    })
}

pub(crate) fn same(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// The only item that there is.
pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The candidates that `name` may have been meant as, the likeliest first.
pub(crate) fn near<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    if name.len() > MAX_NAME_BYTES {
        return Vec::new();
    }
    let name = name.to_lowercase();
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let words = |text| str::split(text, ['_', '-', ' ', '.']);
        // `get_order` for `order_get`, and `id` for `order_id`.
        let shares_words = words(&name).all(|word| words(&candidate).any(|own| own == word));
        strsim::jaro_winkler(&name, &candidate).max(if shares_words { 0.9 } else { 0.0 })
    };
    let mut scored: Vec<_> = candidates.into_iter().map(|candidate| (score(candidate), candidate)).collect();
    scored.retain(|(score, _)| *score >= 0.8);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}
