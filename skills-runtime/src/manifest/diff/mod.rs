//! What changed between two manifests, and whether callers will notice.

mod narrowing;
mod results;

use std::fmt;

use semver::Version;
use serde::Serialize;
use serde_json::Value;
use skills_core::__private::keywords::each_child_mut;
use skills_core::spec::{Access, Limit, Rate, Redaction, SkillSpec};

use super::Manifest;
use crate::schema;

/// How much a [`Change`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    /// A call that worked may be refused, or its result may lack something.
    Breaking,
    /// Every call that worked still does.
    Compatible,
    /// Only what the model reads has changed.
    Wording,
}

/// One difference in one skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The skill's name.
    pub skill: String,
    /// How much it matters.
    pub impact: Impact,
    /// What changed.
    pub message: String,
    /// Whether the skill's version tells of a break: its major number rose, or below 1.0 its minor one.
    pub has_major_bump: bool,
}

/// Every difference between two manifests, the breaking ones first. From [`Manifest::diff`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diff(Vec<Change>);

impl Diff {
    /// The differences.
    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    /// Whether something breaks with no major version bump to tell of it.
    pub fn breaks_silently(&self) -> bool {
        self.0.iter().any(|change| change.impact == Impact::Breaking && !change.has_major_bump)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.impact {
            Impact::Breaking if self.has_major_bump => "breaking, with a major bump",
            Impact::Breaking => "breaking",
            Impact::Compatible => "compatible",
            Impact::Wording => "wording",
        };
        write!(f, "{label}: `{}`: {}", self.skill.escape_debug(), self.message)
    }
}

impl Manifest {
    /// What changed from this manifest to `new`.
    ///
    /// A change is called compatible only where that can be shown. One that cannot be judged, such
    /// as a pattern rewritten, counts as breaking.
    pub fn diff(&self, new: &Self) -> Diff {
        let mut changes = Vec::new();
        let alone = |spec: &SkillSpec, impact, message: &str| Change {
            skill: spec.name.clone(),
            impact,
            message: message.into(),
            has_major_bump: false,
        };
        for old in &self.skills {
            match successor(old, new.versions_of(&old.name)) {
                Some(new) => compare(old, new, &mut changes),
                None => changes.push(alone(old, Impact::Breaking, "the skill was removed")),
            }
        }
        for added in &new.skills {
            let olds = self.versions_of(&added.name);
            if olds.iter().any(|old| {
                successor(old, new.versions_of(&old.name)).is_some_and(|next| next.version == added.version)
            }) {
                continue;
            }
            match olds.iter().rfind(|old| version(old) < version(added)) {
                Some(old) => compare(old, added, &mut changes),
                None => changes.push(alone(
                    added,
                    Impact::Compatible,
                    &format!("version {} was added", added.version),
                )),
            }
        }
        changes.sort_by(|a, b| (a.impact, &a.skill).cmp(&(b.impact, &b.skill)));
        changes.dedup();
        Diff(changes)
    }

    fn versions_of(&self, name: &str) -> &[SkillSpec] {
        super::versions_of(&self.skills, name, |spec| &spec.name)
    }
}

fn version(spec: &SkillSpec) -> Option<Version> {
    Version::parse(&spec.version).ok()
}

/// Versions with the same line are compatible.
fn line(spec: &SkillSpec) -> Option<(u64, u64)> {
    version(spec).map(|version| (version.major, if version.major == 0 { version.minor } else { 0 }))
}

/// What the callers of `old` get now.
fn successor<'a>(old: &SkillSpec, candidates: &'a [SkillSpec]) -> Option<&'a SkillSpec> {
    (candidates.iter().find(|new| new.version == old.version))
        .or_else(|| candidates.iter().rfind(|new| line(new) == line(old)))
        .or(candidates.last())
}

fn compare(old: &SkillSpec, new: &SkillSpec, changes: &mut Vec<Change>) {
    let has_major_bump = line(new) > line(old);
    let before = changes.len();
    let mut note = |impact, message: String| {
        changes.push(Change { skill: new.name.clone(), impact, message, has_major_bump });
    };
    if old.version != new.version {
        let impact = if version(new) < version(old) { Impact::Breaking } else { Impact::Compatible };
        note(impact, format!("the version went from {} to {}", old.version, new.version));
    }
    if old.parameters != new.parameters {
        parameters(old.parameters.as_value(), new.parameters.as_value(), &mut note);
    }
    if old.output != new.output {
        results::compare(old.output.as_ref(), new.output.as_ref(), &mut note);
    }
    if old.effects != new.effects {
        let (was, is) = (old.effects, new.effects);
        let is_riskier = (was.read_only && !is.read_only) || (was.safe_to_repeat() && !is.safe_to_repeat());
        note(
            if is_riskier { Impact::Breaking } else { Impact::Compatible },
            format!("it went from \"{was}\" to \"{is}\""),
        );
    }
    if old.access != new.access {
        let impact =
            if is_stricter(&old.access, &new.access) { Impact::Breaking } else { Impact::Compatible };
        note(impact, format!("its access went from \"{}\" to \"{}\"", old.access, new.access));
    }
    for (from, to, impact, what) in
        [(old, new, Impact::Breaking, "now"), (new, old, Impact::Compatible, "no longer")]
    {
        for Redaction { path, unless } in to.redactions.iter().filter(|held| !from.redactions.contains(held))
        {
            let whom = unless.as_ref().map_or("all".into(), |scope| format!("callers without `{scope}`"));
            note(impact, format!("the result field `{path}` is {what} hidden from {whom}"));
        }
    }
    for (name, rules) in
        new.parameter_rules.iter().filter(|(name, rules)| old.parameter_rules.get(*name) != Some(rules))
    {
        // A host that does not set the key would now see calls fail.
        let needs_context =
            !rules.optional && rules.inject.as_ref().or(rules.default_from.as_ref()).is_some();
        let had_scope = old.parameter_rules.get(name).and_then(|rules| rules.scope.as_ref());
        let existed = old.parameters.properties().iter().any(|(key, _)| key == name);
        let needs_scope = existed && rules.scope.is_some() && rules.scope.as_ref() != had_scope;
        note(
            if needs_context || needs_scope { Impact::Breaking } else { Impact::Compatible },
            format!("the rules of `{name}` changed"),
        );
    }
    if old.limits != new.limits {
        let impact =
            if is_slower(old.limits.rate, new.limits.rate) { Impact::Breaking } else { Impact::Compatible };
        note(impact, "its limits changed".into());
    }
    if old.handling.background != new.handling.background {
        let answer = if new.handling.background { "a task" } else { "its result" };
        note(Impact::Breaking, format!("it now answers with {answer}"));
    } else if old.handling != new.handling {
        note(Impact::Compatible, "the handling of its calls changed".into());
    }
    let reworded = [
        (old.title != new.title || old.description != new.description, "description"),
        (old.when != new.when || old.not_when != new.not_when || old.keywords != new.keywords, "triggers"),
        (old.examples != new.examples || old.counter_examples != new.counter_examples, "examples"),
        (old.relations != new.relations, "relations"),
    ];
    for (_, part) in reworded.into_iter().filter(|(differs, _)| *differs) {
        note(Impact::Wording, format!("its {part} changed"));
    }
    // Whatever else differs, the file is not the one that would be written now.
    if changes.len() == before && serde_json::to_string(old).ok() != serde_json::to_string(new).ok() {
        changes.push(Change {
            skill: new.name.clone(),
            impact: Impact::Wording,
            message: "its entry changed".into(),
            has_major_bump,
        });
    }
}

/// Whether a caller that kept to the old rate may now be refused.
fn is_slower(old: Option<Limit<Rate>>, new: Option<Limit<Rate>>) -> bool {
    let calls_by = |rate: Rate, other: Rate| u128::from(rate.calls.get()) * u128::from(other.per_ms);
    match (old, new) {
        (Some(Limit::Of(old)), Some(Limit::Of(new))) => {
            new.calls < old.calls || calls_by(new, old) < calls_by(old, new)
        }
        (_, new) => matches!(new, Some(Limit::Of(_))),
    }
}

/// Whether some caller that was let in may now be refused.
fn is_stricter(old: &Access, new: &Access) -> bool {
    let closes_to_others = old.agents.is_empty() && !new.agents.is_empty();
    let mut named = old.agents.iter().chain(&new.deny_agents);
    (new.confirm && !old.confirm)
        || new.scopes.iter().any(|scope| !old.scopes.contains(scope))
        || closes_to_others
        || named.any(|agent| old.admits(agent) && !new.admits(agent))
}

fn parameters(old: &Value, new: &Value, note: &mut impl FnMut(Impact, String)) {
    let (old_rules, new_rules) = (without_wording(old), without_wording(new));
    let normal =
        schema::for_arguments(&old_rules).and_then(|old| Ok((old, schema::for_arguments(&new_rules)?)));
    match normal {
        _ if old_rules == new_rules => {
            note(Impact::Wording, "the wording or order of its parameters changed".into());
        }
        Err(cause) => {
            note(Impact::Breaking, format!("its parameters changed, and a schema is invalid: {cause}"));
        }
        Ok((old, normal)) => {
            let losses = narrowing::losses(&old, &normal, &new_rules);
            if losses.is_empty() {
                note(Impact::Compatible, "its parameters changed, and take all that they took".into());
            }
            for loss in losses {
                note(Impact::Breaking, loss);
            }
        }
    }
}

/// Without what only the model reads. A default stays, since it changes what a call does.
fn without_wording(schema: &Value) -> Value {
    fn strip(schema: &mut Value) {
        if let Some(object) = schema.as_object_mut() {
            object.retain(|keyword, _| {
                !["description", "title", "examples", "$comment"].contains(&keyword.as_str())
            });
        }
        each_child_mut(schema, |_, child| strip(child));
    }
    let mut schema = schema.clone();
    strip(&mut schema);
    schema
}
