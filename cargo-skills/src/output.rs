//! Text for a terminal. The stream takes the colours out again where there is none.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use skills_runtime::{Finding, Severity};

pub const BOLD: Style = Style::new().bold();

/// A tool's text comes from anywhere, and must not steer the terminal.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

pub fn label(severity: Severity) -> String {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    let style = colour.on_default().bold();
    format!("{style}{severity}{style:#}")
}

pub fn findings(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    findings.iter().try_for_each(|finding| {
        let text = harmless(&finding.to_string());
        writeln!(out, "{}{}\n", label(finding.severity), &text[text.find('[').unwrap_or(0)..])
    })
}

/// JSON is printed as it is, so it must hold nothing that the stream would take for a colour.
pub fn json(text: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", text.replace('\u{7F}', "\\u007f"))
}
