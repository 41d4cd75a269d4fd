//! Quoted text.

use skills_core::__private::tape::Token;

use super::{Reader, Result, Unreadable};
use crate::RepairKind;

/// The length of the run that has no quote, backslash or control character.
#[inline(always)]
fn plain_len(bytes: &[u8], quote: u8) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    // Sets the high bit of the first byte below `limit`, and of none before it.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let stops = equal(quote) | equal(b'\\') | below(word, b' ');
        if stops != 0 {
            return index * 8 + stops.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| byte != quote && byte != b'\\' && byte >= b' ').count()
}

impl<'a> Reader<'a> {
    /// Reads the text that starts at the current quote.
    #[inline(always)]
    pub(super) fn string(&mut self, quote: u8) -> Result<Token<'a>> {
        self.at += 1;
        let run = self.plain_run(quote);
        if self.text.as_bytes().get(self.at) != Some(&quote) {
            return self.escaped_string(run, quote);
        }
        self.at += 1;
        Ok(Token::Text(run))
    }

    #[inline(always)]
    fn plain_run(&mut self, quote: u8) -> &'a str {
        let start = self.at;
        self.at += plain_len(&self.text.as_bytes()[start..], quote);
        &self.text[start..self.at]
    }

    #[inline(never)]
    fn escaped_string(&mut self, start: &str, quote: u8) -> Result<Token<'a>> {
        let mut text = String::from(start);
        loop {
            match *self.text.as_bytes().get(self.at).ok_or(Unreadable::CutOff)? {
                byte if byte == quote => break,
                b'\\' => text.push(self.escape(quote)?),
                byte @ (b'\n' | b'\r' | b'\t') => {
                    self.allow(RepairKind::RawNewline, "an escape such as \\n")?;
                    text.push(byte.into());
                    self.at += 1;
                }
                _ => return Err(self.expected("an escape in place of the control character")),
            }
            text.push_str(self.plain_run(quote));
        }
        self.at += 1;
        Ok(Token::OwnedText(text.into()))
    }

    fn escape(&mut self, quote: u8) -> Result<char> {
        const WHAT: &str = "a valid escape (a backslash itself is written \\\\)";
        let simple = match *self.text.as_bytes().get(self.at + 1).ok_or(Unreadable::CutOff)? {
            byte @ (b'"' | b'\\') => byte.into(),
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'b' => '\u{8}',
            b'f' => '\u{C}',
            b'u' => return self.utf16_escape(),
            // Python would keep the backslash before a slash, where JSON drops it.
            b'/' if quote == b'"' => '/',
            b'\'' => self.allow(RepairKind::PythonLiteral, WHAT).map(|()| '\'')?,
            byte @ (b'x' | b'U') if quote == b'\'' => {
                let code = self.hex(if byte == b'x' { 2 } else { 8 })?;
                return char::from_u32(code).ok_or_else(|| self.expected(WHAT));
            }
            _ => return Err(self.expected(WHAT)),
        };
        self.at += 2;
        Ok(simple)
    }

    /// Takes a backslash, a letter and that many hexadecimal digits.
    fn hex(&mut self, digits: usize) -> Result<u32> {
        let mut code = 0;
        for offset in 2..2 + digits {
            let byte = *self.text.as_bytes().get(self.at + offset).ok_or(Unreadable::CutOff)?;
            code = code << 4
                | char::from(byte).to_digit(16).ok_or_else(|| self.expected("hexadecimal digits"))?;
        }
        self.at += 2 + digits;
        Ok(code)
    }

    fn utf16_escape(&mut self) -> Result<char> {
        let mut code = self.hex(4)?;
        if (0xD800..0xDC00).contains(&code) {
            if "\\u".starts_with(self.rest()) {
                return Err(Unreadable::CutOff.into());
            }
            if self.rest().starts_with("\\u")
                && let low @ 0xDC00..0xE000 = self.hex(4)?
            {
                code = 0x1_0000 + ((code - 0xD800) << 10) + (low - 0xDC00);
            }
        }
        char::from_u32(code).ok_or_else(|| self.expected("both halves of a surrogate pair"))
    }
}
