//! Skills for the files as they are now. They block, so they are plain functions.

use std::path::Path;

use skills_runtime::{Cancellation, Error, Page, Paging, State, skill, skill_type};

use crate::folder::Folder;

const MAX_LINE_CHARS: usize = 200;

/// List what is in a folder. The name of a folder ends with `/`.
#[skill(
    when = "the user asks what the project holds, or you need a path",
    not_when = "you look for some text",
    example("What is in the docs?", path = "docs"),
    read_only
)]
fn file_list(
    folder: State<Folder>,
    /// The folder, relative to the top one.
    #[param(default = ".")]
    path: &Path,
    #[param(flatten)] paging: Paging,
) -> Result<Page<String>, Error> {
    let entries = folder.entries(path)?;
    let named = entries
        .iter()
        .map(|(path, is_folder)| format!("{}{}", path.display(), if *is_folder { "/" } else { "" }));
    Ok(Page::of(named, paging).with_total(entries.len()))
}

/// Read a text file, with its lines numbered.
#[skill(
    when = "you know the file's path",
    not_when = "the user asks how it changed over time",
    example("Show me the README", path = "README.md"),
    max_output = 20_000,
    read_only
)]
fn file_read(
    folder: State<Folder>,
    /// The file, relative to the top folder.
    path: &Path,
    /// The line to start at.
    #[param(min = 1, default = 1)]
    from_line: usize,
) -> Result<String, Error> {
    let text = folder.text(path)?;
    let lines: Vec<_> = (1..)
        .zip(text.lines())
        .skip(from_line - 1)
        .map(|(number, line)| format!("{number}\t{line}"))
        .collect();
    Ok(if lines.is_empty() {
        format!("The file has {} lines.", text.lines().count())
    } else {
        lines.join("\n")
    })
}

#[skill_type]
struct Match {
    path: String,
    line: usize,
    /// The start of that line.
    text: String,
}

/// Find the lines that hold some text, in any letter case. It looks in UTF-8 files of up to 4 MiB.
#[skill(
    when = "the user asks where something is defined or mentioned",
    not_when = "you know the file already",
    example("Where is the timeout set?", text = "timeout"),
    pairs_with(file_read),
    timeout = "20s",
    read_only
)]
fn file_search(
    folder: State<Folder>,
    stop: &Cancellation,
    /// The text itself, not a pattern.
    #[param(min_len = 2)]
    text: &str,
    /// The folder or file to look in.
    #[param(default = ".")]
    path: &Path,
    #[param(flatten)] paging: Paging,
) -> Result<Page<Match>, Error> {
    let wanted = text.to_lowercase();
    let matches = folder.walk(path, stop)?.flat_map(|path| {
        let content = folder.text(&path).unwrap_or_default();
        let lines = (1..).zip(content.lines()).filter(|(_, line)| line.to_lowercase().contains(&wanted));
        let found = |(line, text): (usize, &str)| Match {
            path: path.display().to_string(),
            line,
            text: text.trim().chars().take(MAX_LINE_CHARS).collect(),
        };
        lines.map(found).collect::<Vec<_>>()
    });
    Ok(Page::of(matches, paging))
}
