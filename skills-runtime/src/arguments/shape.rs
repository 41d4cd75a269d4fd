//! A normal schema as a graph, for the code that walks a value beside it.
//!
//! Shapes only steer. Whether a value is valid is always the validator's verdict, on the whole
//! schema or on a part that is compiled when it is first needed.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::{Value, json};
use skills_core::__private::keywords::{self, allowed_values, escaped, list, named};
use skills_core::__private::tape::{Node, Token};
use skills_core::Schema;

use super::instance::{Local, Validator};
use crate::schema::{self, alternatives, is_assertion, referent};

pub(crate) type Id = usize;

/// Walked by shape, and so left out of a shape's own keywords.
const STRUCTURAL: [&str; 9] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "required",
    "items",
    "prefixItems",
    "unevaluatedItems",
    "$defs",
];

/// A set of JSON types.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Types(u8);

impl Types {
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    pub const FRACTION: Self = Self(8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ALL: Self = Self(127);

    fn named(name: &str) -> Self {
        match name {
            "null" => Self::NULL,
            "boolean" => Self::BOOLEAN,
            "integer" => Self::INTEGER,
            "number" => Self::INTEGER.or(Self::FRACTION),
            "string" => Self::STRING,
            "array" => Self::ARRAY,
            _ => Self::OBJECT,
        }
    }

    /// The one type of a value. Every number counts as an integer, since it may be one.
    pub fn of(node: Node<'_>) -> Self {
        match node.token() {
            Token::Null | Token::Absent | Token::Probe => Self::NULL,
            Token::Bool(_) => Self::BOOLEAN,
            Token::Number(_) => Self::INTEGER,
            Token::Text(_) | Token::OwnedText(_) => Self::STRING,
            Token::Array { .. } => Self::ARRAY,
            Token::Object { .. } => Self::OBJECT,
        }
    }

    fn allowed_by(schema: &Value) -> Self {
        let declared = keywords::types(schema).map(Self::named).reduce(Self::or).unwrap_or(Self::ALL);
        let of_value = |value: &Value| Self::named(&jsonschema::JsonType::from(value).to_string());
        let listed = allowed_values(schema)
            .map_or(Self::ALL, |values| values.iter().map(of_value).fold(Self(0), Self::or));
        if schema == false { Self(0) } else { Self(declared.0 & listed.0) }
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has any of them.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

pub(crate) struct Property {
    pub name: String,
    pub shape: Id,
    pub required: bool,
}

#[derive(Default)]
pub(crate) struct Shape {
    /// Where it is in the schema.
    pub pointer: String,
    /// The keywords that are not walked: constraints and annotations.
    pub own: Value,
    pub types: Types,
    /// The plain shapes that a value may take: a union's branches, or else this shape alone.
    pub forms: Vec<Id>,
    /// In the order in which they are shown.
    pub properties: Vec<Property>,
    by_name: foldhash::HashMap<String, usize>,
    patterns: Vec<(Option<Validator>, Id)>,
    /// For keys that nothing else covers. `None` where they are refused.
    extra: Option<Id>,
    pub prefix: Vec<Id>,
    pub items: Id,
    whole: OnceLock<Option<Validator>>,
    local: OnceLock<Option<Validator>>,
}

impl Shape {
    pub fn property(&self, key: &str) -> Option<&Property> {
        self.by_name.get(key).map(|index| &self.properties[*index])
    }

    /// The shape of the value under a key, or `None` if the key is unknown.
    pub fn member(&self, key: &str) -> Option<Id> {
        let matches = |pattern: &Validator| pattern.is_valid(Local(Node::new(&[Token::Text(key)])));
        (self.property(key).map(|property| property.shape))
            .or_else(|| {
                self.patterns
                    .iter()
                    .find(|(pattern, _)| pattern.as_ref().is_some_and(matches))
                    .map(|(_, id)| *id)
            })
            .or(self.extra)
    }

    pub fn item(&self, index: usize) -> Id {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }

    /// Where it is, for the author: `lines[].sku`.
    pub fn place(&self) -> String {
        let mut place = String::new();
        let mut steps = self.pointer.split('/').skip(1);
        while let Some(keyword) = steps.next() {
            match keyword {
                "properties" | "$defs" => {
                    place.extend([if place.is_empty() { "" } else { "." }, steps.next().unwrap_or_default()]);
                }
                "prefixItems" => place.extend(["[", steps.next().unwrap_or_default(), "]"]),
                "items" | "additionalProperties" => place.push_str("[]"),
                _ => drop(steps.next()),
            }
        }
        place
    }

    pub fn values(&self) -> Option<&[Value]> {
        allowed_values(&self.own)
    }

    /// The shape of a map's values, if it is a map.
    pub fn map_values(&self) -> Option<Id> {
        self.patterns.first().map(|(_, id)| *id).or(self.extra).filter(|_| self.properties.is_empty())
    }
}

pub(crate) struct Shapes {
    schema: Value,
    all: Vec<Shape>,
}

impl Shapes {
    /// The shape that takes any value.
    pub const ANY: Id = 0;
    pub const ROOT: Id = 1;

    pub fn new(normal: &Schema) -> Self {
        let schema = normal.as_value();
        let any =
            Shape { types: Types::ALL, forms: vec![Self::ANY], extra: Some(Self::ANY), ..Shape::default() };
        let mut builder = Builder { root: schema, all: vec![any], definitions: HashMap::new() };
        builder.add(schema, String::new(), normal.properties());
        let mut all = builder.all;
        let flat: Vec<_> = (0..all.len()).map(|id| plain_forms(&all, id)).collect();
        for (id, forms) in flat.into_iter().enumerate() {
            all[id].types = forms.iter().fold(Types::default(), |types, form| types.or(all[*form].types));
            all[id].forms = forms;
        }
        Self { schema: schema.clone(), all }
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        Self::ROOT..self.all.len()
    }

    pub fn fits(&self, id: Id, node: Node<'_>) -> bool {
        let shape = &self[id];
        let compile = || self.compile(self.schema.pointer(&shape.pointer)?.clone());
        id == Self::ANY
            || (shape.types.has(Types::of(node))
                && shape
                    .whole
                    .get_or_init(compile)
                    .as_ref()
                    .is_none_or(|validator| validator.is_valid(Local(node))))
    }

    /// The validator of a container's own constraints, such as its length, if it has any.
    pub fn own_rules(&self, id: Id) -> Option<&Validator> {
        let own = &self[id].own;
        let has_rules = || {
            own.as_object()
                .is_some_and(|own| own.keys().any(|keyword| keyword != "type" && is_assertion(keyword)))
        };
        self[id].local.get_or_init(|| has_rules().then(|| self.compile(own.clone()))?).as_ref()
    }

    fn compile(&self, part: Value) -> Option<Validator> {
        schema::compile_part(part, &self.schema["$defs"])
    }

    /// The one value that a property must have, if it is a union's tag.
    pub fn tag(&self, property: &Property) -> Option<&Value> {
        match self[property.shape].values()? {
            [only] if property.required => Some(only),
            _ => None,
        }
    }
}

impl std::ops::Index<Id> for Shapes {
    type Output = Shape;

    fn index(&self, id: Id) -> &Shape {
        &self.all[id]
    }
}

/// Follows references and nested unions, each shape once, since a union may hold itself.
fn plain_forms(all: &[Shape], id: Id) -> Vec<Id> {
    let (mut forms, mut seen, mut pending) = (Vec::new(), std::collections::HashSet::new(), vec![id]);
    while let Some(next) = pending.pop() {
        if !seen.insert(next) {
            continue;
        }
        match all[next].forms.as_slice() {
            [only] if *only == next => forms.push(next),
            branches => pending.extend(branches.iter().rev()),
        }
    }
    forms
}

struct Builder<'a> {
    root: &'a Value,
    all: Vec<Shape>,
    definitions: HashMap<&'a str, Id>,
}

impl<'a> Builder<'a> {
    fn child(&mut self, schema: &'a Value, pointer: String) -> Id {
        if schema == true { Shapes::ANY } else { self.add(schema, pointer, named(schema, "properties")) }
    }

    fn children(&mut self, schemas: &'a [Value], pointer: &str) -> Vec<Id> {
        schemas
            .iter()
            .enumerate()
            .map(|(index, schema)| self.child(schema, format!("{pointer}/{index}")))
            .collect()
    }

    fn definition(&mut self, name: &'a str) -> Id {
        if let Some(id) = self.definitions.get(name) {
            return *id;
        }
        self.definitions.insert(name, self.all.len());
        let schema = &self.root["$defs"][name];
        self.add(schema, format!("/$defs/{name}"), named(schema, "properties"))
    }

    fn add(&mut self, schema: &'a Value, pointer: String, properties: Vec<(&'a str, &'a Value)>) -> Id {
        let id = self.all.len();
        self.all.push(Shape::default());
        let union = alternatives(schema);
        let forms = match (referent(schema), union) {
            (Some(name), _) => vec![self.definition(name)],
            (None, Some((keyword, branches))) => self.children(branches, &format!("{pointer}/{keyword}")),
            (None, None) => vec![id],
        };
        let is_own = |keyword: &str| {
            !STRUCTURAL.contains(&keyword) && union.is_none_or(|(walked, _)| walked != keyword)
        };
        let own = schema.as_object().into_iter().flatten().filter(|(keyword, _)| is_own(keyword));
        let mut under = |keyword| {
            schema.get(keyword).map_or(Shapes::ANY, |child| self.child(child, format!("{pointer}/{keyword}")))
        };
        let (extra, items) = (under("additionalProperties"), under("items"));
        let extra = Some(extra).filter(|_| schema["additionalProperties"] != false);

        let required: Vec<_> = keywords::required(schema).collect();
        let mut properties: Vec<_> = (properties.into_iter())
            .map(|(name, child)| Property {
                name: name.into(),
                shape: self.child(child, format!("{pointer}/properties/{}", escaped(name))),
                required: required.contains(&name),
            })
            .collect();
        let undeclared = required.iter().filter(|name| schema["properties"].get(name).is_none());
        properties.extend(undeclared.map(|&name| Property {
            name: name.into(),
            shape: extra.unwrap_or(Shapes::ANY),
            required: true,
        }));
        let patterns = named(schema, "patternProperties").into_iter().map(|(pattern, child)| {
            let shape = self.child(child, format!("{pointer}/patternProperties/{}", escaped(pattern)));
            (schema::compile(&json!({ "pattern": pattern })).ok(), shape)
        });
        self.all[id] = Shape {
            patterns: patterns.collect(),
            prefix: self.children(list(schema, "prefixItems"), &format!("{pointer}/prefixItems")),
            own: own.map(|(keyword, value)| (keyword, value.clone())).collect(),
            types: Types::allowed_by(schema),
            by_name: properties
                .iter()
                .enumerate()
                .map(|(index, property)| (property.name.clone(), index))
                .collect(),
            forms,
            properties,
            extra,
            items,
            pointer,
            ..Shape::default()
        };
        id
    }
}
