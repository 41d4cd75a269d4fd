//! What was wrong with a call's arguments, and what was mended.

use std::fmt;

use serde::{Deserialize, Serialize};
use skills_core::__private::tape::{Path, Step};

/// One thing that is wrong with the arguments. Its `Display` is the line that the model reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// What sort of fault it is.
    pub kind: FaultKind,
    /// Such as `lines[2].sku`. Empty for the arguments as a whole.
    pub path: String,
    /// What belongs there, in words.
    pub expected: Option<String>,
    /// What came, clipped. Never set for a secret.
    pub received: Option<String>,
    /// The key or value that was probably meant.
    pub nearest: Option<String>,
    /// Anything more that helps to fix it.
    pub detail: Option<String>,
}

/// What sort of fault a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    /// The text is not JSON, or has more than one meaning.
    Unreadable,
    /// The text ends before its value does.
    CutOff,
    /// The arguments are past the limit on size or depth.
    TooLarge,
    /// A required key is absent.
    Missing,
    /// A key is not in the schema.
    Unknown,
    /// A value breaks its schema, or the skill refused it.
    Invalid,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, path: impl fmt::Display) -> Self {
        Self { kind, path: path.to_string(), expected: None, received: None, nearest: None, detail: None }
    }

    pub(crate) fn explained(kind: FaultKind, path: impl fmt::Display, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..Self::new(kind, path) }
    }

    /// Whether it is at the top-level key, or inside its value.
    pub(crate) fn is_under(&self, key: &str) -> bool {
        is_under(&self.path, key)
    }
}

pub(crate) fn is_under(path: &str, key: &str) -> bool {
    let top = Path(vec![Step::Key(key.into())]).to_string();
    path.strip_prefix(&top).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        let opening = match self.kind {
            FaultKind::Missing => Some("missing"),
            FaultKind::Unknown => Some("unknown key"),
            _ => None,
        };
        let clauses = [
            ("", opening, ""),
            ("expected ", self.expected.as_deref(), ""),
            ("got ", self.received.as_deref(), ""),
            ("", self.detail.as_deref(), ""),
            ("did you mean \"", self.nearest.as_deref(), "\"?"),
        ];
        let mut separator = "";
        for (before, text, after) in clauses {
            if let Some(text) = text {
                [separator, before, text, after].into_iter().try_for_each(|piece| f.write_str(piece))?;
                separator = "; ";
            }
        }
        Ok(())
    }
}

/// One change that was made to the arguments before the skill ran. It holds no values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// What was changed.
    pub kind: RepairKind,
    /// Where, as in [`Fault::path`].
    pub path: String,
}

/// What a [`Repair`] changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepairKind {
    /// Empty text or `null` stood for no arguments.
    NoArguments,
    /// The text was inside a Markdown code fence.
    CodeFence,
    /// Single quotes, a tuple, `True`, `False` or `None`.
    PythonLiteral,
    /// A comma before a closing bracket.
    TrailingComma,
    /// A comment between values.
    Comment,
    /// A key without quotes.
    BareKey,
    /// A line break or tab inside quotes.
    RawNewline,
    /// An array or object was encoded in a string.
    Decoded,
    /// A number came as text.
    TextToNumber,
    /// An integer came as a float, such as `20.0`.
    FloatToInteger,
    /// A boolean came as a word, `0` or `1`.
    ToBoolean,
    /// Text came as an integer.
    IntegerToText,
    /// One value came for an array of it.
    Wrapped,
    /// An array of one came for that value.
    Unwrapped,
    /// A key differed in case or separators.
    KeySpelling,
    /// An enum value differed in case or separators.
    ValueSpelling,
    /// `""` came for an optional value that cannot be blank.
    BlankDropped,
    /// A date came year first, but not as `YYYY-MM-DD`.
    Date,
}
