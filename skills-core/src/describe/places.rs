//! Every place in a parameter's schema, with the way to it, so that the type can be tried there.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value;

use super::samples::sample;
use crate::keywords::{escaped, list, named, required};
use crate::tape::{self, Token};

/// It parses as a text key and as an integer one.
pub const MAP_KEY: &str = "1";

#[derive(Clone)]
enum Hop<'a> {
    /// A property, and the object that has it.
    Property(&'a str, &'a Value),
    MapValue,
    Item,
    /// A position in a tuple, and a sample for each.
    Element(usize, Rc<[Value]>),
}

pub struct Place<'a> {
    pub schema: &'a Value,
    /// A JSON pointer into the root schema.
    pub pointer: String,
    /// Set where the place is a property.
    pub property: Option<Property<'a>>,
    /// Keys that something on the way here requires, and which [`Place::document`] leaves out.
    pub omitted: Vec<&'a str>,
    pub is_in_untagged: bool,
    route: Vec<Hop<'a>>,
}

#[derive(Clone, Copy)]
pub struct Property<'a> {
    pub name: &'a str,
    pub required: bool,
}

impl<'a> Place<'a> {
    /// The smallest arguments that lead the decoder to `leaf` at this place.
    pub fn document<'s>(&'s self, leaf: &[Token<'s>]) -> Vec<Token<'s>> {
        let mut tape = Vec::new();
        push_route(&mut tape, &self.route, leaf);
        tape
    }

    /// Like [`Place::document`], with a sample of everything else that is required on the way.
    pub fn whole_document(&self, root: &Value, leaf: Value) -> Option<Value> {
        self.route.iter().rev().try_fold(leaf, |inner, hop| match *hop {
            Hop::Property(key, parent) => {
                let mut object = sample(root, parent, 8).filter(Value::is_object)?;
                object[key] = inner;
                Some(object)
            }
            Hop::MapValue => Some(Value::from_iter([(MAP_KEY, inner)])),
            Hop::Item => Some(vec![inner].into()),
            Hop::Element(index, ref samples) => {
                let mut elements = samples.to_vec();
                elements[index] = inner;
                Some(elements.into())
            }
        })
    }

    fn inner(&self, schema: &'a Value, pointer: String, hop: Option<Hop<'a>>) -> Self {
        let is_null = |branch: &&Value| branch["type"] == "null";
        let is_in_untagged = self.is_in_untagged
            || list(self.schema, "anyOf").iter().filter(|branch| !is_null(branch)).count() > 1;
        let route = self.route.iter().cloned().chain(hop).collect();
        Self { schema, pointer, property: None, omitted: self.omitted.clone(), is_in_untagged, route }
    }
}

fn push_route<'a>(tape: &mut Vec<Token<'a>>, route: &'a [Hop<'a>], leaf: &[Token<'a>]) {
    let Some((hop, rest)) = route.split_first() else { return tape.extend_from_slice(leaf) };
    let (key, parent) = match *hop {
        Hop::Property(key, parent) => (key, parent),
        Hop::MapValue => (MAP_KEY, &Value::Null),
        Hop::Item => {
            return tape::push_array(tape, |tape| {
                push_route(tape, rest, leaf);
                1
            });
        }
        Hop::Element(index, ref samples) => {
            return tape::push_array(tape, |tape| {
                for (at, sample) in samples.iter().enumerate() {
                    if at == index { push_route(tape, rest, leaf) } else { tape::push_value(tape, sample) }
                }
                samples.len()
            });
        }
    };
    tape::push_object(tape, |tape| {
        // With its tag in front, serde decodes an adjacently tagged variant without buffering it.
        let mut len = 1;
        for (name, schema) in named(parent, "properties") {
            if let Some(tag) = schema.get("const").filter(|_| name != key) {
                tape.push(Token::Text(name));
                tape::push_value(tape, tag);
                len += 1;
            }
        }
        tape.push(Token::Text(key));
        push_route(tape, rest, leaf);
        len
    });
}

/// The definition that a schema refers to, and its pointer.
pub fn target<'a>(root: &'a Value, schema: &Value) -> Option<(&'a Value, String)> {
    let pointer = percent_decoded(schema.get("$ref")?.as_str()?.strip_prefix('#')?)?;
    Some((root.pointer(&pointer)?, pointer))
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        bytes.push(u8::from_str_radix(piece.get(..2)?, 16).ok()?);
        bytes.extend(piece[2..].bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The places under `start`, itself included. A definition is entered once.
pub fn all<'a>(root: &'a Value, start: &'a Value, pointer: String) -> Vec<Place<'a>> {
    let mut places = vec![Place {
        schema: start,
        pointer,
        property: None,
        omitted: Vec::new(),
        is_in_untagged: false,
        route: Vec::new(),
    }];
    let mut entered = HashSet::new();
    let mut next = 0;
    while let Some(place) = places.get_mut(next) {
        next += 1;
        collect_required(root, place.schema, &mut place.omitted, 4);
        let (schema, at) = (place.schema, &place.pointer);
        let mut found = Vec::new();
        if let Some((definition, pointer)) = target(root, schema)
            && entered.insert(pointer.clone())
        {
            found.push(place.inner(definition, pointer, None));
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            for (index, branch) in list(schema, keyword).iter().enumerate() {
                found.push(place.inner(branch, format!("{at}/{keyword}/{index}"), None));
            }
        }
        for (name, child) in named(schema, "properties") {
            let property = Some(Property { name, required: required(schema).any(|key| key == name) });
            let inner = place.inner(
                child,
                format!("{at}/properties/{}", escaped(name)),
                Some(Hop::Property(name, schema)),
            );
            found.push(Place { property, ..inner });
        }
        for (pattern, child) in named(schema, "patternProperties") {
            found.push(place.inner(
                child,
                format!("{at}/patternProperties/{}", escaped(pattern)),
                Some(Hop::MapValue),
            ));
        }
        for (keyword, hop) in [("items", Hop::Item), ("additionalProperties", Hop::MapValue)] {
            if let Some(child) = schema.get(keyword).filter(|child| child.is_object()) {
                found.push(place.inner(child, format!("{at}/{keyword}"), Some(hop)));
            }
        }
        let elements = list(schema, "prefixItems");
        if let Some(samples) = elements.iter().map(|child| sample(root, child, 8)).collect::<Option<Rc<_>>>()
        {
            for (index, child) in elements.iter().enumerate() {
                let hop = Hop::Element(index, Rc::clone(&samples));
                found.push(place.inner(child, format!("{at}/prefixItems/{index}"), Some(hop)));
            }
        }
        places.append(&mut found);
    }
    places
}

/// The keys that the schema, or a branch or definition up to `depth` steps from it, requires.
fn collect_required<'a>(root: &'a Value, schema: &'a Value, keys: &mut Vec<&'a str>, depth: u8) {
    keys.extend(required(schema));
    let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|keyword| list(schema, keyword));
    for inner in branches.chain(target(root, schema).map(|(definition, _)| definition)).filter(|_| depth > 0)
    {
        collect_required(root, inner, keys, depth - 1);
    }
}
