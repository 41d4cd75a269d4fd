//! Text for a terminal. The stream takes the colours out again where there is none.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use skills_runtime::{Finding, Report, Severity};

pub const BOLD: Style = Style::new().bold();

/// A tool's text comes from anywhere, and must not steer the terminal.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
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

/// One message on standard error.
pub fn tell(severity: Severity, text: &str) {
    _ = writeln!(anstream::stderr(), "{}: {}", label(severity), harmless(text));
}

pub fn complain(error: &anyhow::Error) {
    match error.downcast_ref::<Report>() {
        Some(report) => _ = findings(report.findings(), &mut anstream::stderr()),
        None => tell(Severity::Error, &format!("{error:#}")),
    }
}

/// Writes to standard output all that `write` makes, or on an error nothing.
pub fn print<T>(write: impl FnOnce(&mut Vec<u8>) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let mut out = Vec::new();
    let value = write(&mut out)?;
    unless_closed(anstream::stdout().write_all(&out)).map(|()| value)
}

/// For another program this is data, and goes out unchanged.
pub fn data(text: &str) -> anyhow::Result<()> {
    let text = if io::IsTerminal::is_terminal(&io::stdout()) { harmless(text) } else { text.into() };
    unless_closed(writeln!(io::stdout(), "{text}"))
}

/// A closed pipe is no error: `| head` has seen enough.
fn unless_closed(written: io::Result<()>) -> anyhow::Result<()> {
    written
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error.into()) })
}
