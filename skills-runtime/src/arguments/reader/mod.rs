//! From argument text to a tape.
//!
//! One reader serves strict JSON and the looser text that models write. Each loose form is handled
//! where strict reading would fail, so valid text pays nothing for it. Nothing is ever completed:
//! text that ends early is refused.

#![allow(clippy::inline_always, reason = "left to itself, the compiler makes a call of each step")]
#![allow(clippy::unnecessary_box_returns, reason = "see `Result`")]

mod keys;
mod number;
mod text;

use skills_core::__private::tape::{self, Token};

use super::RepairKind;

pub(crate) use number::read_number;

#[derive(Debug, PartialEq)]
pub(crate) enum Unreadable {
    CutOff,
    /// What should have come at this byte.
    Expected(&'static str, usize),
    SecondValue,
    RepeatedKey(String),
    NumberTooLarge,
    TooDeep,
    TooLong,
}

/// Boxed, so that a result fits in registers.
type Result<T> = std::result::Result<T, Box<Unreadable>>;

pub(crate) struct Reading<'a> {
    pub tape: Vec<Token<'a>>,
    /// Each loose form that was met, once.
    pub repairs: Vec<RepairKind>,
}

/// Reads one value that nests at most `depth` containers.
pub(crate) fn read(text: &str, depth: usize, lenient: bool) -> Result<Reading<'_>> {
    // A token takes about six bytes. A long text may be one string, so there the list just grows.
    let tape = Vec::with_capacity((text.len() / 5).min(1 << 14) + 4);
    let mut reader = Reader { text, at: 0, depth, lenient, out: Reading { tape, repairs: Vec::new() } };
    reader.document()?;
    Ok(reader.out)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// How many more containers may be opened.
    depth: usize,
    lenient: bool,
    out: Reading<'a>,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Result<()> {
        let is_fenced = !self.text.starts_with('{') && self.open_fence()?;
        self.value()?;
        if self.at == self.text.len() && !is_fenced {
            return Ok(());
        }
        match self.next_byte() {
            Ok(b'`') if is_fenced => self.close_fence(),
            Ok(b'{' | b'[') => Err(Unreadable::SecondValue.into()),
            Ok(_) => Err(self.expected("the end of the arguments")),
            // Only blanks and comments were left.
            Err(_) if self.at == self.text.len() && !is_fenced => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[cold]
    fn expected(&self, what: &'static str) -> Box<Unreadable> {
        Unreadable::Expected(what, self.at).into()
    }

    /// Notes a loose form, or refuses it as not being `what`.
    #[cold]
    fn allow(&mut self, repair: RepairKind, what: &'static str) -> Result<()> {
        if !self.lenient {
            return Err(self.expected(what));
        }
        if !self.out.repairs.contains(&repair) {
            self.out.repairs.push(repair);
        }
        Ok(())
    }

    fn open_fence(&mut self) -> Result<bool> {
        self.at = self.text.len() - self.text.trim_start_matches('\u{FEFF}').len();
        let start = self.rest().trim_start();
        let Some(fenced) = start.strip_prefix("```") else {
            return if "```".starts_with(start) { Err(Unreadable::CutOff.into()) } else { Ok(false) };
        };
        self.allow(RepairKind::CodeFence, "a JSON object")?;
        self.at = self.text.len() - fenced.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).len();
        Ok(true)
    }

    fn close_fence(&self) -> Result<()> {
        match self.rest().trim_end() {
            "```" => Ok(()),
            "`" | "``" => Err(Unreadable::CutOff.into()),
            _ => Err(self.expected("the end of the arguments")),
        }
    }

    /// The next byte that is no blank or comment. It is not taken.
    #[inline(always)]
    fn next_byte(&mut self) -> Result<u8> {
        match self.text.as_bytes().get(self.at) {
            Some(&byte) if byte > b' ' && byte != b'/' && byte != b'#' => Ok(byte),
            _ => self.byte_after_blanks(),
        }
    }

    fn byte_after_blanks(&mut self) -> Result<u8> {
        loop {
            match *self.text.as_bytes().get(self.at).ok_or(Unreadable::CutOff)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' | b'#' => self.skip_comment()?,
                byte => return Ok(byte),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) -> Result<()> {
        self.allow(RepairKind::Comment, "JSON without comments")?;
        let rest = self.rest();
        self.at += match rest.strip_prefix("/*") {
            Some(comment) => comment.find("*/").ok_or(Unreadable::CutOff)? + "/**/".len(),
            None if rest == "/" => return Err(Unreadable::CutOff.into()),
            None if rest.starts_with("//") || rest.starts_with('#') => {
                rest.find(['\n', '\r']).unwrap_or(rest.len())
            }
            None => return Err(self.expected("a value, not an expression")),
        };
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self) -> Result<()> {
        let token = match self.next_byte()? {
            b'"' => self.string(b'"')?,
            b'0'..=b'9' | b'-' => {
                let (number, len) =
                    read_number(self.rest()).map_err(|error| Box::new(error.moved_by(self.at)))?;
                self.at += len;
                Token::Number(number)
            }
            b'{' => return self.object(),
            b'[' => return self.array(b']'),
            b'(' => {
                self.allow(RepairKind::PythonLiteral, "a value")?;
                return self.array(b')');
            }
            b'\'' => {
                self.allow(RepairKind::PythonLiteral, "double quotes")?;
                self.string(b'\'')?
            }
            _ => self.word()?,
        };
        self.out.tape.push(token);
        Ok(())
    }

    fn word(&mut self) -> Result<Token<'a>> {
        const WORDS: [(&str, Option<bool>); 6] = [
            ("true", Some(true)),
            ("false", Some(false)),
            ("null", None),
            ("True", Some(true)),
            ("False", Some(false)),
            ("None", None),
        ];
        let rest = self.rest();
        let Some((word, value)) = WORDS.into_iter().find(|(word, _)| rest.starts_with(word)) else {
            let is_cut = WORDS.iter().any(|(word, _)| word.starts_with(rest));
            return Err(if is_cut { Unreadable::CutOff.into() } else { self.expected("a value") });
        };
        if word.starts_with(char::is_uppercase) {
            self.allow(RepairKind::PythonLiteral, "true, false or null")?;
        }
        self.at += word.len();
        Ok(value.map_or(Token::Null, Token::Bool))
    }

    /// Opens a container, and gives its place on the tape and whether it has any content.
    #[inline]
    fn open(&mut self, closer: u8) -> Result<(usize, bool)> {
        self.depth = self.depth.checked_sub(1).ok_or(Unreadable::TooDeep)?;
        self.at += 1;
        Ok((tape::open(&mut self.out.tape), self.next_byte()? != closer))
    }

    /// After an item: whether another follows.
    #[inline(always)]
    fn continues(&mut self, closer: u8) -> Result<bool> {
        match self.next_byte()? {
            b',' => {
                self.at += 1;
                let continues = self.next_byte()? != closer;
                if !continues {
                    self.allow(RepairKind::TrailingComma, "another item after the comma")?;
                }
                Ok(continues)
            }
            byte if byte == closer => Ok(false),
            _ => Err(self.expected(if closer == b'}' { "`,` or `}`" } else { "`,` or `]`" })),
        }
    }

    #[inline(always)]
    fn close(&mut self, start: usize, token: Token<'a>) {
        self.out.tape[start] = token;
        self.at += 1;
        self.depth += 1;
    }

    #[inline(never)]
    fn array(&mut self, closer: u8) -> Result<()> {
        let (start, mut more) = self.open(closer)?;
        let mut len = 0;
        while more {
            self.value()?;
            len += 1;
            // In Python, `(1)` is no tuple.
            if closer == b')' && len == 1 && self.next_byte()? == closer {
                return Err(self.expected("a value, not an expression"));
            }
            more = self.continues(closer)?;
        }
        self.close(start, Token::Array { len, span: self.out.tape.len() - start });
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self) -> Result<()> {
        let (start, mut more) = self.open(b'}')?;
        let (mut len, mut seen) = (0, keys::Seen::default());
        while more {
            let key = if self.next_byte()? == b'"' { self.string(b'"')? } else { self.loose_key()? };
            seen.add(key.as_str().unwrap_or_default());
            self.out.tape.push(key);
            if self.next_byte()? != b':' {
                return Err(self.expected("`:`"));
            }
            self.at += 1;
            self.value()?;
            len += 1;
            more = self.continues(b'}')?;
        }
        self.close(start, Token::Object { len, span: self.out.tape.len() - start });
        if seen.may_repeat() {
            keys::remove_repeats(&mut self.out.tape, start)?;
        }
        Ok(())
    }

    #[cold]
    fn loose_key(&mut self) -> Result<Token<'a>> {
        const WHAT: &str = "a key in double quotes";
        let rest = self.rest();
        if rest.starts_with('\'') {
            self.allow(RepairKind::PythonLiteral, WHAT)?;
            return self.string(b'\'');
        }
        let len = rest.find(|c: char| !c.is_alphanumeric() && !"_-$".contains(c)).unwrap_or(rest.len());
        if len == 0 {
            return Err(self.expected(WHAT));
        }
        self.allow(RepairKind::BareKey, WHAT)?;
        self.at += len;
        Ok(Token::Text(&rest[..len]))
    }
}

impl Unreadable {
    fn moved_by(self, offset: usize) -> Self {
        match self {
            Self::Expected(what, at) => Self::Expected(what, at + offset),
            other => other,
        }
    }
}
