//! Lets the validator read a tape in place.

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{self, Json, JsonNumber, NodeIdentity};
use serde_json::Value;
use skills_core::__private::tape::{Items, Members, Node, Number, Token};

pub(crate) type Validator = jsonschema::Validator<Tape>;

pub(crate) struct Tape;

/// The validator's traits and the tape's types are both foreign here.
#[derive(Clone)]
pub(crate) struct Local<T>(pub T);

impl Json for Tape {
    type Node<'a> = Local<Node<'a>>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    // A lookup scans the object, so one pass over its members always beats several.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), text: &str, visit: impl FnOnce(Self::Node<'_>) -> T) -> T {
        visit(Local(Node::new(&[Token::Text(text)])))
    }
}

impl<'a> json::Node<'a, Tape> for Local<Node<'a>> {
    type Object = Local<Members<'a>>;
    type Array = Local<Items<'a>>;
    type Number = Local<Number>;

    fn as_object(&self) -> Option<Self::Object> {
        self.0.as_object().map(Local)
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.0.as_array().map(Local)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.0.as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Self::Number> {
        if let Token::Number(number) = self.0.token() { Some(Local(*number)) } else { None }
    }

    fn as_boolean(&self) -> Option<bool> {
        if let Token::Bool(value) = self.0.token() { Some(*value) } else { None }
    }

    fn is_null(&self) -> bool {
        self.0.is_null()
    }

    fn json_type(&self) -> JsonType {
        match self.0.token() {
            Token::Null | Token::Absent | Token::Probe => JsonType::Null,
            Token::Bool(_) => JsonType::Boolean,
            Token::Number(_) => JsonType::Number,
            Token::Text(_) | Token::OwnedText(_) => JsonType::String,
            Token::Array { .. } => JsonType::Array,
            Token::Object { .. } => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        match expected {
            Value::String(expected) => self.0.as_str() == Some(expected),
            _ => {
                self.json_type() == JsonType::from(expected) && json::cmp::equal(&self.0.to_value(), expected)
            }
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(self.0.to_value())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(self.0.tokens().as_ptr().addr()))
    }
}

impl<'a> json::Object<'a, Tape> for Local<Members<'a>> {
    type Node = Local<Node<'a>>;
    type MemberName = &'a str;
    type MembersIter = Self;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &Box<str>) -> Option<Self::Node> {
        self.clone().find(|(name, _)| *name == &**key).map(|(_, value)| value)
    }

    fn members(&self) -> Self {
        self.clone()
    }
}

impl<'a> Iterator for Local<Members<'a>> {
    type Item = (&'a str, Local<Node<'a>>);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, Local(value)))
    }
}

impl<'a> json::Array<'a, Tape> for Local<Items<'a>> {
    type Node = Local<Node<'a>>;
    type ElementsIter = Self;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self {
        self.clone()
    }
}

impl<'a> Iterator for Local<Items<'a>> {
    type Item = Local<Node<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Local)
    }
}

impl JsonNumber for Local<Number> {
    fn as_u64(&self) -> Option<u64> {
        if let Number::Unsigned(value) = self.0 { Some(value) } else { None }
    }

    fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Number::Unsigned(value) => value.try_into().ok(),
            Number::Negative(value) => Some(value),
            Number::Whole(_) | Number::Float(_) => None,
        }
    }

    #[allow(clippy::cast_precision_loss, reason = "the validator asks for the exact forms first")]
    fn as_f64(&self) -> Option<f64> {
        Some(match self.0 {
            Number::Unsigned(value) => value as f64,
            Number::Negative(value) => value as f64,
            Number::Whole(value) | Number::Float(value) => value,
        })
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.to_number().to_string().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        // A tape holds only finite numbers.
        Cow::Owned(self.0.to_json().unwrap_or_else(|| 0.into()))
    }

    /// JSON Schema counts `20.0` as an integer, but a skill could not read it as one. Failing here
    /// sends it the slow way, where it becomes `20`.
    fn is_integer(&self) -> bool {
        matches!(self.0, Number::Unsigned(_) | Number::Negative(_))
    }
}
