//! A skill as plain data: one entry of a manifest.

mod limits;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Caller, Schema};
pub use limits::{Handling, Limit, Limits, Rate};

/// Everything that is declared about one skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SkillSpec {
    /// What the model calls it.
    pub name: String,
    /// A semantic version.
    pub version: String,
    /// A name for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it does, without the guidance below.
    pub description: String,
    /// When to use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub when: Vec<String>,
    /// When not to use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_when: Vec<String>,
    /// Requests that it serves, each with the right arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
    /// Requests that must not pick it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counter_examples: Vec<String>,
    /// Further words that should pick it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// How it stands to other skills.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<Relation>,
    /// What a call does to the world.
    #[serde(default)]
    pub effects: Effects,
    /// Who may call it.
    #[serde(default, skip_serializing_if = "Access::is_open")]
    pub access: Access,
    /// The fields of its result that some callers may not see.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redactions: Vec<Redaction>,
    /// Its own limits.
    #[serde(default, skip_serializing_if = "Limits::is_unset")]
    pub limits: Limits,
    /// How its calls are treated.
    #[serde(default, skip_serializing_if = "Handling::is_usual")]
    pub handling: Handling,
    /// The codes of the warnings that it is exempt from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<String>,
    /// The schema of its arguments.
    pub parameters: Schema,
    /// MCP clients are sent `parameters` as it stands, and not in the portable form. What is
    /// enforced stays the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub verbatim: bool,
    /// What holds for single parameters beyond their schemas, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameter_rules: BTreeMap<String, ParameterRules>,
    /// The schema of its result, when that is JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Schema>,
    /// Where it is declared. A manifest file leaves this out, so that moving code does not change it.
    #[serde(skip)]
    pub location: Option<Location>,
}

impl SkillSpec {
    /// A skill of version 1.0.0 that has effects and no guidance.
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        parameters: impl Into<Schema>,
    ) -> Self {
        Self {
            name: name.into(),
            version: "1.0.0".into(),
            title: None,
            description: description.into(),
            when: Vec::new(),
            not_when: Vec::new(),
            examples: Vec::new(),
            counter_examples: Vec::new(),
            keywords: Vec::new(),
            relations: Vec::new(),
            effects: Effects::NONE,
            access: Access::default(),
            redactions: Vec::new(),
            limits: Limits::UNSET,
            handling: Handling::USUAL,
            allow: Vec::new(),
            parameters: parameters.into(),
            verbatim: false,
            parameter_rules: BTreeMap::new(),
            output: None,
            location: None,
        }
    }

    /// The first line of its description.
    ///
    /// ```
    /// # use skills_core::{serde_json::json, spec::SkillSpec};
    /// let spec = SkillSpec::new("ping", "Check a host.\n\nIt waits one second.", json!({}));
    /// assert_eq!(spec.summary(), "Check a host.");
    /// ```
    pub fn summary(&self) -> &str {
        self.description.lines().next().unwrap_or_default()
    }
}

/// Who may call a skill. By default, anyone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Access {
    /// The caller needs every one of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    /// The only agents that may call it. With none listed, all may.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// Agents that may not call it, whatever else allows them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deny_agents: Vec<String>,
    /// Each call needs the host's approval.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub confirm: bool,
}

impl Access {
    /// Whether nothing is restricted.
    pub fn is_open(&self) -> bool {
        *self == Self::default()
    }

    /// Whether `agents` and `deny_agents` let this agent in.
    #[inline]
    pub fn admits(&self, agent: &str) -> bool {
        let is_in = |list: &[String]| list.iter().any(|listed| listed == agent);
        (self.agents.is_empty() || is_in(&self.agents)) && !is_in(&self.deny_agents)
    }
}

/// Such as `needs the scope order:write; needs approval`, or `open to all`.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [
            (if self.scopes.len() == 1 { "needs the scope" } else { "needs the scopes" }, &self.scopes),
            ("only for", &self.agents),
            ("not for", &self.deny_agents),
        ];
        let clauses: Vec<_> = (lists.into_iter().filter(|(_, names)| !names.is_empty()))
            .map(|(label, names)| format!("{label} {}", names.join(", ")))
            .chain(self.confirm.then(|| "needs approval".into()))
            .collect();
        f.write_str(&if clauses.is_empty() { "open to all".into() } else { clauses.join("; ") })
    }
}

/// A field of a result that reads `[hidden]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Redaction {
    /// Keys joined by dots. Lists are passed through, and `*` stands for every key.
    pub path: String,
    /// The scope that reveals it. Without one, nobody sees it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unless: Option<String>,
}

impl Redaction {
    /// Whether the field is hidden from this caller.
    pub fn applies_to(&self, caller: &Caller) -> bool {
        self.unless.as_ref().is_none_or(|scope| !caller.has_scope(scope))
    }
}

/// What holds for one parameter beyond its schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ParameterRules {
    /// Its value is never echoed, and is scrubbed from errors.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// It is taken from this key of the caller's context, and the model may not send it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inject: Option<String>,
    /// It is taken from this key of the caller's context when the model leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_from: Option<String>,
    /// Only callers with this scope see it or may send it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// With `inject` or `default_from`: the skill can also run without it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

/// Something that a user might say, and the arguments that it calls for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The user's words.
    pub utterance: String,
    /// A JSON object.
    #[serde(serialize_with = "crate::schema::serialize_sorted")]
    pub arguments: Value,
}

/// A link from one skill to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relation {
    /// What the link means.
    pub kind: RelationKind,
    /// The other skill's name.
    pub skill: String,
    /// The condition, for [`RelationKind::PreferOver`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
}

/// What a [`Relation`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    /// The two are often used together.
    PairsWith,
    /// The other should be called first.
    Requires,
    /// Where both could serve, this one is better.
    PreferOver,
}

/// What a call does to the world. A skill has effects unless it is `read_only`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(clippy::struct_excessive_bools, reason = "each is a claim that the author makes or does not")]
pub struct Effects {
    /// It changes nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// Repeating a call changes nothing more.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub idempotent: bool,
    /// It may delete or overwrite.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub destructive: bool,
    /// It reaches outside the host's own systems.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub open_world: bool,
}

impl Effects {
    /// No claim is made.
    pub const NONE: Self =
        Self { read_only: false, idempotent: false, destructive: false, open_world: false };

    /// Whether a call whose fate is unknown can simply be made again.
    pub fn safe_to_repeat(self) -> bool {
        self.read_only || self.idempotent
    }
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    /// The path, as the compiler or the user gave it.
    pub file: Cow<'static, str>,
    /// Counted from 1.
    pub line: u32,
}

impl Location {
    /// That line of that file.
    pub fn new(file: impl Into<Cow<'static, str>>, line: u32) -> Self {
        Self { file: file.into(), line }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Such as `read-only` or `has effects, idempotent`.
impl fmt::Display for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.read_only { "read-only" } else { "has effects" })?;
        let claims = [
            (self.destructive, "destructive"),
            (self.idempotent, "idempotent"),
            (self.open_world, "open-world"),
        ];
        claims.into_iter().filter(|(holds, _)| *holds).try_for_each(|(_, claim)| write!(f, ", {claim}"))
    }
}
