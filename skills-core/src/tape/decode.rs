//! A serde `Deserializer` over a tape.
//!
//! Each method visits only the form it was asked for. That is stricter than `serde_json` (no array
//! for a struct), and it leaves far less code to compile for each of the user's types.

use std::any::type_name;

use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Expected, Unexpected, Visitor};

use super::{DecodeError, Items, Members, Mismatch, Node, Number, Token};

type Result<T> = std::result::Result<T, DecodeError>;

/// The `T` in a type name of the form `Option<T>`.
fn strip_option(name: &str) -> Option<&str> {
    name.strip_prefix(type_name::<Option<()>>().trim_end_matches("()>"))
}

pub(crate) fn is_option(name: &str) -> bool {
    strip_option(name).is_some()
}

pub(crate) fn is_nested_option(name: &str) -> bool {
    strip_option(name).is_some_and(is_option)
}

impl Node<'_> {
    #[cold]
    fn mismatch(self, expected: &dyn Expected) -> DecodeError {
        let found = match self.token() {
            Token::Null | Token::Absent | Token::Probe => "null",
            Token::Bool(_) => "a boolean",
            Token::Number(_) => "a number",
            Token::Text(_) | Token::OwnedText(_) => "text",
            Token::Array { .. } => "an array",
            Token::Object { .. } => "an object",
        };
        DecodeError::invalid_type(Unexpected::Other(found), expected)
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

type Name = &'static str;

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Null | Token::Absent | Token::Probe => visitor.visit_unit(),
            Token::Bool(value) => visitor.visit_bool(*value),
            Token::Number(_) => self.deserialize_f64(visitor),
            Token::Text(_) | Token::OwnedText(_) => self.deserialize_str(visitor),
            Token::Array { .. } => self.deserialize_seq(visitor),
            Token::Object { .. } => self.deserialize_map(visitor),
        }
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match *self.token() {
            Token::Number(Number::Unsigned(value)) => visitor.visit_u64(value),
            Token::Number(Number::Negative(value)) => visitor.visit_i64(value),
            Token::Number(Number::Whole(value) | Number::Float(value)) => visitor.visit_f64(value),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.as_str() {
            Some(text) => visitor.visit_borrowed_str(text),
            None => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Some(items) = self.as_array() else { return Err(self.mismatch(&visitor)) };
        let mut sequence = Sequence { total: items.len(), items };
        let value = visitor.visit_seq(&mut sequence)?;
        match sequence.items.len() {
            0 => Ok(value),
            _ => Err(DecodeError::custom("it has too many items")),
        }
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.as_object() {
            Some(members) => visitor.visit_map(Mapping { members, current: ("", self) }),
            None => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Absent => visitor.visit_none(),
            // For `Option<Option<T>>`, null is `Some(None)`: that is what the type is for.
            Token::Null if !is_nested_option(type_name::<V::Value>()) => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, _: &[Name], visitor: V) -> Result<V::Value> {
        match Variant::of(self) {
            Some(variant) => visitor.visit_enum(variant),
            None => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    forward!(deserialize_f64: deserialize_f32()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128());
    forward!(deserialize_str: deserialize_string() deserialize_char() deserialize_identifier());
    forward!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(Name, usize));
    forward!(deserialize_map: deserialize_struct(Name, &[Name]));
    forward!(deserialize_any: deserialize_bool() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(Name));
}

struct Sequence<'de> {
    items: Items<'de>,
    total: usize,
}

impl<'de> de::SeqAccess<'de> for Sequence<'de> {
    type Error = DecodeError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(item) = self.items.next() else { return Ok(None) };
        match seed.deserialize(item) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(error.under_index(self.total - self.items.len() - 1)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

struct Mapping<'de> {
    members: Members<'de>,
    current: (&'de str, Node<'de>),
}

impl<'de> de::MapAccess<'de> for Mapping<'de> {
    type Error = DecodeError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(member) = self.members.next() else { return Ok(None) };
        self.current = member;
        match seed.deserialize(Key(member.0)) {
            Ok(key) => Ok(Some(key)),
            Err(error) => Err(error.under_key(member.0)),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = self.current;
        if let Token::Probe = value.token() {
            return Err(DecodeError::new(Mismatch::Probed(type_name::<S::Value>())));
        }
        match seed.deserialize(value) {
            Ok(value) => Ok(value),
            Err(error) => Err(error.under_key(key)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.members.len())
    }
}

/// An externally tagged variant: `"name"` or `{"name": content}`.
struct Variant<'de> {
    name: &'de str,
    content: Node<'de>,
}

impl<'de> Variant<'de> {
    fn of(node: Node<'de>) -> Option<Self> {
        let (name, content) = match node.as_str() {
            Some(name) => (name, Node::new(&[Token::Null])),
            None => node.as_object().filter(|members| members.len() == 1)?.next()?,
        };
        Some(Self { name, content })
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'de> {
    type Error = DecodeError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(Key(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'de> {
    type Error = DecodeError;

    fn unit_variant(self) -> Result<()> {
        if self.content.is_null() { Ok(()) } else { Err(self.content.mismatch(&"null").under_key(self.name)) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.content).map_err(|error| error.under_key(self.name))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.content.deserialize_seq(visitor).map_err(|error| error.under_key(self.name))
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[Name], visitor: V) -> Result<V::Value> {
        self.content.deserialize_map(visitor).map_err(|error| error.under_key(self.name))
    }
}

/// An object's key, which also stands for a map's integer, boolean or enum key.
struct Key<'de>(&'de str);

impl Key<'_> {
    /// Only the plain spelling is taken: with `"01"` and `"1"`, one entry would replace the other.
    fn parse<T: std::str::FromStr + ToString>(&self, expected: &dyn Expected) -> Result<T> {
        (self.0.parse().ok().filter(|value: &T| value.to_string() == self.0))
            .ok_or_else(|| DecodeError::invalid_value(Unexpected::Str(self.0), expected))
    }
}

macro_rules! parse_key {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let key = self.parse(&visitor)?;
            visitor.$visit(key)
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'de> {
    type Error = DecodeError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, _: &[Name], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(Variant { name: self.0, content: Node::new(&[Token::Null]) })
    }

    parse_key!(deserialize_bool visit_bool deserialize_i64 visit_i64 deserialize_u64 visit_u64
        deserialize_i128 visit_i128 deserialize_u128 visit_u128);
    forward!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32());
    forward!(deserialize_u64: deserialize_u8() deserialize_u16() deserialize_u32());

    serde::forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
