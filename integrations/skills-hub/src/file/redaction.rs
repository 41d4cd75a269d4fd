//! `redact`, for results whose shape the file does not know.

use serde::Deserialize;
use serde_json::Value;
use skills_runtime::spec::Redaction;
use skills_runtime::{Answer, Error};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: String,
    unless: Option<String>,
    #[serde(default)]
    optional: bool,
}

#[derive(Default, Deserialize)]
pub(super) struct Redactions(Vec<Entry>);

impl Redactions {
    pub fn declared(&self) -> Vec<Redaction> {
        self.0
            .iter()
            .map(|entry| Redaction { path: entry.path.clone(), unless: entry.unless.clone() })
            .collect()
    }

    /// It declares the fields, and promises nothing.
    pub fn schema(&self) -> Option<Value> {
        let mut schema = Value::Null;
        for entry in &self.0 {
            let field = entry.path.split('.').fold(&mut schema, |inner, key| match key {
                "*" => &mut inner["additionalProperties"],
                key => &mut inner["properties"][key],
            });
            field["description"] = "Hidden from some callers.".into();
        }
        Some(schema).filter(|schema| !schema.is_null())
    }

    /// A result that lacks a field may have it under another name, where nothing would hide it.
    pub fn met_by(&self, answer: Answer) -> Result<Answer, Error> {
        let mut required = self.0.iter().filter(|entry| !entry.optional).peekable();
        let Some(json) = answer.json().filter(|_| required.peek().is_some()) else { return Ok(answer) };
        let result = serde_json::from_str(json).map_err(Error::unsettled)?;
        match required.find(|entry| has(&result, &entry.path.split('.').collect::<Vec<_>>()) == Some(false)) {
            None => Ok(answer),
            Some(Entry { path, .. }) => Err(Error::unsettled(format!(
                "its result has no `{path}` to redact, and was withheld; mend the path, or add `optional = true` to it"
            ))),
        }
    }
}

/// `None` where the path ends early in something empty, which cannot hold the field under any name.
fn has(value: &Value, path: &[&str]) -> Option<bool> {
    let Some((&key, rest)) = path.split_first() else { return Some(true) };
    match value {
        Value::Null => None,
        Value::Array(items) => items.iter().filter_map(|item| has(item, path)).max(),
        Value::Object(members) if key == "*" || members.is_empty() => {
            members.values().filter_map(|member| has(member, rest)).max()
        }
        _ => value.get(key).map_or(Some(false), |member| has(member, rest)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_result_is_withheld_only_if_the_field_could_be_elsewhere() {
        let passes = |entry: Value, result: Value| {
            Redactions::deserialize(json!([entry])).unwrap().met_by(result.into()).is_ok()
        };
        let cases = [
            (json!({ "users": [{ "phone": "555" }, { "name": "Ada" }] }), true),
            (json!({ "users": { "phone": null } }), true),
            (json!({ "users": [] }), true),
            (json!({ "users": [null, {}] }), true),
            (json!({ "users": [{ "Phone": "555" }, null] }), false),
            (json!({ "data": { "users": [{ "phone": "555" }] } }), false),
            (json!({ "users": r#"[{"phone":"555"}]"# }), false),
        ];
        for (result, is_passed) in cases {
            assert_eq!(passes(json!({ "path": "users.phone" }), result.clone()), is_passed, "{result}");
            assert!(passes(json!({ "path": "users.phone", "optional": true }), result));
        }
        assert!(passes(json!({ "path": "*.phone" }), json!({ "a": 1, "b": { "phone": "555" } })));
        assert!(!passes(json!({ "path": "*.phone" }), json!({ "a": {}, "b": { "tel": "555" } })));
    }
}
