//! What each provider takes. The walker and the limits read these tables and know no provider.

use std::fmt;

use super::Provider;

#[derive(Clone, Copy)]
pub(crate) struct NameRule {
    /// Besides ASCII letters and digits.
    punctuation: &'static str,
    max_len: usize,
    starts_with_letter: bool,
}

impl NameRule {
    /// Every provider takes such a name.
    pub const PORTABLE: Self = Self { punctuation: "_-", max_len: 64, starts_with_letter: true };

    const fn new(punctuation: &'static str, max_len: usize) -> Self {
        Self { punctuation, max_len, starts_with_letter: false }
    }

    pub fn allows(self, name: &str) -> bool {
        (1..=self.max_len).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || self.punctuation.contains(c))
            && (!self.starts_with_letter || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
    }
}

impl fmt::Display for NameRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = if self.starts_with_letter { ", starting with a letter or `_`" } else { "" };
        write!(f, "1 to {} ASCII letters, digits or any of `{}`{start}", self.max_len, self.punctuation)
    }
}

pub(super) struct ProviderRules {
    pub title: &'static str,
    pub name: NameRule,
    pub parameter_name: Option<NameRule>,
    pub max_tools: Option<usize>,
    pub max_description_chars: Option<usize>,
    pub has_input_examples: bool,
    pub plain: &'static SchemaRules,
    pub strict: Option<&'static SchemaRules>,
}

impl Provider {
    pub(super) const fn rules(self) -> ProviderRules {
        const OPENAI: ProviderRules = ProviderRules {
            title: "OpenAI",
            name: NameRule::new("_-", 64),
            parameter_name: None,
            max_tools: None,
            max_description_chars: None,
            has_input_examples: false,
            plain: &OPENAI_PLAIN,
            strict: Some(&OPENAI_STRICT),
        };
        const ANTHROPIC: ProviderRules = ProviderRules {
            title: "Anthropic",
            name: NameRule::new("_-", 128),
            parameter_name: Some(NameRule::new("_.-", 64)),
            has_input_examples: true,
            plain: &PLAIN,
            strict: Some(&ANTHROPIC_STRICT),
            ..OPENAI
        };
        match self {
            Self::OpenAi => {
                ProviderRules { max_tools: Some(128), max_description_chars: Some(1024), ..OPENAI }
            }
            Self::OpenAiResponses => OPENAI,
            Self::Anthropic => ANTHROPIC,
            // The schema goes on to the model's own provider, which is most often Anthropic.
            Self::Bedrock => {
                ProviderRules { title: "Bedrock", name: OPENAI.name, has_input_examples: false, ..ANTHROPIC }
            }
            Self::Gemini => ProviderRules {
                title: "Gemini",
                name: NameRule { starts_with_letter: true, ..NameRule::new("_.:-", 128) },
                max_tools: Some(512),
                plain: &GEMINI,
                strict: None,
                ..OPENAI
            },
            Self::Mcp => ProviderRules {
                title: "MCP",
                name: NameRule::new("_.-", 128),
                plain: &MCP,
                strict: None,
                ..OPENAI
            },
        }
    }
}

pub(super) struct SchemaRules {
    /// The constraints that it takes, besides types, structure and `enum`. `None` is all of them.
    pub constraints: Option<&'static [&'static str]>,
    pub annotations: Annotations,
    /// `None` is any format.
    pub formats: Option<&'static [&'static str]>,
    pub takes_pattern: fn(&str) -> bool,
    /// The largest `minItems` that it takes.
    pub max_min_items: u64,
    pub takes_in_enum: fn(&serde_json::Value) -> bool,
    /// Every schema has one type, or is nothing but a union or a reference.
    pub single_types: bool,
    pub recursion: Recursion,
    pub strict: Option<StrictRules>,
}

pub(super) enum Annotations {
    All,
    /// Besides `description`.
    Only(&'static [&'static str]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recursion {
    Allowed,
    ThroughOptionalKeys,
    Refused,
}

pub(super) struct StrictRules {
    /// Every key is required, so an optional one is offered `null`.
    pub requires_all: bool,
    pub per_tool: Usage,
    pub per_request: Usage,
}

/// What a strict schema is measured by; or, as a limit, the most of each.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub tools: usize,
    pub optional_keys: usize,
    pub unions: usize,
    pub properties: usize,
    pub depth: usize,
    pub enum_values: usize,
    pub name_chars: usize,
    pub large_enum_chars: usize,
}

const UNLIMITED: Usage = {
    let any = usize::MAX;
    Usage {
        tools: any,
        optional_keys: any,
        unions: any,
        properties: any,
        depth: any,
        enum_values: any,
        name_chars: any,
        large_enum_chars: any,
    }
};

const PLAIN: SchemaRules = SchemaRules {
    constraints: None,
    annotations: Annotations::Only(&["default", "examples"]),
    formats: None,
    takes_pattern: |_| true,
    max_min_items: u64::MAX,
    takes_in_enum: |_| true,
    single_types: false,
    recursion: Recursion::Allowed,
    strict: None,
};

const MCP: SchemaRules = SchemaRules { annotations: Annotations::All, ..PLAIN };

/// Servers that speak OpenAI's format turn a pattern into a grammar, and llama.cpp refuses one
/// that is not anchored at both ends.
const OPENAI_PLAIN: SchemaRules =
    SchemaRules { takes_pattern: |pattern| pattern.starts_with('^') && pattern.ends_with('$'), ..PLAIN };

const STRICT_FORMATS: [&str; 10] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"];

const OPENAI_STRICT: SchemaRules = SchemaRules {
    constraints: Some(&[
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "pattern",
        "format",
        "minItems",
        "maxItems",
    ]),
    annotations: Annotations::Only(&[]),
    // All but `uri`.
    formats: Some(STRICT_FORMATS.split_at(9).0),
    takes_in_enum: is_scalar,
    single_types: true,
    strict: Some(StrictRules {
        requires_all: true,
        per_tool: Usage {
            properties: 5_000,
            depth: 10,
            enum_values: 1_000,
            name_chars: 120_000,
            large_enum_chars: 15_000,
            ..UNLIMITED
        },
        per_request: UNLIMITED,
    }),
    ..OPENAI_PLAIN
};

const ANTHROPIC_STRICT: SchemaRules = SchemaRules {
    constraints: Some(&["pattern", "format", "minItems"]),
    annotations: Annotations::Only(&["default"]),
    formats: Some(&STRICT_FORMATS),
    takes_pattern: is_simple_pattern,
    max_min_items: 1,
    takes_in_enum: is_scalar,
    single_types: true,
    recursion: Recursion::Refused,
    strict: Some(StrictRules {
        requires_all: false,
        per_tool: UNLIMITED,
        per_request: Usage { tools: 20, optional_keys: 24, unions: 16, ..UNLIMITED },
    }),
};

const GEMINI: SchemaRules = SchemaRules {
    constraints: Some(&["minimum", "maximum", "format", "minItems", "maxItems", "prefixItems"]),
    annotations: Annotations::Only(&[]),
    takes_in_enum: |value| value.is_string() || value.is_number(),
    single_types: true,
    recursion: Recursion::ThroughOptionalKeys,
    ..PLAIN
};

fn is_scalar(value: &serde_json::Value) -> bool {
    !value.is_array() && !value.is_object()
}

/// No word boundary, Unicode class or large count. How large is not published, so 100 is refused.
fn is_simple_pattern(pattern: &str) -> bool {
    let counts =
        pattern.split('{').skip(1).flat_map(|rest| rest.split('}').next().unwrap_or_default().split(','));
    !["\\b", "\\B", "\\p", "\\P"].iter().any(|escape| pattern.contains(escape))
        && counts.filter_map(|count| count.parse::<u64>().ok()).all(|count| count < 100)
}
