//! Real tools and calls from the Berkeley Function Calling Leaderboard.

use fastrand::Rng;
use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Dispatcher, FaultKind, Outcome, Registry};

use crate::support::{caller, data, echo, parse};

struct Tool {
    name: String,
    dispatcher: Dispatcher,
}

impl Tool {
    fn of(row: &Value) -> Self {
        let (name, tool) = (row["tool"]["name"].as_str().unwrap(), &row["tool"]);
        let mut spec =
            SkillSpec::new(name, tool["description"].as_str().unwrap(), tool["parameters"].clone());
        spec.effects.read_only = row["read_only"] == true;
        Self {
            name: name.into(),
            dispatcher: Dispatcher::builder(Registry::new().with(echo(spec)).unwrap()).build().unwrap(),
        }
    }

    fn call(&self, text: &str) -> Outcome {
        self.dispatcher.call_blocking(&caller(), &self.name, text)
    }
}

/// JSON equality, in which `5` is `5.0`.
fn same(a: &Value, b: &Value) -> bool {
    jsonschema::json::cmp::equal(a, b)
}

#[test]
#[ignore = "needs the evaluation data in SKILLS_DATA"]
fn valid_calls_arrive_unchanged_and_no_prefix_runs() {
    let rows = data("calls.jsonl");
    assert_eq!(rows.len(), 600);
    for row in rows {
        let (tool, arguments) = (Tool::of(&row), &row["arguments"]);
        let parsed = tool.dispatcher.call_blocking(&caller(), &tool.name, arguments);
        for outcome in [tool.call(&arguments.to_string()), tool.call(&format!("{arguments:#}")), parsed] {
            assert_eq!(
                (outcome.json().map(parse).as_ref(), outcome.repairs()),
                (Some(arguments), &[][..]),
                "{outcome:?}"
            );
        }
        let damaged = Damage(Rng::with_seed(1)).text(arguments, &row["tool"]["parameters"]);
        for text in [arguments.to_string(), format!("{arguments:#}"), damaged] {
            for (end, _) in text.char_indices().skip(1) {
                assert_eq!(
                    tool.call(&text[..end]).faults().first().map(|fault| fault.kind),
                    Some(FaultKind::CutOff),
                    "{}",
                    &text[..end]
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the evaluation data in SKILLS_DATA"]
fn damage_with_one_meaning_is_undone() {
    let mut kinds = std::collections::HashSet::new();
    for (seed, row) in (0..).zip(data("calls.jsonl").into_iter().map(with_more_occasions)) {
        let (tool, mut damage) = (Tool::of(&row), Damage(Rng::with_seed(seed)));
        for _ in 0..40 {
            let text = damage.text(&row["arguments"], &row["tool"]["parameters"]);
            let outcome = tool.call(&text);
            assert!(
                outcome.json().is_some_and(|got| same(&parse(got), &row["arguments"])),
                "{text}\n{outcome:?}\n{row}"
            );
            kinds.extend(outcome.repairs().iter().map(|repair| repair.kind));
        }
    }
    // All but `NoArguments`: every one of these calls has some.
    assert_eq!(kinds.len(), 17, "{kinds:?}");
}

/// The data has no date formats, line breaks or read-only tools, so this adds some.
fn with_more_occasions(mut row: Value) -> Value {
    row["read_only"] = true.into();
    for (key, value) in row["arguments"].as_object().cloned().unwrap() {
        let (Some(text), schema) = (value.as_str(), &mut row["tool"]["parameters"]["properties"][&key])
        else {
            continue;
        };
        if jsonschema::formats::is_valid_date(text) {
            schema["format"] = "date".into();
        } else if text.len() > 30 && schema.get("enum").is_none() {
            row["arguments"][&key] = text.replacen(' ', "\n", 1).into();
        }
    }
    row
}

/// Writes valid arguments as a careless model might.
struct Damage(Rng);

impl Damage {
    fn sometimes(&mut self) -> bool {
        self.0.u8(..4) == 0
    }

    fn text(&mut self, arguments: &Value, schema: &Value) -> String {
        let text = self.written(arguments, schema);
        match self.0.u8(..8) {
            0 => format!("```json\n{text}\n```"),
            1 => json!(text).to_string(),
            _ => text,
        }
    }

    fn value(&mut self, value: &Value, schema: &Value) -> String {
        let kind = schema["type"].as_str().unwrap_or_default();
        if kind.is_empty() || !self.sometimes() {
            return self.written(value, schema);
        }
        let is_item = |item: &Value| {
            let is_plain =
                |text: &str| !text.trim().is_empty() && !text.contains([',', '，', '、', '[', '{']);
            item.is_number() || item.is_object() || item.as_str().is_some_and(is_plain)
        };
        match (value, self.0.u8(..3)) {
            (Value::Array(items), 0) if items.len() == 1 && is_item(&items[0]) => {
                self.written(&items[0], &schema["items"])
            }
            (Value::Array(_) | Value::Object(_), _) => json!(self.written(value, schema)).to_string(),
            (_, 0) if !value.is_null() => format!("[{value}]"),
            (Value::Number(number), 1) if kind == "integer" => format!("{number}.0"),
            (Value::Number(number), _) if self.0.bool() => format!("\" {number} \""),
            (Value::Number(number), _) => json!(
                number
                    .to_string()
                    .chars()
                    .map(|c| char::from_u32(u32::from(c) + 0xFEE0).unwrap())
                    .collect::<String>()
            )
            .to_string(),
            (Value::Bool(truth), _) => {
                [["\"false\"", "\"No\"", "\"否\"", "0"], ["\"True\"", "\"yes\"", "\"是\"", "1"]]
                    [usize::from(*truth)][self.0.usize(..4)]
                .into()
            }
            (Value::String(text), _)
                if text.parse::<i64>().is_ok_and(|number| number.to_string() == *text) =>
            {
                text.clone()
            }
            (Value::String(text), _) if schema["format"] == "date" => {
                let [year, month, day] = [0..4, 5..7, 8..10].map(|field| text[field].trim_start_matches('0'));
                if self.0.bool() {
                    format!("\"{year}/{month}/{day}\"")
                } else {
                    format!("\"{year}年{month}月{day}日\"")
                }
            }
            (Value::String(text), _) if schema["enum"].is_array() => {
                let others = schema["enum"].as_array().unwrap().iter().filter_map(Value::as_str);
                json!(self.respelled(text, others)).to_string()
            }
            _ => self.written(value, schema),
        }
    }

    /// Another spelling, unless that could be taken for one of the other names.
    fn respelled<'a>(&mut self, name: &str, names: impl Iterator<Item = &'a str>) -> String {
        let bare = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
        if names.filter(|other| bare(other) == bare(name)).count() != 1 {
            return name.into();
        }
        let is_words = name.split('_').all(|word| !word.is_empty() && word.chars().all(char::is_alphabetic));
        let joined =
            if is_words { name.replace('_', ["", "-", " "][self.0.usize(..3)]) } else { name.into() };
        joined.to_ascii_uppercase()
    }

    fn written(&mut self, value: &Value, schema: &Value) -> String {
        let (open, items, close) = match value {
            Value::Array(items) => {
                // In a list of lists, bare items could be one row or many.
                let is_table = schema["items"]["type"] == "array";
                let item =
                    |item| if is_table { Value::to_string(item) } else { self.value(item, &schema["items"]) };
                ('[', items.iter().map(item).collect(), ']')
            }
            Value::Object(members) => ('{', self.members(members, schema), '}'),
            Value::String(text)
                if self.sometimes() && !text.contains(['\\', '\'']) && !text.contains(char::is_control) =>
            {
                return format!("'{text}'");
            }
            Value::String(_) if self.sometimes() && !value.to_string().contains("\\\\") => {
                return value.to_string().replace("\\n", "\n");
            }
            Value::Bool(truth) if self.sometimes() => return if *truth { "True" } else { "False" }.into(),
            _ => return value.to_string(),
        };
        let end = if items.is_empty() {
            ""
        } else {
            [",", " /* done */", " // done\n", "", "", "", "", ""][self.0.usize(..8)]
        };
        format!("{open}{}{end}{close}", items.join(", "))
    }

    fn members(&mut self, members: &serde_json::Map<String, Value>, schema: &Value) -> Vec<String> {
        let declared = schema["properties"].as_object().cloned().unwrap_or_default();
        let mut written = Vec::new();
        for (key, value) in members {
            let spelled = if self.sometimes() {
                self.respelled(key, declared.keys().map(String::as_str))
            } else {
                key.clone()
            };
            let is_bare = self.sometimes()
                && !spelled.is_empty()
                && spelled.chars().all(|c| c.is_alphanumeric() || c == '_');
            let spelled = if is_bare { spelled } else { json!(spelled).to_string() };
            written.push(format!("{spelled}: {}", self.value(value, &schema["properties"][key])));
        }
        let omitted =
            declared.iter().filter(|(key, own)| !members.contains_key(*key) && own.get("type").is_some());
        for (key, own) in omitted {
            let nothing = if own["type"] != "string" && self.0.bool() { "\"\"" } else { "null" };
            written.extend(self.sometimes().then(|| format!("{}: {nothing}", json!(key))));
        }
        written
    }
}

/// A value with the differences that a repair may remove taken out.
fn gist(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(gist).collect::<Vec<_>>().join("|"),
        Value::Object(members) => {
            let members = members.iter().filter(|(_, value)| !value.is_null());
            members
                .map(|(key, value)| format!("{}={};", gist(&json!(key)), gist(value)))
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        }
        Value::String(text) => text.to_ascii_lowercase().replace(['_', '-', ' '], ""),
        scalar => {
            gist(&json!(scalar.as_f64().map_or_else(|| scalar.to_string(), |number| number.to_string())))
        }
    }
}

#[test]
#[ignore = "needs the evaluation data in SKILLS_DATA"]
fn faulty_calls_are_repaired_to_what_was_meant_or_refused() {
    let mut counts = std::collections::BTreeMap::<String, [usize; 2]>::new();
    for row in data("malformed.jsonl") {
        // A call with an expression in it has no JSON form, and is sent as the model wrote it.
        let text = if row["arguments"].is_null() {
            row["raw"].as_str().unwrap().into()
        } else {
            row["arguments"].to_string()
        };
        let outcome = Tool::of(&row).call(&text);
        if let Some(got) = outcome.json() {
            assert_eq!(gist(&parse(got)), gist(&row["arguments"]), "{row}");
        }
        let kinds = row["kinds"].as_array().unwrap().iter().map(|kind| kind.as_str().unwrap());
        for label in [kinds.collect::<Vec<_>>().join(" + "), "all".into()] {
            counts.entry(label).or_default()[usize::from(outcome.is_error())] += 1;
        }
    }
    let rows: Vec<_> = counts
        .iter()
        .map(|(kinds, [ran, refused])| format!("{ran:3} ran, {refused:3} refused: {kinds}"))
        .collect();
    insta::assert_snapshot!(rows.join("\n"));
}
