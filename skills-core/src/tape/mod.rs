//! Arguments as a flat list of tokens, which is validated and decoded in place.
//!
//! Building a `serde_json::Value` costs more than the rest of a typical call. A tape is one
//! allocation, and its strings borrow from the input.

mod decode;
mod error;
mod path;

use serde_json::{Map, Value};

pub(crate) use decode::{is_nested_option, is_option};
pub use error::DecodeError;
pub(crate) use error::Mismatch;
pub use path::{Path, Step};

/// From here on, one float stands for several integers.
pub const MAX_EXACT_FLOAT: f64 = 9_007_199_254_740_992.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Unsigned(u64),
    Negative(i64),
    /// Written with a fraction or an exponent, yet exactly an integer below 2^53, such as `20.0`.
    Whole(f64),
    Float(f64),
}

impl Number {
    pub fn integer(value: i64) -> Self {
        u64::try_from(value).map_or(Self::Negative(value), Self::Unsigned)
    }

    pub fn float(value: f64) -> Self {
        if value.fract() == 0.0 && value.abs() < MAX_EXACT_FLOAT {
            Self::Whole(value)
        } else {
            Self::Float(value)
        }
    }

    /// A whole float as its integer.
    #[must_use]
    #[allow(clippy::cast_possible_truncation, reason = "it is an integer below 2^53")]
    pub fn settled(self) -> Self {
        if let Self::Whole(whole) = self { Self::integer(whole as i64) } else { self }
    }

    /// `None` for a float that is not finite.
    pub fn to_json(self) -> Option<serde_json::Number> {
        match self {
            Self::Unsigned(value) => Some(value.into()),
            Self::Negative(value) => Some(value.into()),
            Self::Whole(value) | Self::Float(value) => serde_json::Number::from_f64(value),
        }
    }
}

impl From<&serde_json::Number> for Number {
    fn from(number: &serde_json::Number) -> Self {
        (number.as_u64().map(Self::Unsigned))
            .or_else(|| number.as_i64().map(Self::integer))
            .unwrap_or_else(|| Self::float(number.as_f64().unwrap_or(f64::INFINITY)))
    }
}

/// A container is followed by its items, or by its keys and values in turn. Its `span` counts all
/// of their tokens and its own.
// With a one-byte tag, the padding is copied piecemeal, which stalls the processor.
#[derive(Clone, Debug)]
#[repr(u64)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(&'a str),
    /// Text that is not in the input as it stands, because it had escapes.
    OwnedText(Box<str>),
    Array {
        len: usize,
        span: usize,
    },
    Object {
        len: usize,
        span: usize,
    },
    /// A parameter that was left out.
    Absent,
    /// Makes the decoder stop and name the Rust type of the field that holds it.
    Probe,
}

/// Text is equal whether it is borrowed or not, and `20.0` is equal to `20`.
impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a.settled() == b.settled(),
            (Self::Array { len: a, .. }, Self::Array { len: b, .. })
            | (Self::Object { len: a, .. }, Self::Object { len: b, .. }) => a == b,
            _ => self.as_str().is_some() && self.as_str() == other.as_str(),
        }
    }
}

/// One value: its token and those of everything inside it.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a>(&'a [Token<'a>]);

impl<'a> Node<'a> {
    /// `tokens` must hold exactly one value.
    #[inline]
    pub fn new(tokens: &'a [Token<'a>]) -> Self {
        Self(tokens)
    }

    #[inline]
    pub fn token(self) -> &'a Token<'a> {
        &self.0[0]
    }

    #[inline]
    pub fn tokens(self) -> &'a [Token<'a>] {
        self.0
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        self.token().as_str()
    }

    #[inline]
    pub fn is_null(self) -> bool {
        matches!(self.token(), Token::Null)
    }

    #[inline]
    pub fn as_array(self) -> Option<Items<'a>> {
        match *self.token() {
            Token::Array { len, .. } => Some(Items { rest: &self.0[1..], len }),
            _ => None,
        }
    }

    #[inline]
    pub fn as_object(self) -> Option<Members<'a>> {
        match *self.token() {
            Token::Object { len, .. } => Some(Members { rest: &self.0[1..], len }),
            _ => None,
        }
    }

    #[inline]
    pub fn get(self, key: &str) -> Option<Self> {
        self.as_object()?.find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn to_value(self) -> Value {
        match self.token() {
            Token::Null | Token::Absent | Token::Probe => Value::Null,
            Token::Bool(value) => Value::Bool(*value),
            Token::Number(number) => number.to_json().map_or(Value::Null, Value::Number),
            Token::Text(_) | Token::OwnedText(_) => self.as_str().into(),
            Token::Array { .. } => self.as_array().into_iter().flatten().map(Self::to_value).collect(),
            Token::Object { .. } => {
                self.as_object().into_iter().flatten().map(|(key, value)| (key, value.to_value())).collect()
            }
        }
    }

    /// Appends the value to another tape, which borrows its text from this one.
    pub fn copy_to(self, tape: &mut Vec<Token<'a>>) {
        tape.extend(self.0.iter().map(|token| token.as_str().map_or_else(|| token.clone(), Token::Text)));
    }
}

impl Token<'_> {
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::OwnedText(text) => Some(text),
            _ => None,
        }
    }

    /// A copy that borrows nothing.
    pub fn to_owned_token<'any>(&self) -> Token<'any> {
        match *self {
            Self::Null | Self::Absent | Self::Probe => Token::Null,
            Self::Bool(value) => Token::Bool(value),
            Self::Number(number) => Token::Number(number),
            Self::Text(text) => Token::OwnedText(text.into()),
            Self::OwnedText(ref text) => Token::OwnedText(text.clone()),
            Self::Array { len, span } => Token::Array { len, span },
            Self::Object { len, span } => Token::Object { len, span },
        }
    }
}

/// Takes the first value off `rest`.
#[inline]
fn split_value<'a>(rest: &mut &'a [Token<'a>]) -> Option<Node<'a>> {
    let span = match *rest.first()? {
        Token::Array { span, .. } | Token::Object { span, .. } => span,
        _ => 1,
    };
    let (value, after) = rest.split_at_checked(span)?;
    *rest = after;
    Some(Node(value))
}

#[derive(Clone)]
pub struct Items<'a> {
    rest: &'a [Token<'a>],
    len: usize,
}

impl<'a> Iterator for Items<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let item = split_value(&mut self.rest)?;
        self.len -= 1;
        Some(item)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Items<'_> {}

#[derive(Clone)]
pub struct Members<'a> {
    rest: &'a [Token<'a>],
    len: usize,
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (key, rest) = self.rest.split_first()?;
        self.rest = rest;
        self.len -= 1;
        Some((key.as_str()?, split_value(&mut self.rest)?))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Members<'_> {}

/// Holds a place for a container's token, which can be written only once its content is.
#[inline]
pub fn open(tape: &mut Vec<Token<'_>>) -> usize {
    tape.push(Token::Null);
    tape.len() - 1
}

/// Appends an array. `fill` appends the items and returns their number.
pub fn push_array<'a>(tape: &mut Vec<Token<'a>>, fill: impl FnOnce(&mut Vec<Token<'a>>) -> usize) {
    let start = open(tape);
    let len = fill(tape);
    tape[start] = Token::Array { len, span: tape.len() - start };
}

/// Appends an object. `fill` appends keys and values in turn and returns the number of pairs.
pub fn push_object<'a>(tape: &mut Vec<Token<'a>>, fill: impl FnOnce(&mut Vec<Token<'a>>) -> usize) {
    let start = open(tape);
    let len = fill(tape);
    tape[start] = Token::Object { len, span: tape.len() - start };
}

pub fn push_value<'a>(tape: &mut Vec<Token<'a>>, value: &'a Value) {
    match value {
        Value::Null => tape.push(Token::Null),
        Value::Bool(value) => tape.push(Token::Bool(*value)),
        Value::Number(number) => tape.push(Token::Number(number.into())),
        Value::String(text) => tape.push(Token::Text(text)),
        Value::Array(items) => push_array(tape, |tape| {
            for item in items {
                push_value(tape, item);
            }
            items.len()
        }),
        Value::Object(members) => push_map(tape, members),
    }
}

pub fn push_map<'a>(tape: &mut Vec<Token<'a>>, members: &'a Map<String, Value>) {
    push_object(tape, |tape| {
        for (key, value) in members {
            tape.push(Token::Text(key));
            push_value(tape, value);
        }
        members.len()
    });
}

pub fn from_value(value: &Value) -> Vec<Token<'_>> {
    let mut tape = Vec::new();
    push_value(&mut tape, value);
    tape
}
