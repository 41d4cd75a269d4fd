//! Cutting a result into pages, in one pass. Joined again, they are the result.

/// A list or object that has not ended yet.
struct Open {
    is_list: bool,
    /// Just after its latest comma.
    gap: usize,
}

/// Its places are bytes.
pub(super) struct Pages<'a> {
    text: &'a str,
    is_json: bool,
    start: usize,
    /// How far JSON has been scanned, which may be into the next page.
    at: usize,
    /// From the outermost.
    open: Vec<Open>,
    is_in_string: bool,
}

impl<'a> Pages<'a> {
    pub fn new(text: &'a str, is_json: bool) -> Self {
        Self { text, is_json, start: 0, at: 0, open: Vec::new(), is_in_string: false }
    }

    /// The next page, of at most `limit` characters. It is empty only if no character or escape fits.
    pub fn next(&mut self, limit: usize) -> Option<&'a str> {
        let (start, rest) = (self.start, Some(&self.text[self.start..]).filter(|rest| !rest.is_empty())?);
        let mut beyond = rest.chars();
        beyond.nth(limit.saturating_sub(1));
        let end = if limit == 0 { start } else { self.text.len() - beyond.as_str().len() };
        // A gap is taken if it wastes under half the page, or is between the items of the outermost list.
        let is_late = |gap: &usize| *gap > start.midpoint(end);
        self.start = if end == self.text.len() {
            end
        } else if self.is_json {
            self.scan_to(end);
            let between_items =
                self.open.iter().find(|open| open.is_list && open.gap > start).map(|open| open.gap);
            between_items.or_else(|| self.open.iter().map(|open| open.gap).find(is_late)).unwrap_or(self.at)
        } else {
            self.text[start..end].rfind('\n').map(|at| start + at + 1).filter(is_late).unwrap_or(end)
        };
        Some(&self.text[start..self.start])
    }

    /// It stops before an escape that `end` would split.
    fn scan_to(&mut self, end: usize) {
        if self.at > end {
            // The page before was longer, and was scanned past the end of this one.
            *self = Self { start: self.start, ..Self::new(self.text, true) };
        }
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while at < end {
            if self.is_in_string {
                at += bytes[at..end].iter().position(|byte| matches!(byte, b'"' | b'\\')).unwrap_or(end - at);
                let length = match bytes[at..] {
                    [
                        b'\\',
                        b'u',
                        b'd' | b'D',
                        b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B',
                        _,
                        _,
                        b'\\',
                        b'u',
                        ..,
                    ] => 12,
                    [b'\\', b'u', ..] => 6,
                    [b'\\', ..] => 2,
                    _ => 1,
                };
                if at + length > end {
                    break;
                }
                (self.is_in_string, at) = (length > 1, at + length);
                continue;
            }
            at += 1;
            match bytes[at - 1] {
                b'"' => self.is_in_string = true,
                opening @ (b'[' | b'{') => self.open.push(Open { is_list: opening == b'[', gap: 0 }),
                b']' | b'}' => drop(self.open.pop()),
                b',' => self.open.last_mut().into_iter().for_each(|open| open.gap = at),
                _ => {}
            }
        }
        self.at = at;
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
