//! The skills that a dispatcher adds of its own accord, and which lists need them.

use serde_json::json;
use skills_core::spec::{Limit, SkillSpec};

/// A skill that a dispatcher has of its own accord.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuiltIn {
    /// Searches the skills that a list left out.
    FindSkills,
    /// Reads a task.
    QueryTaskResult,
    /// Reads the rest of a long result.
    ReadMore,
}

impl BuiltIn {
    pub(crate) const ALL: [Self; 3] = [Self::FindSkills, Self::QueryTaskResult, Self::ReadMore];
    const MAX_WAIT_SECONDS: u64 = 30;

    /// The one with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// What the model calls it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::FindSkills => "find_skills",
            Self::QueryTaskResult => "query_task_result",
            Self::ReadMore => "read_more",
        }
    }

    pub(crate) fn spec(self) -> SkillSpec {
        let text = |description: &str| json!({ "type": "string", "description": description });
        let (description, parameters) = match self {
            Self::FindSkills => (
                "Search for more tools. Only some are listed, so use this before you say that something cannot be done.",
                json!({
                    "type": "object",
                    "properties": { "query": text("What you need to do, in a few words.") },
                    "required": ["query"],
                }),
            ),
            Self::QueryTaskResult => (
                "Get the status, progress and result of a task that another tool started.",
                json!({
                    "type": "object",
                    "properties": {
                        "task_id": text("The id that the tool returned."),
                        "wait_seconds": {
                            "type": "integer", "minimum": 0, "maximum": Self::MAX_WAIT_SECONDS, "default": 0,
                            "description": "How long to wait for the task to end.",
                        },
                    },
                    "required": ["task_id"],
                }),
            ),
            Self::ReadMore => (
                "Get the next part of a tool's result that was cut. Use it only when a result gives a handle.",
                json!({
                    "type": "object",
                    "properties": { "handle": text("The handle at the end of that result.") },
                    "required": ["handle"],
                }),
            ),
        };
        let mut spec = SkillSpec::new(self.name(), description, parameters);
        spec.effects.read_only = true;
        spec.handling.repeatable = self == Self::QueryTaskResult;
        spec
    }

    /// Whether a call to this skill can lead the model here. `has_budget` is the dispatcher's default.
    pub(crate) fn follows(self, spec: &SkillSpec, has_budget: bool) -> bool {
        match self {
            Self::FindSkills => false,
            Self::QueryTaskResult => spec.handling.background,
            Self::ReadMore => {
                let kind = spec.output.as_ref().and_then(|output| output.as_value()["type"].as_str());
                spec.limits.max_output.map_or(has_budget, |limit| limit != Limit::None)
                    && !matches!(kind, Some("integer" | "number" | "boolean" | "null"))
            }
        }
    }
}
