//! From a doc comment, written for rustdoc, to a description for a model.

use crate::keywords::is_unspaced;

/// A first heading is the text's title, unless it is one of these.
const RUSTDOC_SECTIONS: [&str; 7] =
    ["example", "examples", "errors", "panics", "safety", "arguments", "parameters"];

const DOCTEST_TAGS: [&str; 6] =
    ["rust", "ignore", "no_run", "should_panic", "compile_fail", "standalone_crate"];

/// Keeps the summary and the `# Returns` section, without doctests. Wrapped lines are joined;
/// paragraphs and list items keep a line each.
pub fn read(docs: &str) -> String {
    let mut text = String::new();
    let mut in_kept_section = true;
    let mut continues = false;
    let mut in_list = false;
    let mut lines = unindented(docs).into_iter();
    while let Some(raw) = lines.next() {
        let line = raw.trim();
        if let Some(fence) = ["````", "```", "~~~"].into_iter().find(|fence| line.starts_with(fence)) {
            let block: Vec<_> = lines.by_ref().take_while(|line| !line.trim().starts_with(fence)).collect();
            if in_kept_section && !is_doctest(&line[fence.len()..]) {
                start_line(&mut text);
                text.push_str(&block.join("\n"));
            }
            continues = false;
        } else if let Some(heading) = heading(line) {
            let heading = heading.to_lowercase();
            let is_title =
                in_kept_section && text.is_empty() && !RUSTDOC_SECTIONS.contains(&heading.as_str());
            continues = heading == "returns";
            in_kept_section = continues || is_title;
            if continues {
                start_line(&mut text);
                text.push_str("Returns:");
            }
        } else if line.is_empty() {
            continues = text.ends_with("Returns:");
        } else if in_kept_section && !is_link_definition(line) {
            if raw.starts_with("    ") && !continues && !in_list {
                continue; // An indented doctest.
            }
            in_list = is_list_item(line) || (in_list && (continues || raw.starts_with(' ')));
            if !continues || is_list_item(line) || line.starts_with('|') {
                start_line(&mut text);
            } else if !(text.ends_with(is_unspaced) && line.starts_with(is_unspaced)) {
                text.push(' ');
            }
            push_without_links(&mut text, line);
            continues = true;
        }
    }
    text
}

fn unindented(docs: &str) -> Vec<&str> {
    let lines = docs.trim_start_matches('\u{FEFF}').lines();
    let written = || lines.clone().filter(|line| !line.trim().is_empty());
    // The frame of a block comment, which starts with an empty line.
    let framed = docs.starts_with('\n') && written().all(|line| line.trim_start().starts_with('*'));
    if framed {
        return lines.map(|line| line.trim_start().get(1..).unwrap_or_default()).collect();
    }
    let indent = written().map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    lines.map(|line| line.get(indent..).unwrap_or_default()).collect()
}

fn start_line(text: &mut String) {
    if !text.is_empty() {
        text.push('\n');
    }
}

fn is_doctest(info: &str) -> bool {
    let mut tags = info.split([',', ' ']).filter(|tag| !tag.is_empty());
    tags.next().is_none_or(|tag| DOCTEST_TAGS.contains(&tag) || tag.starts_with("edition"))
}

fn heading(line: &str) -> Option<&str> {
    Some(line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?.trim().trim_end_matches(':'))
}

fn is_list_item(line: &str) -> bool {
    let numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
    numbered || line.starts_with("- ") || line.starts_with("* ")
}

fn is_link_definition(line: &str) -> bool {
    line.starts_with('[') && line.split_once("]: ").is_some_and(|(_, target)| !target.contains(' '))
}

/// Turns a link to a Rust item, such as ``[`Order`](crate::Order)``, into its label.
fn push_without_links(text: &mut String, mut line: &str) {
    while let Some((before, rest)) = line.split_once("[`")
        && let Some((label, after)) = rest.split_once("`]")
    {
        text.extend([before, "`", label, "`"]);
        line = match after.strip_prefix('(').and_then(|target| target.split_once(')')) {
            Some((target, after)) if !target.contains("://") => after,
            _ => after,
        };
    }
    text.push_str(line);
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn keeps_the_summary_and_returns() {
        let docs = " Find an\n [`Order`](crate::Order).\n\n - by id\n   or number\n - by day\n\n ```\n # hidden\n find();\n ```\n\n \
                    # Errors\n Never.\n\n # Returns\n\n The order\n found.\n\n # Notes\n Private.";
        assert_eq!(read(docs), "Find an `Order`.\n- by id or number\n- by day\nReturns: The order found.");
    }

    #[test]
    fn keeps_code_that_is_no_doctest() {
        assert_eq!(read(" Such as:\n ```json\n {\"a\": 1}\n ```\n\n     find();"), "Such as:\n{\"a\": 1}");
    }

    #[test]
    fn joins_chinese_without_a_space() {
        assert_eq!(read(" 按订单号查询\n 物流进度。"), "按订单号查询物流进度。");
    }

    #[test]
    fn reads_an_included_file_as_windows_saves_it() {
        assert_eq!(
            read("\u{FEFF}# Finder\r\n\r\nFind an\r\norder.\r\n\r\n## RETURNS\r\nIt.\r\n"),
            "Find an order.\nReturns: It."
        );
    }

    #[test]
    fn reads_a_block_comment() {
        assert_eq!(read("\n * Find an\n * order.\n "), "Find an order.");
    }
}
