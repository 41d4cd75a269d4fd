//! The static record of one skill.

use std::any::{Any, TypeId};
use std::num::NonZero;

use serde_json::Value;

use super::{Call, Job, SchemaFn};
use crate::spec::{Access, Effects, Handling, Limits, Location, Redaction, Relation, RelationKind};
use crate::tape::{self, DecodeError, Node};

/// A default or an example as JSON, or why it has no JSON form.
pub type Shown = fn() -> Result<Value, serde_json::Error>;

pub struct Descriptor {
    pub name: &'static str,
    pub version: &'static str,
    pub title: Option<&'static str>,
    /// Stands as written, where `docs` is a doc comment that has to be read first.
    pub description: Option<&'static str>,
    pub docs: &'static str,
    pub when: &'static [&'static str],
    pub not_when: &'static [&'static str],
    pub examples: &'static [ExampleDecl],
    pub counter_examples: &'static [&'static str],
    pub keywords: &'static [&'static str],
    pub relations: &'static [RelationDecl],
    pub effects: Effects,
    pub scopes: &'static [&'static str],
    pub agents: &'static [&'static str],
    pub deny_agents: &'static [&'static str],
    pub confirm: bool,
    /// Each path, and the scope that reveals it.
    pub redactions: &'static [(&'static str, Option<&'static str>)],
    pub limits: &'static Limits,
    pub handling: Handling,
    pub execution: Execution,
    pub show_errors: bool,
    pub allow: &'static [&'static str],
    pub params: &'static [Param],
    pub output: fn() -> Option<SchemaFn>,
    /// The function item, whose type is how relations find this skill.
    pub function: &'static (dyn Any + Sync),
    /// `None` when an argument does not decode, and [`Call::refusals`] says why; or when a `check` objects.
    pub bind: fn(&Call<'_>) -> Option<Job>,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
}

impl Descriptor {
    pub const BASE: Self = Self {
        name: "",
        version: "1.0.0",
        title: None,
        description: None,
        docs: "",
        when: &[],
        not_when: &[],
        examples: &[],
        counter_examples: &[],
        keywords: &[],
        relations: &[],
        effects: Effects::NONE,
        scopes: &[],
        agents: &[],
        deny_agents: &[],
        confirm: false,
        redactions: &[],
        limits: &Limits::UNSET,
        handling: Handling::USUAL,
        execution: Execution::Executor,
        show_errors: false,
        allow: &[],
        params: &[],
        output: || None,
        function: &(),
        bind: |_| None,
        module: "",
        file: "",
        line: 0,
    };

    pub fn crate_name(&self) -> &'static str {
        super::link::crate_of(self.module)
    }

    pub fn location(&self) -> Location {
        Location::new(self.file, self.line)
    }

    pub fn access(&self) -> Access {
        let [scopes, agents, deny_agents] = [self.scopes, self.agents, self.deny_agents].map(owned);
        Access { scopes, agents, deny_agents, confirm: self.confirm }
    }

    pub fn redactions(&self) -> Vec<Redaction> {
        (self.redactions.iter())
            .map(|&(path, unless)| Redaction { path: path.into(), unless: unless.map(Into::into) })
            .collect()
    }

    pub fn function_id(&self) -> TypeId {
        (self.function as &dyn Any).type_id()
    }

    /// The relations whose targets `name_of` knows.
    pub fn relations<'a>(
        &self,
        name_of: impl Fn(TypeId) -> Option<&'a str>,
    ) -> impl Iterator<Item = Relation> {
        self.relations.iter().filter_map(move |decl| {
            Some(Relation {
                kind: decl.kind,
                skill: name_of(decl.target_id())?.into(),
                when: decl.when.map(Into::into),
            })
        })
    }

    /// The parameters that are decoded from JSON, each with its position among all of them.
    pub fn value_params(&self) -> impl Iterator<Item = (usize, &'static Param, &'static ValueType)> {
        self.params.iter().enumerate().filter_map(|(index, param)| match &param.ty {
            ParamType::Value(ty) => Some((index, param, ty)),
            ParamType::State { .. } | ParamType::Provided => None,
        })
    }
}

pub(crate) fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// # Panics
/// On zero, which the macro has refused.
pub const fn count(count: u32) -> NonZero<u32> {
    NonZero::new(count).unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Execution {
    Executor,
    BlockingPool,
}

pub struct ExampleDecl {
    pub utterance: &'static str,
    /// By the parameter's position.
    pub arguments: &'static [(usize, Shown)],
}

pub struct RelationDecl {
    pub kind: RelationKind,
    pub path: &'static str,
    pub target: &'static (dyn Any + Sync),
    pub when: Option<&'static str>,
}

impl RelationDecl {
    pub fn target_id(&self) -> TypeId {
        (self.target as &dyn Any).type_id()
    }
}

pub struct Param {
    /// The name on the wire.
    pub name: &'static str,
    pub docs: &'static str,
    pub ty: ParamType,
    pub is_option: bool,
    pub flatten: bool,
    pub constraints: &'static [Constraint],
    pub default: Option<Shown>,
    pub examples: &'static [Shown],
    pub source: Option<&'static str>,
    pub secret: bool,
    pub inject: Option<&'static str>,
    pub default_from: Option<&'static str>,
    pub scope: Option<&'static str>,
}

impl Param {
    pub fn is_optional(&self) -> bool {
        self.is_option || self.default.is_some()
    }

    /// Whether its default applies.
    pub fn is_left_out(&self, arguments: Node<'_>) -> bool {
        let keeps_null = || matches!(&self.ty, ParamType::Value(ty) if tape::is_nested_option((ty.name)()));
        arguments.get(self.name).is_none_or(|value| value.is_null() && !keeps_null())
    }

    /// Cheaper to compile than filling in `BASE`.
    pub const fn plain(name: &'static str, docs: &'static str, ty: ParamType, is_option: bool) -> Self {
        Self { name, docs, ty, is_option, ..Self::BASE }
    }

    pub const BASE: Self = Self {
        name: "",
        docs: "",
        ty: ParamType::Provided,
        is_option: false,
        flatten: false,
        constraints: &[],
        default: None,
        examples: &[],
        source: None,
        secret: false,
        inject: None,
        default_from: None,
        scope: None,
    };
}

pub enum ParamType {
    Value(ValueType),
    State {
        id: fn() -> TypeId,
        name: fn() -> &'static str,
    },
    /// The caller, or a signal.
    Provided,
}

pub struct ValueType {
    pub schema: SchemaFn,
    /// Decodes and drops the value.
    pub decode: fn(Node<'_>) -> Result<(), DecodeError>,
    pub name: fn() -> &'static str,
}

#[derive(Clone, Copy)]
pub enum Constraint {
    Min(Bound),
    Max(Bound),
    MinLen(usize),
    MaxLen(usize),
    Pattern(&'static str),
    Format(&'static str),
}

/// A numeric constant of any type, cast both ways, since a `const` cannot ask which type it has.
#[derive(Clone, Copy)]
pub struct Bound(pub i128, pub f64);

#[allow(
    clippy::cast_precision_loss,
    clippy::float_cmp,
    reason = "the two casts agree exactly for an integer"
)]
impl Bound {
    pub const fn is_integer(self) -> bool {
        self.0 as f64 == self.1
    }

    pub const fn exceeds(self, other: Self) -> bool {
        if self.is_integer() && other.is_integer() { self.0 > other.0 } else { self.1 > other.1 }
    }

    pub(crate) fn to_value(self) -> Value {
        match (i64::try_from(self.0), u64::try_from(self.0)) {
            (Ok(integer), _) if self.is_integer() => integer.into(),
            (_, Ok(integer)) if self.is_integer() => integer.into(),
            _ => self.1.into(),
        }
    }
}
