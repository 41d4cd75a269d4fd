//! Sentences, and which parts of a description speak against its skill.

/// From one of these to the end of its sentence, a description says what the skill is not for.
const NEGATIONS: [&str; 23] = [
    "do not use",
    "don't use",
    "don’t use",
    "never use",
    "do not call",
    "don't call",
    "never call",
    "not be used",
    "not to be used",
    "not for ",
    "not when",
    "not intended",
    "not meant",
    "not suitable",
    "不要用",
    "不要使用",
    "不要调用",
    "不适用",
    "不适合",
    "请勿",
    "不用于",
    "不能用于",
    "不支持",
];
/// These do so only where the skill is their subject, which it is not in "if the file does not exist".
const INABILITIES: [&str; 5] = ["does not ", "doesn't ", "cannot ", "can't ", "will not "];
const SUBJECTS: [&str; 7] = ["it", "this", "tool", "skill", "function", "but", "and"];
/// With "instead", as in "For refunds, use another tool instead."
const REDIRECTIONS: [&str; 4] = ["use ", "call ", "try ", "see "];

/// Each sentence, cut into what speaks for the skill and what against.
pub(crate) fn sides(description: &str) -> impl Iterator<Item = (&str, &str)> {
    sentences(description, &['\n', '。']).map(|sentence| {
        let lower = sentence.to_ascii_lowercase();
        let starts = |phrase: &str| {
            lower.find(phrase).filter(|at| !phrase.is_ascii() || !lower[..*at].ends_with(char::is_alphabetic))
        };
        let is_of_skill = |at: &usize| {
            let subject =
                lower[..*at].trim_end().rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            (subject.is_empty() || SUBJECTS.contains(&subject))
                && !["if ", "when "].iter().any(|word| lower[..*at].contains(word))
        };
        let inabilities = INABILITIES.into_iter().filter_map(starts).filter(is_of_skill);
        let redirects = lower.contains("instead")
            && !lower.contains("instead of")
            && REDIRECTIONS.into_iter().any(|verb| starts(verb).is_some());
        let whole = if redirects || lower.contains("` over this") { 0 } else { sentence.len() };
        sentence.split_at(NEGATIONS.into_iter().filter_map(starts).chain(inabilities).min().unwrap_or(whole))
    })
}

/// Each with its ending: one of `marks`, or a full stop that is not inside a number, a name or an abbreviation.
pub(crate) fn sentences<'a>(text: &'a str, marks: &'static [char]) -> impl Iterator<Item = &'a str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ends = |(at, c): &(usize, char)| {
            let is_abbreviated = || ["e.g", "i.e", " vs"].iter().any(|short| rest[..*at].ends_with(short));
            marks.contains(c)
                || (matches!(c, '.' | '?' | '!')
                    && rest[at + 1..].starts_with(char::is_whitespace)
                    && !is_abbreviated())
        };
        let end = rest.char_indices().find(ends).map_or(rest.len(), |(at, c)| at + c.len_utf8());
        let sentence;
        (sentence, rest) = rest.split_at(end);
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}
