//! Replaces references by their targets, and brings older drafts up to 2020-12.

use std::collections::HashMap;

use jsonschema::{Draft, Registry, uri};
use referencing::Resolver;
use serde_json::{Value, json};
use skills_core::__private::keywords::{self, Holds, Object, holds, mentions};

use super::{DEFINITIONS, draft_of, is_assertion, size};

/// A larger target stays a definition, or a few nested references could grow without bound.
const MAX_INLINED_SIZE: usize = 256;
/// Of schemas in schemas, through references. It keeps every later walk off the end of the stack.
const MAX_NESTING: usize = 256;
const BASE_URI: &str = "json-schema:///";

/// These only serve to find schemas. A dynamic reference is left to the declared schema to enforce.
const ADDRESSING: [&str; 12] = [
    "$schema",
    "$id",
    "id",
    "$anchor",
    "$defs",
    "definitions",
    "$comment",
    "$vocabulary",
    "$dynamicAnchor",
    "$dynamicRef",
    "$recursiveAnchor",
    "$recursiveRef",
];

pub(super) fn inline(root: &Value) -> Result<Value, String> {
    let draft = draft_of(root);
    let mut inliner =
        Inliner { is_dynamic: mentions(root, &["$dynamicRef", "$recursiveRef"]), ..Inliner::default() };
    if !mentions(root, &["$ref"]) {
        return inliner.schema(root, None, draft);
    }
    let base = uri::from_str(BASE_URI).map_err(|error| error.to_string())?;
    let registry = (Registry::new().draft(draft).add(BASE_URI, draft.create_resource_ref(root)))
        .and_then(jsonschema::RegistryBuilder::prepare)
        .map_err(|error| error.to_string())?;
    let resolver = registry.resolver(base).in_subresource(draft.create_resource_ref(root));
    let mut schema = inliner.target(root, "Root", &resolver.map_err(|error| error.to_string())?, draft)?;
    if let Some(name) = super::referent(&schema) {
        schema = inliner.definitions[name].clone();
    }
    if !inliner.definitions.is_empty() && schema.is_object() {
        schema["$defs"] = inliner.definitions.into();
    }
    Ok(schema)
}

#[derive(Default)]
struct Inliner {
    definitions: Object,
    /// The targets being read, outermost first.
    open: Vec<Open>,
    /// What each finished target is replaced by. Most are used once, so a copy is kept only from the second use.
    finished: HashMap<*const Value, Option<Value>>,
    nesting: usize,
    is_dynamic: bool,
}

struct Open {
    address: *const Value,
    hint: String,
    /// Set once it is known to recur.
    name: Option<String>,
}

impl Inliner {
    fn schema(
        &mut self,
        schema: &Value,
        resolver: Option<&Resolver<'_>>,
        draft: Draft,
    ) -> Result<Value, String> {
        let Some(object) = schema.as_object() else { return Ok(schema.clone()) };
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} schemas deep"));
        }
        let reference = object.get("$ref").and_then(Value::as_str);
        let siblings_count =
            reference.is_none() || !matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7);
        let mut out = Object::new();
        // By name, so that definitions are named alike whatever order `serde_json` keeps.
        for (keyword, value) in keywords::sorted(object) {
            let is_inert = is_assertion(keyword) && !(siblings_count && draft.is_known_keyword(keyword));
            if keyword == "$ref" || is_inert || ADDRESSING.contains(&keyword) {
                continue;
            }
            let is_dynamic = self.is_dynamic;
            let mut child = |child: &Value| {
                let inner =
                    resolver.map(|resolver| resolver.in_subresource(draft.create_resource_ref(child)));
                self.schema(child, inner.transpose().map_err(|error| error.to_string())?.as_ref(), draft)
            };
            let value = match (holds(keyword), value) {
                // What a dynamic reference evaluates is unknown here.
                _ if is_dynamic && keyword.starts_with("unevaluated") => true.into(),
                (Holds::Schemas, Value::Array(list)) => list.iter().map(child).collect::<Result<_, _>>()?,
                (Holds::Schemas, single) => child(single)?,
                (Holds::NamedSchemas, Value::Object(named)) => (keywords::sorted(named).into_iter())
                    .map(|(name, schema)| Ok((name, child(schema)?)))
                    .collect::<Result<_, String>>()?,
                _ => value.clone(),
            };
            out.insert(keyword.into(), value);
        }
        upgrade(&mut out);
        if let Some((reference, resolver)) = reference.zip(resolver) {
            let (target, resolver, draft) =
                resolver.lookup(reference).map_err(|error| error.to_string())?.into_inner();
            let hint = reference.rsplit(['/', '#']).next().unwrap_or_default();
            let target = self.target(target, hint, &resolver, draft)?;
            if let Value::Array(parts) = out.entry("allOf").or_insert_with(|| json!([])) {
                parts.push(target);
            }
        }
        self.nesting -= 1;
        Ok(out.into())
    }

    fn target(
        &mut self,
        target: &Value,
        hint: &str,
        resolver: &Resolver<'_>,
        draft: Draft,
    ) -> Result<Value, String> {
        let address = std::ptr::from_ref(target);
        if let Some(Some(replacement)) = self.finished.get(&address) {
            return Ok(replacement.clone());
        }
        if let Some(start) = self.open.iter().position(|open| open.address == address) {
            // All of the cycle is kept, so that any one member can later be expanded once.
            for index in start..self.open.len() {
                if self.open[index].name.is_none() {
                    self.open[index].name = Some(self.reserve(&self.open[index].hint.clone()));
                }
            }
            return Ok(reference_to(self.open[start].name.as_deref().unwrap_or_default()));
        }
        self.open.push(Open { address, hint: hint.into(), name: None });
        let mut schema = self.schema(target, Some(resolver), draft)?;
        let name = self.open.pop().and_then(|open| open.name);
        let name = name.or_else(|| (size(&schema) > MAX_INLINED_SIZE).then(|| self.reserve(hint)));
        let is_kept = name.is_some() || self.finished.contains_key(&address);
        if let Some(name) = name {
            let reference = reference_to(&name);
            self.definitions.insert(name, std::mem::replace(&mut schema, reference));
        }
        self.finished.insert(address, is_kept.then(|| schema.clone()));
        Ok(schema)
    }

    /// An unused name that needs no escaping.
    fn reserve(&mut self, hint: &str) -> String {
        let stem: String = hint.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        let stem = if stem.is_empty() { "Type".into() } else { stem };
        let mut name = stem.clone();
        for number in 2.. {
            if !self.definitions.contains_key(&name) {
                break;
            }
            name = format!("{stem}{number}");
        }
        self.definitions.insert(name.clone(), true.into());
        name
    }
}

fn reference_to(name: &str) -> Value {
    json!({ "$ref": format!("{DEFINITIONS}{name}") })
}

fn upgrade(schema: &mut Object) {
    let rest = schema.remove("additionalItems");
    if schema.get("items").is_some_and(Value::is_array) {
        let tuple =
            schema.remove("items").filter(|tuple| tuple.as_array().is_some_and(|items| !items.is_empty()));
        schema.extend(tuple.map(|tuple| ("prefixItems".into(), tuple)));
        schema.extend(rest.map(|rest| ("items".into(), rest)));
    }
    if let Some(Value::Object(dependencies)) = schema.remove("dependencies") {
        for (name, dependency) in dependencies {
            let keyword = if dependency.is_array() { "dependentRequired" } else { "dependentSchemas" };
            schema.entry(keyword).or_insert_with(|| json!({}))[name] = dependency;
        }
    }
    for (exclusive, inclusive) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(&Value::Bool(is_exclusive)) = schema.get(exclusive) {
            schema.remove(exclusive);
            if is_exclusive && let Some(bound) = schema.remove(inclusive) {
                schema.insert(exclusive.into(), bound);
            }
        }
    }
}
