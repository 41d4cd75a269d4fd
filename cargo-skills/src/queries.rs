//! Files of messages: one to a line, as text or as `{"query": .., "expected": [..]}`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// A message, and what should come of it.
#[derive(Clone, Default)]
pub struct Case {
    pub message: String,
    /// It needs all of these.
    pub expected: Vec<String>,
    /// The right arguments for the first of them.
    pub arguments: Option<Value>,
    /// It must not pick this one.
    pub forbidden: Option<String>,
    /// In its file.
    pub line: usize,
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let text = crate::source::text(path)?;
    let lines = (1..)
        .zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty());
    let holds_objects = lines.clone().any(|(_, line)| line.starts_with('{'));
    let cases = lines.map(|(number, line)| {
        case(line, number, holds_objects).with_context(|| format!("{}:{number}", path.display()))
    });
    let cases: Vec<_> = cases.collect::<Result<_>>()?;
    ensure!(!cases.is_empty(), "{} holds no queries", path.display());
    Ok(cases)
}

fn case(text: &str, line: usize, among_objects: bool) -> Result<Case> {
    ensure!(text != "[" && !text.starts_with("[{"), "write one query to a line, and not a JSON array");
    if !text.starts_with('{') {
        ensure!(
            !among_objects,
            "this line is no JSON object, as others are; JSON has no comments or code fences"
        );
        return Ok(Case {
            message: serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            line,
            ..Case::default()
        });
    }
    let object: serde_json::Map<_, _> =
        serde_json::from_str(text).context("this line is not one whole JSON object")?;
    let field =
        |name: &str| object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let expected = match field("expected") {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::String(name)) => vec![name.clone()],
        Some(names) => serde_json::from_value(names.clone()).context("`expected` must be a list of names")?,
    };
    let message = field("query").and_then(Value::as_str).context("this line has no `query` that is text")?;
    Ok(Case {
        message: message.into(),
        expected,
        arguments: field("arguments").cloned(),
        forbidden: None,
        line,
    })
}
