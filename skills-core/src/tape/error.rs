use std::fmt;

use serde::de::{self, Expected, Unexpected};

use super::{Path, Step};

/// A value that its Rust type refused.
#[derive(Debug)]
pub struct DecodeError(Box<(Mismatch, Path<'static>)>);

#[derive(Debug)]
pub(crate) enum Mismatch {
    /// The type's own judgement of a value that has the right form.
    Value(String),
    /// The wrong form: a schema that let this through does not describe the type.
    Form(String),
    MissingField(&'static str),
    /// The name of the type that was to be read from a `Token::Probe`.
    Probed(&'static str),
}

impl DecodeError {
    #[cold]
    pub(super) fn new(mismatch: Mismatch) -> Self {
        Self(Box::new((mismatch, Path::default())))
    }

    pub(crate) fn mismatch(&self) -> &Mismatch {
        &self.0.0
    }

    pub fn path(&self) -> &Path<'static> {
        &self.0.1
    }

    #[cold]
    #[must_use]
    pub fn under_key(mut self, key: &str) -> Self {
        self.0.1.0.insert(0, Step::Key(key.to_owned().into()));
        self
    }

    #[cold]
    pub(super) fn under_index(mut self, index: usize) -> Self {
        self.0.1.0.insert(0, Step::Index(index));
        self
    }
}

impl de::Error for DecodeError {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        // serde's words for this name the Rust type, which means nothing to a model.
        let untagged = message.starts_with("data did not match any variant");
        Self::new(Mismatch::Value(if untagged {
            "it has none of the accepted shapes".into()
        } else {
            message
        }))
    }

    #[cold]
    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(Mismatch::Form(format!("expected {expected}, got {found}")))
    }

    #[cold]
    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(Mismatch::Form(format!("expected one of {expected:?}, got {variant:?}")))
    }

    #[cold]
    fn unknown_field(field: &str, _: &'static [&'static str]) -> Self {
        Self::new(Mismatch::Form(format!("the key {field:?} is unknown")))
    }

    #[cold]
    fn missing_field(field: &'static str) -> Self {
        Self::new(Mismatch::MissingField(field))
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.mismatch() {
            Mismatch::Value(message) | Mismatch::Form(message) => f.write_str(message),
            Mismatch::MissingField(field) => write!(f, "the key {field:?} is missing"),
            Mismatch::Probed(name) => write!(f, "the field is a {name}"),
        }
    }
}

impl std::error::Error for DecodeError {}
