//! Cutting a result into pages, in one pass. Joined again, they are the result.

/// A place in the text, in bytes and in characters.
#[derive(Clone, Copy, Default)]
struct Place {
    byte: usize,
    char: usize,
}

/// A list or object that has not ended yet; or for plain text, the text as a whole.
struct Open {
    is_list: bool,
    /// Just after its latest comma, or line break.
    gap: Place,
}

pub(super) struct Pages<'a> {
    text: &'a str,
    is_json: bool,
    start: Place,
    at: Place,
    /// From the outermost.
    open: Vec<Open>,
    is_in_string: bool,
}

impl<'a> Pages<'a> {
    pub fn new(text: &'a str, is_json: bool) -> Self {
        let open = Vec::from_iter((!is_json).then(|| Open { is_list: false, gap: Place::default() }));
        Self { text, is_json, start: Place::default(), at: Place::default(), open, is_in_string: false }
    }

    /// The next page, of at most `limit` characters. It is empty only if no character or escape fits.
    pub fn next(&mut self, limit: usize) -> Option<&'a str> {
        let start = self.start;
        if start.byte == self.text.len() {
            return None;
        }
        if self.at.char - start.char > limit {
            // The page before was longer, and was scanned past the end of this one.
            *self = Self { start, ..Self::new(self.text, self.is_json) };
        }
        while let Some((first, bytes, chars)) = self.unit()
            && self.at.char + chars <= start.char + limit
        {
            self.at = Place { byte: self.at.byte + bytes, char: self.at.char + chars };
            self.follow(first);
        }
        self.start = if self.at.byte == self.text.len() { self.at } else { self.best_gap(limit) };
        Some(&self.text[start.byte..self.start.byte])
    }

    /// The next character, or a whole escape: how it starts, and its length in bytes and characters.
    fn unit(&self) -> Option<(char, usize, usize)> {
        let rest = &self.text[self.at.byte..];
        let first = rest.chars().next()?;
        let escape = match rest.as_bytes() {
            _ if !self.is_in_string => None,
            [b'\\', b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B', _, _, b'\\', b'u', ..] => {
                Some(12)
            }
            [b'\\', b'u', ..] => Some(6),
            [b'\\', ..] => Some(2),
            _ => None,
        };
        let escape = escape.filter(|length| rest.is_char_boundary(*length));
        Some(escape.map_or((first, first.len_utf8(), 1), |length| (first, length, length)))
    }

    fn follow(&mut self, c: char) {
        match (self.is_json, c) {
            (true, '"') => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => {}
            (true, '[' | '{') => self.open.push(Open { is_list: c == '[', gap: Place::default() }),
            (true, ']' | '}') => drop(self.open.pop()),
            (true, ',') | (false, '\n') => {
                self.open.last_mut().into_iter().for_each(|open| open.gap = self.at);
            }
            _ => {}
        }
    }

    /// Between the items of the outermost list; or else at another gap that wastes under half the page.
    fn best_gap(&self, limit: usize) -> Place {
        let gaps = || self.open.iter().filter(|open| open.gap.char > self.start.char);
        (gaps().find(|open| open.is_list))
            .or_else(|| gaps().find(|open| open.gap.char - self.start.char > limit / 2))
            .map_or(self.at, |open| open.gap)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Pages;

    fn pages(text: &str, is_json: bool, limit: usize) -> Vec<&str> {
        let mut pages = Pages::new(text, is_json);
        std::iter::from_fn(|| pages.next(limit)).collect()
    }

    #[test]
    fn cuts_fall_between_items_lines_or_characters() {
        let listed = r#"{"tags":["a","b"],"rows":[{"x":[1,2]},{"x":[3,4]},{"x":"5,]"}]}"#;
        assert_eq!(
            pages(listed, true, 47),
            [r#"{"tags":["a","b"],"rows":[{"x":[1,2]},"#, r#"{"x":[3,4]},{"x":"5,]"}]}"#]
        );
        assert_eq!(pages("one two\nthree four", false, 12), ["one two\n", "three four"]);
        assert_eq!(pages("a\n界界界界界界", false, 6), ["a\n界界界界", "界界"]);
        assert_eq!(pages(r#""abcde\ud83d\ude00""#, true, 13), [r#""abcde"#, r#"\ud83d\ude00""#]);
    }

    #[test]
    fn a_page_may_be_shorter_than_the_one_before() {
        let mut pages = Pages::new(r#"["a","xxxxxxxxxxxxxxxxxxxx"]"#, true);
        assert_eq!([pages.next(20), pages.next(4), pages.next(4)], [r#"["a","#, "\"xxx", "xxxx"].map(Some));
    }

    fn value(random: &mut fastrand::Rng, depth: u8) -> Value {
        let text = |random: &mut fastrand::Rng| -> String {
            (0..random.usize(..9))
                .map(|_| random.choice(['a', '"', '\\', ',', '[', '}', '界', '\u{1}', '\n']).unwrap())
                .collect()
        };
        match random.u8(..if depth == 0 { 2 } else { 4 }) {
            0 => json!(random.i32(..)),
            1 => text(random).into(),
            2 => (0..random.usize(..5)).map(|_| value(random, depth - 1)).collect(),
            _ => (0..random.usize(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn pages_fit_and_join_and_keep_whole_the_items_that_fit() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let items: Vec<_> = (0..random.usize(1..9)).map(|_| value(&mut random, 3).to_string()).collect();
            let (text, limit) = (format!("[{}]", items.join(",")), random.usize(12..120));
            for is_json in [false, true] {
                let pages = pages(&text, is_json, limit);
                assert_eq!(pages.concat(), text);
                assert!(pages.iter().all(|page| (1..=limit).contains(&page.chars().count())), "{pages:?}");
                if is_json && items.iter().all(|item| item.chars().count() + 2 <= limit) {
                    for page in pages {
                        let end = page.as_ptr().addr() + page.len() - text.as_ptr().addr();
                        assert!(
                            serde_json::from_str::<Value>(&format!("{}]", &text[..end - 1])).is_ok(),
                            "{page}"
                        );
                    }
                }
            }
        }
    }
}
