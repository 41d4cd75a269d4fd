//! Problems with a set of skills, worded like a compiler's.

use std::fmt;

use serde::Serialize;
use skills_core::spec::{Location, SkillSpec};

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Something does not work.
    Error,
    /// It works, but a model may use it badly.
    Warning,
    /// Nothing is wrong, but it is good to know.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// One problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// What kind it is, such as `duplicate`.
    pub code: String,
    /// The skill that it is about.
    pub skill: Option<String>,
    /// What is wrong.
    pub message: String,
    /// How to fix it.
    pub help: Option<String>,
    /// Where the skill is declared.
    pub location: Option<Location>,
    /// Where the other skill is declared, if it is about two.
    pub other_location: Option<Location>,
}

impl Finding {
    /// An error that is about no skill in particular.
    pub fn error(code: &str, message: impl Into<String>) -> Self {
        let (code, message) = (code.into(), message.into());
        Self {
            severity: Severity::Error,
            code,
            skill: None,
            message,
            help: None,
            location: None,
            other_location: None,
        }
    }

    /// A warning that is about no skill in particular.
    pub fn warning(code: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub(crate) fn note(code: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(code, message) }
    }

    /// The warning that a build cannot contain a skill's panic.
    #[doc(hidden)]
    pub fn panic_abort(location: Option<Location>) -> Self {
        let finding = Self::warning(
            skills_core::__private::lints::general::panic_abort,
            r#"with `panic = "abort"`, a panic in one skill ends the whole program"#,
        );
        Self { location, ..finding.help("remove that setting from the profile") }
    }

    /// Says how to fix it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says where it is.
    #[must_use]
    pub fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    pub(crate) fn about(self, skill: &str, location: Option<&Location>) -> Self {
        Self { skill: Some(skill.into()), location: location.cloned(), ..self }
    }

    pub(crate) fn on(self, spec: &SkillSpec) -> Self {
        self.about(&spec.name, spec.location.as_ref())
    }

    pub(crate) fn also_at(self, location: Option<&Location>) -> Self {
        Self { other_location: location.cloned(), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: ", self.severity, self.code)?;
        self.skill.iter().try_for_each(|skill| write!(f, "`{}`: ", skill.escape_debug()))?;
        f.write_str(&self.message)?;
        self.location.iter().try_for_each(|location| write!(f, "\n  --> {location}"))?;
        self.other_location.iter().try_for_each(|location| write!(f, "\n  ::: {location}"))?;
        self.help.iter().try_for_each(|help| write!(f, "\n   = help: {help}"))
    }
}

/// Every problem that was found, errors first.
///
/// `Debug` prints the same as `Display`, so that `unwrap` and `?` in `main` are readable.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Report(Vec<Finding>);

impl Report {
    /// Puts the findings in order: by severity, then by place.
    pub fn new(mut findings: Vec<Finding>) -> Self {
        findings
            .sort_by(|a, b| (a.severity, &a.location, &a.skill).cmp(&(b.severity, &b.location, &b.skill)));
        findings.dedup();
        Self(findings)
    }

    /// This report and more findings.
    #[must_use]
    pub fn with(mut self, more: impl IntoIterator<Item = Finding>) -> Self {
        self.0.extend(more);
        Self::new(self.0)
    }

    /// The problems.
    pub fn findings(&self) -> &[Finding] {
        &self.0
    }

    /// Whether any of them is an error.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// The value, unless there are errors.
    pub(crate) fn or<T>(self, value: T) -> Result<T, Self> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }
}

impl From<Finding> for Report {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl From<Box<Finding>> for Report {
    fn from(finding: Box<Finding>) -> Self {
        Self(vec![*finding])
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, finding) in self.0.iter().enumerate() {
            write!(f, "{}{finding}", if index == 0 { "" } else { "\n\n" })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}
