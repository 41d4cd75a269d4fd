//! The static record of one skill.

use std::any::{Any, TypeId};
use std::num::NonZero;

use serde_json::Value;

use super::{Call, Job, ParamKey, ParamKeys, SchemaFn, SkillKey, SkillKeys};
use crate::spec::{Location, Relation, RelationKind};
use crate::tape::{self, DecodeError, Node};

/// A default or an example as JSON, or why it has no JSON form.
pub type Shown = fn() -> Result<Value, serde_json::Error>;

pub struct Descriptor {
    pub name: &'static str,
    pub docs: &'static str,
    pub given: &'static [SkillKey],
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
    pub fn keys(&self) -> SkillKeys {
        SkillKeys::of(self.given)
    }

    pub fn crate_name(&self) -> &'static str {
        super::link::crate_of(self.module)
    }

    pub fn location(&self) -> Location {
        Location::new(self.file, self.line)
    }

    pub fn function_id(&self) -> TypeId {
        (self.function as &dyn Any).type_id()
    }

    /// The relations whose targets `name_of` knows.
    pub fn relations<'a>(
        &self,
        name_of: impl Fn(TypeId) -> Option<&'a str>,
    ) -> impl Iterator<Item = Relation> {
        self.keys().relations.iter().filter_map(move |decl| {
            Some(Relation {
                kind: decl.kind,
                skill: name_of(decl.target_id())?.into(),
                when: decl.when.map(Into::into),
            })
        })
    }

    /// The parameters that are decoded from JSON, each with its position among all of them.
    pub fn value_params(&self) -> impl Iterator<Item = (usize, &'static Param, &'static ValueType)> {
        self.params.iter().enumerate().filter_map(|(index, param)| match param.ty {
            ParamType::Value(ty) => Some((index, param, ty)),
            ParamType::State { .. } | ParamType::Provided => None,
        })
    }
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
    pub ty: &'static ParamType,
    pub is_option: bool,
    pub given: &'static [ParamKey],
}

impl Param {
    #[inline]
    pub fn keys(&self) -> ParamKeys {
        ParamKeys::of(self.given)
    }

    pub fn is_optional(&self) -> bool {
        self.is_option || self.keys().default.is_some()
    }

    /// Whether its default applies.
    pub fn is_left_out(&self, arguments: Node<'_>) -> bool {
        let keeps_null = || matches!(self.ty, ParamType::Value(ty) if tape::is_nested_option((ty.name)()));
        arguments.get(self.name).is_none_or(|value| value.is_null() && !keeps_null())
    }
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

/// A numeric constant of any type, cast both ways, since a `const` cannot ask which type it has.
#[derive(Clone, Copy)]
pub struct Bound(pub i128, pub f64);

#[allow(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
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

    pub(crate) fn to_value(self, is_f32: bool) -> Value {
        let narrow = self.1 as f32;
        match (i64::try_from(self.0), u64::try_from(self.0)) {
            (Ok(integer), _) if self.is_integer() => integer.into(),
            (_, Ok(integer)) if self.is_integer() => integer.into(),
            // The cast has made 0.699999988 of a constant `0.7_f32`.
            _ if is_f32 && f64::from(narrow) == self.1 => narrow.to_string().parse().unwrap_or(self.1).into(),
            _ => self.1.into(),
        }
    }
}
