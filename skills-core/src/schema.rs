//! A JSON Schema that always serialises to the same bytes.

use std::fmt;
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::keywords::{self, Holds, Object};
use crate::tape::Number;

/// A JSON Schema that remembers the order of its top-level properties.
///
/// It is written the same way whatever features `serde_json` has: top-level properties as declared,
/// nested ones by name. One that is made from a [`Value`] has no declared order; one that is
/// deserialised from text has.
///
/// ```
/// use skills_core::{Schema, serde_json};
///
/// let schema: Schema = serde_json::from_str(r#"{"properties":{"to":{},"body":{}},"type":"object"}"#)?;
/// assert_eq!(serde_json::to_string(&schema)?, r#"{"type":"object","properties":{"to":{},"body":{}}}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schema {
    /// Shared, since a spec is copied for each list that it is in.
    value: Arc<Value>,
    order: Vec<String>,
}

impl Schema {
    pub(crate) fn ordered(value: Value, order: Vec<String>) -> Self {
        Self { value: value.into(), order }
    }

    /// The schema as JSON.
    pub fn as_value(&self) -> &Value {
        &self.value
    }

    /// The top-level properties, as declared.
    pub fn properties(&self) -> Vec<(&str, &Value)> {
        in_order(keywords::named(&self.value, "properties"), &self.order)
    }

    /// Another schema for the same properties, in the same order.
    #[must_use]
    pub fn with_value(&self, value: Value) -> Self {
        Self { value: value.into(), order: self.order.clone() }
    }
}

impl From<Value> for Schema {
    fn from(value: Value) -> Self {
        Self { value: value.into(), order: Vec::new() }
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.properties() == other.properties()
    }
}

/// `entries` is sorted by name, and stays so for the names that `order` lacks.
fn in_order<'a>(entries: Vec<(&'a str, &'a Value)>, order: &[impl AsRef<str>]) -> Vec<(&'a str, &'a Value)> {
    let mut ranks = vec![usize::MAX; entries.len()];
    for (rank, name) in order.iter().enumerate() {
        if let Ok(index) = entries.binary_search_by_key(&name.as_ref(), |(name, _)| name) {
            ranks[index] = rank;
        }
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(entries).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, entry)| entry).collect()
}

/// The keywords that a reader wants first. The rest follow by name.
const LEADING: [&str; 15] = [
    "$schema",
    "type",
    "title",
    "description",
    "enum",
    "format",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "items",
    "minItems",
    "maxItems",
    "properties",
    "required",
];

struct Canonical<'a> {
    value: &'a Value,
    holds: Holds,
    order: &'a [String],
}

impl Serialize for Canonical<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value, holds| Canonical { value, holds, order: &[] };
        match (self.value, self.holds) {
            (Value::Object(object), Holds::Schemas) => {
                let entries = in_order(keywords::sorted(object), &LEADING);
                serializer.collect_map(entries.into_iter().map(|(keyword, value)| {
                    let order = if keyword == "properties" { self.order } else { &[] };
                    (keyword, Canonical { value, holds: keywords::holds(keyword), order })
                }))
            }
            (Value::Object(object), holds) => {
                let holds = if holds == Holds::NamedSchemas { Holds::Schemas } else { Holds::Data };
                let entries = in_order(keywords::sorted(object), self.order);
                serializer.collect_map(entries.into_iter().map(|(name, value)| (name, inner(value, holds))))
            }
            (Value::Array(items), holds) => {
                serializer.collect_seq(items.iter().map(|item| inner(item, holds)))
            }
            // With `arbitrary_precision`, a number would otherwise keep the spelling it came in.
            (Value::Number(number), _) => Number::from(number).to_json().serialize(serializer),
            (scalar, _) => scalar.serialize(serializer),
        }
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Canonical { value: &self.value, holds: Holds::Schemas, order: &self.order }.serialize(serializer)
    }
}

/// Data with the keys of each object sorted.
pub fn sorted(value: &Value) -> impl Serialize {
    Canonical { value, holds: Holds::Data, order: &[] }
}

/// For `serde(serialize_with)`.
pub fn serialize_sorted<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    sorted(value).serialize(serializer)
}

/// The same text for equal values.
pub fn sorted_text(value: &Value) -> String {
    serde_json::to_string(&sorted(value)).unwrap_or_default()
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Reading::Schema)
    }
}

/// Reads a root schema, or its `properties`, and notes the order of the property names.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Schema,
    Properties,
}

impl<'de> serde::de::DeserializeSeed<'de> for Reading {
    type Value = Schema;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Schema, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Reading {
    type Value = Schema;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Schema { "a JSON Schema object" } else { "an object of properties" })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Schema, A::Error> {
        let (mut object, mut order) = (Object::new(), Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            let value = if self == Self::Schema && key == "properties" {
                let properties = map.next_value_seed(Self::Properties)?;
                order = properties.order;
                Arc::unwrap_or_clone(properties.value)
            } else {
                map.next_value()?
            };
            if self == Self::Properties {
                order.push(key.clone());
            }
            object.insert(key, value);
        }
        Ok(Schema { value: Value::Object(object).into(), order })
    }
}
