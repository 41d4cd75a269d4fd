//! What stands between a schema and a provider's strict mode, besides its keywords.

use serde_json::Value;
use skills_core::__private::keywords::{each_child, list, named, required};

use super::rules::Usage;
use super::walk::admits_null;

/// An enum with more values than this has a limit on their total length.
const LARGE_ENUM: usize = 250;

/// An optional key whose null is kept, and so differs from leaving it out.
pub(super) fn meaningful_null<'a>(schema: &'a Value, definitions: &Value) -> Option<&'a str> {
    let is_meaningful = |(name, property): &(&str, &Value)| {
        required(schema).all(|key| key != *name)
            && admits_null(property, definitions, 8)
            && !property.get("default").is_some_and(Value::is_null)
    };
    let mut found: Vec<_> =
        named(schema, "properties").into_iter().filter(is_meaningful).map(|(name, _)| name).collect();
    each_child(schema, |_, child| found.extend(meaningful_null(child, definitions)));
    found.into_iter().min()
}

impl Usage {
    pub(super) fn of(schema: &Value) -> Self {
        let mut usage = Self { tools: 1, ..Self::default() };
        usage.count(schema, 0);
        usage
    }

    fn count(&mut self, schema: &Value, depth: usize) {
        let chars = |text: &str| text.chars().count();
        let (properties, values) = (named(schema, "properties"), list(schema, "enum"));
        let value_chars: usize =
            values.iter().map(|value| value.as_str().map_or_else(|| value.to_string().len(), chars)).sum();
        let depth = depth + usize::from(schema["type"] == "object" || schema["type"] == "array");
        self.depth = self.depth.max(depth);
        self.properties += properties.len();
        self.optional_keys += properties.len().saturating_sub(required(schema).count());
        self.unions += usize::from(schema.get("anyOf").is_some());
        self.enum_values += values.len();
        self.name_chars += value_chars
            + properties.iter().chain(&named(schema, "$defs")).map(|(name, _)| chars(name)).sum::<usize>();
        if values.len() > LARGE_ENUM {
            self.large_enum_chars = self.large_enum_chars.max(value_chars);
        }
        each_child(schema, |_, child| self.count(child, depth));
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let (tools, optional_keys, unions) =
            (self.tools + other.tools, self.optional_keys + other.optional_keys, self.unions + other.unions);
        Self { tools, optional_keys, unions, ..Self::default() }
    }

    /// The first limit that is passed, such as `20 tools`.
    pub(super) fn excess(self, limits: Self) -> Option<String> {
        let measures = |usage: Self| {
            [
                (usage.tools, "tools"),
                (usage.optional_keys, "optional parameters"),
                (usage.unions, "unions"),
                (usage.properties, "properties"),
                (usage.depth, "levels"),
                (usage.enum_values, "enum values"),
                (usage.name_chars, "characters of names and values"),
                (usage.large_enum_chars, "characters in one large enum"),
            ]
        };
        let mut pairs = measures(self).into_iter().zip(measures(limits));
        pairs.find(|((used, _), (limit, _))| used > limit).map(|(_, (limit, what))| format!("{limit} {what}"))
    }
}
