//! Keeping a call's secret values out of what is said about it.

use aho_corasick::{AhoCorasick, MatchKind};
use data_encoding::HEXLOWER_PERMISSIVE;
use serde_json::Value;
use serde_json::value::RawValue;
use skills_core::__private::tape::{Node, Token};
use skills_core::__private::{Failure, Output, chain};
use skills_core::{Error, Part};

use crate::arguments::HIDDEN;

/// Each way in which the secret values of one call are likely to be written, the longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub const NONE: Self = Self(Vec::new());

    pub fn of(arguments: Node<'_>, parameters: &[String]) -> Self {
        Self::of_values(parameters.iter().filter_map(|name| arguments.get(name)))
    }

    pub fn of_values<'a>(values: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut spellings = Vec::new();
        values.into_iter().for_each(|value| collect(value, &mut spellings));
        spellings.retain(|spelling| !spelling.is_empty());
        spellings.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        spellings.dedup();
        Self(spellings)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For a short text that may have been clipped inside a secret.
    pub fn may_be_in(&self, text: &str) -> bool {
        const TELLING_CHARS: usize = 8;
        self.0.iter().any(|secret| text.contains(&secret.chars().take(TELLING_CHARS).collect::<String>()))
    }

    pub fn scrub(&self, text: String) -> String {
        if self.is_empty() { text } else { self.scrubber()(&text) }
    }

    /// Scrubs every text in it.
    pub fn scrub_value(&self, value: Value) -> Value {
        fn walk(value: Value, scrub: &impl Fn(&str) -> String) -> Value {
            match value {
                Value::String(text) => scrub(&text).into(),
                Value::Array(items) => items.into_iter().map(|item| walk(item, scrub)).collect(),
                Value::Object(members) => {
                    members.into_iter().map(|(key, member)| (key, walk(member, scrub))).collect()
                }
                other => other,
            }
        }
        if self.is_empty() { value } else { walk(value, &self.scrubber()) }
    }

    /// Scrubs its text. JSON stays JSON.
    pub fn scrub_output(&self, output: Output) -> Output {
        match output {
            Output::Json(text) if self.may_be_spelled_in(&text) => Output::Json(self.scrub_json(&text)),
            Output::Text(text) => Output::Text(self.scrub(text)),
            Output::Content(content) if !self.is_empty() => {
                let scrubbed = |part: &Part| match part.clone() {
                    Part::Text(text) => Part::Text(self.scrub(text)),
                    Part::Resource { uri, mime_type, text } => {
                        Part::Resource { uri: self.scrub(uri), mime_type, text: self.scrub(text) }
                    }
                    media => media,
                };
                Output::Content(content.parts().iter().map(scrubbed).collect())
            }
            clean => clean,
        }
    }

    /// As it is, or behind an escape.
    fn may_be_spelled_in(&self, text: &str) -> bool {
        !self.is_empty() && (text.contains(['\\', '%']) || self.0.iter().any(|secret| text.contains(secret)))
    }

    /// Token by token, so that order and numbers stay as they are.
    fn scrub_json(&self, mut json: &str) -> String {
        let (scrub, mut scrubbed) = (self.scrubber(), String::with_capacity(json.len()));
        while let Some(start) = json.find(|c: char| c == '"' || c == '-' || c.is_ascii_digit()) {
            scrubbed.push_str(&json[..start]);
            json = &json[start..];
            let Some(Ok(token)) = serde_json::Deserializer::from_str(json).into_iter::<&RawValue>().next()
            else {
                return Value::from(HIDDEN).to_string();
            };
            let text = serde_json::from_str(token.get()).unwrap_or_else(|_| token.get().to_owned());
            match scrub(&text) {
                clean if clean == text => scrubbed.push_str(token.get()),
                hidden => scrubbed.push_str(&Value::from(hidden).to_string()),
            }
            json = &json[token.get().len()..];
        }
        scrubbed + json
    }

    pub fn scrub_error(&self, error: Error) -> Error {
        match error.into() {
            Failure::Invalid { path, message } => Error::invalid(self.scrub(message)).at(path),
            Failure::Rejected { message, retryable: false } => Error::rejected(self.scrub(message)),
            Failure::Rejected { message, .. } => Error::rejected(self.scrub(message)).retryable(),
            Failure::Internal(cause) => Error::internal(self.scrub(chain(&*cause))),
            Failure::Unsettled(cause) => Error::unsettled(self.scrub(chain(&*cause))),
            Failure::Relayed { class, text } => Error::relayed(class, self.scrub(text)),
        }
    }

    fn scrubber(&self) -> impl Fn(&str) -> String {
        let matcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&self.0);
        let masks = vec![HIDDEN; self.0.len()];
        move |text| {
            let Ok(matcher) = &matcher else { return HIDDEN.into() };
            let text = behind_escapes(matcher.replace_all(text, &masks), matcher, '\\', json_escape);
            behind_escapes(text, matcher, '%', url_escape)
        }
    }
}

/// The length of the escape that starts the text, and the bytes that it stands for.
type Escape = fn(&str) -> Option<(usize, Vec<u8>)>;

fn json_escape(text: &str) -> Option<(usize, Vec<u8>)> {
    [2, 6, 12].into_iter().find_map(|length| {
        let decoded: char = serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?;
        Some((length, decoded.to_string().into()))
    })
}

fn url_escape(text: &str) -> Option<(usize, Vec<u8>)> {
    Some((3, HEXLOWER_PERMISSIVE.decode(text.as_bytes().get(1..3)?).ok()?))
}

/// Hides what reads as a secret once it is decoded. Each encoder escapes other characters, so those
/// spellings cannot be listed.
fn behind_escapes(text: String, matcher: &AhoCorasick, mark: char, escape: Escape) -> String {
    if !text.contains(mark) {
        return text;
    }
    // Where each escape ends, in the decoded text and in the given one.
    let (mut decoded, mut ends, mut read) = (Vec::new(), vec![(0, 0)], 0);
    while let Some(start) = text[read..].find(mark).map(|at| read + at) {
        let (length, bytes) = escape(&text[start..]).unwrap_or_else(|| (1, mark.to_string().into()));
        decoded.extend(text[read..start].bytes().chain(bytes));
        read = start + length;
        ends.push((decoded.len(), read));
    }
    decoded.extend(text[read..].bytes());
    let given = |at: usize| {
        let (in_decoded, in_given) = ends[ends.partition_point(|(end, _)| *end <= at) - 1];
        in_given + at - in_decoded
    };
    let (mut scrubbed, mut copied) = (String::new(), 0);
    for found in matcher.find_iter(&decoded) {
        scrubbed.extend([&text[copied..given(found.start())], HIDDEN]);
        copied = given(found.end());
    }
    scrubbed + &text[copied..]
}

fn collect(value: Node<'_>, spellings: &mut Vec<String>) {
    if let Some(text) = value.as_str() {
        let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let in_url = crate::__shared::url_encoded(text);
        spellings.extend([
            text.into(),
            text.trim().into(),
            unquoted(format!("{text:?}")),
            unquoted(value.to_value().to_string()),
        ]);
        spellings.extend([in_url.replace("%20", "+"), in_url]);
    } else if let Token::Number(_) = value.token() {
        spellings.push(value.to_value().to_string());
    }
    let members = value.as_object().into_iter().flatten().map(|(_, member)| member);
    members.chain(value.as_array().into_iter().flatten()).for_each(|inner| collect(inner, spellings));
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;

    #[test]
    fn a_secret_is_hidden_whichever_of_its_characters_are_escaped() {
        let mut random = fastrand::Rng::with_seed(9);
        let alphabet = ['a', 'u', '+', '&', '/', 'é', '界', '😀'];
        for round in 0..500 {
            let secret: String = (0..8).map(|_| random.choice(alphabet).unwrap()).collect();
            let mut written = String::new();
            for c in secret.chars() {
                match (random.bool(), round % 2) {
                    (true, _) => written.push(c),
                    (_, 0) if c == '/' => written.push_str("\\/"),
                    (_, 0) => c
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .for_each(|unit| write!(written, "\\u{unit:04X}").unwrap()),
                    _ => c.to_string().bytes().for_each(|byte| write!(written, "%{byte:02x}").unwrap()),
                }
            }
            let noise: String =
                (0..6).map(|_| random.choice(['\\', '%', 'u', '0', 'e', '界']).unwrap()).collect();
            let secrets = Secrets::of_values([Node::new(&[Token::Text(&secret)])]);
            assert_eq!(
                secrets.scrub(format!("{noise}: {written}{noise}")),
                format!("{noise}: {HIDDEN}{noise}"),
                "{written}"
            );
        }
    }
}
