//! Reading a native manifest or a foreign list of tools, with a line for each tool and each fault.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use skills_core::__private::Lines;
use skills_core::__private::keywords::each_child_mut;
use skills_core::Schema;
use skills_core::spec::{Effects, Location, SkillSpec};

use super::Manifest;
use crate::{Finding, Report};

/// What a list, or one tool, may be wrapped in. Like all keys here, in lower case without `_`.
const WRAPPERS: [&str; 7] =
    ["tools", "functions", "functiondeclarations", "toolconfig", "result", "function", "toolspec"];
const SCHEMA_KEYS: [&str; 3] = ["parameters", "inputschema", "parametersjsonschema"];
const MAX_WRAPPING: u8 = 8;

type Result<T> = std::result::Result<T, Box<Finding>>;

pub(super) fn parse(text: &str, file: &str) -> std::result::Result<Manifest, Report> {
    let text = text.trim_start_matches('\u{FEFF}');
    let lines = Lines::new(text);
    let mut source = Source { text, file, lines, specs: Vec::new(), is_foreign: false, findings: Vec::new() };
    if text.trim().is_empty() {
        source.findings.push(*source.fault(1, "the file is empty".into()));
    }
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        match value {
            Ok(value) => source.take(value, MAX_WRAPPING),
            Err(error) => source.findings.push(*source.invalid(1, &error)),
        }
    }
    Report::new(source.findings).or(Manifest::new(source.specs).built_ins(!source.is_foreign))
}

struct Source<'a> {
    text: &'a str,
    file: &'a str,
    lines: Lines,
    specs: Vec<SkillSpec>,
    is_foreign: bool,
    findings: Vec<Finding>,
}

/// An object's members, by a key in which case and `_` do not count.
struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied().filter(|value| value.get() != "null")
    }
}

impl<'a> Source<'a> {
    fn line(&self, value: &RawValue) -> usize {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        self.lines.of(offset)
    }

    fn location(&self, line: usize) -> Location {
        Location::new(self.file.to_owned(), line.try_into().unwrap_or(u32::MAX))
    }

    fn fault(&self, line: usize, message: String) -> Box<Finding> {
        let mut finding = Finding::error("file", message);
        finding.location = Some(self.location(line));
        finding.into()
    }

    /// For an error in JSON that starts on `first_line`.
    fn invalid(&self, first_line: usize, error: &serde_json::Error) -> Box<Finding> {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let message = if error.is_data() { cause.into() } else { format!("this is not valid JSON: {cause}") };
        let line = first_line + error.line().saturating_sub(1);
        let start = self.text[self.lines.start(line)..].trim_start();
        let is_not_data = !error.is_data() && start.starts_with(['`', '/', '#']);
        self.fault(
            line,
            if is_not_data {
                "JSON has no comments or code fences; remove this line".into()
            } else {
                message
            },
        )
    }

    fn read<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T> {
        serde_json::from_str(value.get()).map_err(|error| self.invalid(self.line(value), &error))
    }

    fn optional<T: Deserialize<'a>>(&self, fields: &Fields<'a>, key: &str) -> Result<Option<T>> {
        fields.get(key).map(|value| self.read(value)).transpose()
    }

    fn fields(&self, value: &'a RawValue) -> Result<Fields<'a>> {
        let members: BTreeMap<String, &RawValue> = self.read(value)?;
        Ok(Fields(
            members.into_iter().map(|(key, value)| (key.to_lowercase().replace('_', ""), value)).collect(),
        ))
    }

    fn take(&mut self, value: &'a RawValue, wrapping: u8) {
        if let Err(finding) = self.try_take(value, wrapping) {
            self.findings.push(*finding);
        }
    }

    fn try_take(&mut self, value: &'a RawValue, wrapping: u8) -> Result<()> {
        let not_a_tool = || self.fault(self.line(value), "expected a tool, or a list of tools".into());
        let inner = wrapping.checked_sub(1).ok_or_else(not_a_tool)?;
        if value.get().starts_with('[') {
            self.read::<Vec<_>>(value)?.into_iter().for_each(|item| self.take(item, inner));
            return Ok(());
        }
        let fields = self.fields(value).map_err(|_| not_a_tool())?;
        if let Some(version) = fields.get("formatversion") {
            return self.native(version, &fields);
        }
        match WRAPPERS.iter().find_map(|key| fields.get(key)) {
            Some(wrapped) if fields.get("name").is_none() || fields.get("tools").is_some() => {
                self.take(wrapped, inner);
            }
            _ => {
                self.is_foreign = true;
                self.specs.push(self.foreign(value, &fields)?);
            }
        }
        Ok(())
    }

    fn native(&mut self, version: &'a RawValue, fields: &Fields<'a>) -> Result<()> {
        let (line, newest) = (self.line(version), Manifest::FORMAT_VERSION);
        if !(1..=newest).contains(&self.read::<u32>(version)?) {
            return Err(self.fault(
                line,
                format!(
                    "this manifest has format {version}, and this release reads up to {newest}; upgrade it"
                ),
            ));
        }
        let skills: Vec<_> = self
            .optional(fields, "skills")?
            .ok_or_else(|| self.fault(line, "a manifest needs `skills`".into()))?;
        self.is_foreign |= self.optional(fields, "builtins")? == Some(false);
        for skill in skills {
            let mut spec: SkillSpec = self.read(skill)?;
            spec.location = Some(self.location(self.line(skill)));
            self.specs.push(spec);
        }
        Ok(())
    }

    fn foreign(&self, tool: &'a RawValue, fields: &Fields<'a>) -> Result<SkillSpec> {
        let line = self.line(tool);
        if let Some(kind) = self
            .optional::<String>(fields, "type")?
            .filter(|kind| !["function", "custom"].contains(&kind.to_lowercase().as_str()))
        {
            return Err(self.fault(
                line,
                format!("a tool of the type {kind:?} is the provider's own, and has no schema; remove it"),
            ));
        }
        let name: String =
            self.optional(fields, "name")?.ok_or_else(|| self.fault(line, "a tool needs a `name`".into()))?;
        let description: String = self.optional(fields, "description")?.unwrap_or_default();
        let mut spec = SkillSpec::new(name, description, self.parameters(line, fields)?);
        spec.location = Some(self.location(line));
        spec.title = self.optional(fields, "title")?;
        spec.output = self.optional(fields, "outputschema")?;
        if let Some(annotations) = fields.get("annotations") {
            let hints = self.fields(annotations)?;
            let hint = |key| Ok::<_, Box<Finding>>(self.optional(&hints, key)?.unwrap_or(false));
            let read_only = hint("readonlyhint")?;
            spec.effects = Effects {
                read_only,
                idempotent: !read_only && hint("idempotenthint")?,
                destructive: !read_only && hint("destructivehint")?,
                open_world: self.optional(&hints, "openworldhint")?.unwrap_or(true),
            };
        }
        Ok(spec)
    }

    fn parameters(&self, line: usize, fields: &Fields<'a>) -> Result<Schema> {
        let Some(mut schema) = SCHEMA_KEYS.iter().find_map(|key| fields.get(key)) else {
            // Read as a tool without parameters, it would lose them in silence.
            let is_stray = |(key, value): &(&String, &&RawValue)| {
                *key == "properties" || (*key != "outputschema" && value.get().contains("\"properties\""))
            };
            return match fields.0.iter().find(is_stray) {
                Some((key, _)) => Err(self
                    .fault(line, format!("a schema goes under `parameters` or `input_schema`, not `{key}`"))),
                None => Ok(serde_json::json!({ "type": "object" }).into()),
            };
        };
        // Bedrock wraps it once more.
        if let Ok(Fields(members)) = self.fields(schema)
            && let Some(inner) = members.get("json").filter(|_| members.len() == 1)
        {
            schema = inner;
        }
        let schema: Schema = self.read(schema)?;
        let mut value = schema.as_value().clone();
        from_open_api(&mut value);
        if let Some(examples) = self.optional::<Vec<Value>>(fields, "inputexamples")? {
            value["examples"] = examples.into();
        }
        Ok(schema.with_value(value))
    }
}

/// Gemini's `parameters` are OpenAPI's: types in capitals, and `nullable`.
fn from_open_api(schema: &mut Value) {
    each_child_mut(schema, |_, child| from_open_api(child));
    let Some(name) = schema["type"].as_str().map(str::to_lowercase) else { return };
    let is_nullable =
        schema.as_object_mut().and_then(|object| object.remove("nullable")) == Some(true.into());
    schema["type"] =
        if is_nullable && name != "null" { vec![name, "null".into()].into() } else { name.into() };
    if let Some(Value::Array(values)) = schema.get_mut("enum").filter(|_| is_nullable)
        && !values.contains(&Value::Null)
    {
        values.push(Value::Null);
    }
}
