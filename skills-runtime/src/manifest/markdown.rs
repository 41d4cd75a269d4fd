//! Skills as Markdown: a catalogue for people, and Agent Skills folders.

use std::collections::HashSet;
use std::fmt::Write;
use std::io;
use std::path::Path;

use serde_json::Value;
use skills_core::__private::sorted_text;
use skills_core::spec::SkillSpec;

use super::{Manifest, Neighbours, files};
use crate::arguments::shape::Shapes;
use crate::arguments::{Contract, words};
use crate::text;

const MAX_FOLDER_NAME: usize = 56;
const MAX_SUMMARY_CHARS: usize = 1023;

impl Manifest {
    /// A catalogue of the offered skills, for people to read.
    pub fn to_markdown(&self) -> String {
        let neighbours = Neighbours::new(self.offered());
        let mut page = String::from("# Skills\n");
        for spec in self.offered() {
            let _ = write!(page, "\n## {}\n\n{}", code(&spec.name), section(spec, &neighbours));
        }
        page
    }

    /// Writes [`Manifest::to_markdown`] to a file, which is replaced whole or not at all.
    pub fn save_markdown(&self, path: impl AsRef<Path>) -> io::Result<()> {
        files::replace(path.as_ref(), &self.to_markdown())
    }

    /// Writes `NAME/SKILL.md` into `folder` for each offered skill, in the Agent Skills format.
    /// Nothing else in the folder is touched. With the command that runs a `skills-cli` program, each
    /// tells an agent how to use its `call`.
    pub fn save_skill_folders(&self, folder: impl AsRef<Path>, program: Option<&str>) -> io::Result<()> {
        let (neighbours, mut taken) = (Neighbours::new(self.offered()), HashSet::new());
        for spec in self.offered() {
            let name = folder_name(&spec.name, &mut taken);
            let summary = neighbours.describe(spec, &[], false).replace('\n', " ");
            let summary =
                words::clipped(if summary.is_empty() { &spec.name } else { &summary }, MAX_SUMMARY_CHARS);
            let page = format!(
                "---\nname: {}\ndescription: {}\nmetadata:\n  tool: {}\n  version: {}\n---\n\n# {}\n\n{}\n{}",
                yaml(&name),
                yaml(&summary),
                yaml(&spec.name),
                yaml(&spec.version),
                code(&spec.name),
                section(spec, &neighbours),
                usage(spec, program),
            );
            files::replace(&folder.as_ref().join(name).join("SKILL.md"), &page)?;
        }
        Ok(())
    }
}

fn usage(spec: &SkillSpec, program: Option<&str>) -> String {
    let Some(program) = program else {
        return format!(
            "To use it, call the tool {} with its arguments as a JSON object.\n",
            code(&spec.name)
        );
    };
    let mut command = format!("{program} call");
    if let Some(agent) = spec.access.agents.first() {
        let _ = write!(command, " --agent={}", shell_word(agent));
    }
    if !spec.access.scopes.is_empty() {
        let _ = write!(command, " --scopes={}", shell_word(&spec.access.scopes.join(",")));
    }
    let arguments = spec.examples.first().map_or("{}".into(), |example| sorted_text(&example.arguments));
    let approval = if spec.access.confirm {
        " It needs the user's approval: ask first, and then add `--yes`."
    } else {
        ""
    };
    format!(
        "## How to call it\n\nRun this, with the arguments as one JSON object:\n\n    {command} {} {}\n\n\
         For text with a `'` in it, write `-` in place of the object, and send that on standard input.{approval}\n\n\
         The result is on standard output, and an error on standard error. Exit code 1 means that the call was \
         refused, 2 that the arguments need fixing as the error says, and 3 that the service failed.\n",
        shell_word(&spec.name),
        shell_word(&arguments),
    )
}

/// One word for a POSIX shell, on one line.
fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-:,./".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace(char::is_control, " ").replace('\'', r"'\''"))
}

/// The format takes only lower-case words with single hyphens, so two names can meet.
fn folder_name(name: &str, taken: &mut HashSet<String>) -> String {
    let ascii: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { ' ' }).collect();
    let mut stem = text::words(&ascii).join("-");
    stem.truncate(MAX_FOLDER_NAME);
    let stem = Some(stem.trim_end_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("skill");
    let mut candidates =
        std::iter::once(stem.to_owned()).chain((2..u32::MAX).map(|number| format!("{stem}-{number}")));
    candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default()
}

/// A quoted scalar. Readers end the front matter at any `---`, and YAML forbids some characters that JSON allows.
fn yaml(text: &str) -> String {
    let quoted = Value::from(text).to_string().replace("---", "-\\x2d-");
    let is_special = |c: char| {
        c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
    };
    quoted
        .chars()
        .map(|c| if is_special(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() })
        .collect()
}

fn section(spec: &SkillSpec, neighbours: &Neighbours<'_>) -> String {
    let mut page = String::new();
    for line in spec.title.iter().map(String::as_str).chain(spec.description.lines()) {
        let _ = writeln!(page, "{}\n", prose(line));
    }
    let _ = writeln!(page, "- Version {}; {}.", prose(&spec.version), spec.effects);
    if !spec.access.is_open() {
        let _ = writeln!(page, "- Access: {}.", prose(&spec.access.to_string()));
    }
    for line in neighbours.guidance(spec) {
        let _ = writeln!(page, "- {}", prose(&line));
    }
    for example in &spec.examples {
        let _ = writeln!(
            page,
            "- Example: \"{}\" → {}",
            prose(&example.utterance),
            code(&sorted_text(&example.arguments))
        );
    }
    for utterance in &spec.counter_examples {
        let _ = writeln!(page, "- Not for: \"{}\"", prose(utterance));
    }
    match Contract::generated(&spec.parameters) {
        Ok(contract) => parameters(&mut page, contract.shapes()),
        Err(cause) => drop(writeln!(page, "- Its schema is invalid: {}", prose(&cause))),
    }
    page
}

/// One row for each key, at any depth.
fn parameters(page: &mut String, shapes: &Shapes) {
    let mut rows = Vec::new();
    for property in shapes.ids().flat_map(|id| &shapes[id].properties) {
        let shape = &shapes[property.shape];
        let presence = match shape.own.get("default") {
            _ if property.required => "required".into(),
            Some(default) => format!("default {}", code(&sorted_text(default))),
            None => "optional".into(),
        };
        let name =
            Some(shape.place()).filter(|place| !place.is_empty()).unwrap_or_else(|| property.name.clone());
        let about = shape.own["description"].as_str().unwrap_or_default();
        let cells =
            [code(&name), prose(&words::expected(shapes, property.shape, None)), presence, prose(about)];
        rows.push((
            property.shape,
            format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | ")),
        ));
    }
    // Shapes are numbered depth first, so a key's own keys follow it.
    rows.sort_by_key(|(shape, _)| *shape);
    if !rows.is_empty() {
        page.push_str("\n| Parameter | Value | | Description |\n|---|---|---|---|\n");
        page.extend(rows.into_iter().map(|(_, row)| row));
    }
}

fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace(char::is_control, " "))
}

/// Text on one line that stays text. Simple code spans are kept.
fn prose(text: &str) -> String {
    let text = text.trim().replace(char::is_control, " ");
    let pieces: Vec<_> = text.split('`').collect();
    let has_spans = pieces.len() % 2 == 1 && !text.contains("``");
    let mut out = String::new();
    for (index, piece) in pieces.into_iter().enumerate() {
        out.push_str(["\\`", "`"][usize::from(has_spans)].repeat(index.min(1)).as_str());
        for c in piece.chars() {
            if "\\<>[]*_#~&".contains(c) && !(has_spans && index % 2 == 1) {
                out.push('\\');
            }
            out.push(c);
        }
    }
    out
}
