//! Questions about a parameter's type that the compiler answers, so that aliases do not matter.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use super::Bound;
use crate::{Caller, Cancellation, Progress, State};

/// Inherent items win over a trait's, so each answer is an inherent item for the types that it is
/// true of, with a trait as the fallback. It works only where `T` is concrete.
pub struct Probe<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

#[derive(Clone, Copy)]
pub enum Kind {
    Integer {
        min: i128,
        max: i128,
    },
    Float {
        max: f64,
    },
    Text,
    Collection,
    Bool,
    /// State, the caller or a signal.
    Injected,
    /// Only its schema can tell, so `Registry::check` has to.
    Unknown,
}

/// Fails the build from a constant. One call is far cheaper to compile than an `assert!` in place.
#[track_caller]
pub const fn require(condition: bool, message: &str) {
    assert!(condition, "{}", message);
}

/// Each `takes_` fails the build if the type does not.
impl Kind {
    #[track_caller]
    pub const fn takes_keys(self) {
        require(
            !matches!(self, Self::Injected),
            "the host provides this parameter and the model never sees it; remove `#[param]`",
        );
    }

    #[track_caller]
    pub const fn takes_bound(self, bound: Bound) {
        let holds = match self {
            Self::Integer { min, max } => bound.is_integer() && min <= bound.0 && bound.0 <= max,
            Self::Float { max } => bound.1.abs() <= max,
            Self::Unknown | Self::Injected => true,
            _ => panic!("`min` and `max` are for numbers; for a length, write `min_len` or `max_len`"),
        };
        require(holds, "this bound is not a value of the parameter's type; change the bound or the type");
    }

    #[track_caller]
    pub const fn takes_length(self) {
        let fits = matches!(self, Self::Text | Self::Collection | Self::Unknown | Self::Injected);
        require(
            fits,
            "`min_len` and `max_len` are for text, lists and maps; for a number, write `min` or `max`",
        );
    }

    #[track_caller]
    pub const fn takes_pattern(self) {
        let fits = matches!(self, Self::Text | Self::Unknown | Self::Injected);
        require(
            fits,
            "`pattern` and `format` are for text; remove it, or for a list, give the items a type that has it",
        );
    }

    pub const fn is_injected(self) -> bool {
        matches!(self, Self::Injected)
    }

    pub const fn may_be_struct(self) -> bool {
        matches!(self, Self::Unknown | Self::Injected)
    }
}

pub trait Known {
    const KIND: Kind;
}

impl<T: Known> Probe<T> {
    pub const KIND: Kind = T::KIND;
}

impl<T> Probe<Option<T>> {
    pub const IS_OPTION: bool = true;
}

pub trait UnknownType {
    const KIND: Kind = Kind::Unknown;

    const IS_OPTION: bool = false;
}

impl<T: ?Sized> UnknownType for Probe<T> {}

macro_rules! known {
    ($kind:expr => $([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Known for $ty {
            const KIND: Kind = $kind;
        }
    )*};
}

macro_rules! known_integers {
    ($($ty:ty)*) => {$(
        known!(Kind::Integer { min: <$ty>::MIN as i128, max: <$ty>::MAX as i128 } => [] $ty);
        known!(Kind::Integer { min: Self::MIN.get() as i128, max: Self::MAX.get() as i128 } => [] NonZero<$ty>);
    )*};
}

known_integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
// Integers travel as 64 bits.
known!(Kind::Integer { min: i64::MIN as i128, max: u64::MAX as i128 } => [] i128);
known!(u64::KIND => [] u128);
known!(Kind::Float { max: f32::MAX as f64 } => [] f32);
known!(Kind::Float { max: f64::MAX } => [] f64);
known!(Kind::Injected => [T] State<T>, [] Caller, [] Cancellation, [] Progress);
known!(Kind::Bool => [] bool);
known!(Kind::Text => [] String, [] str, [] char, [] PathBuf, [] Cow<'_, str>);
known!(Kind::Collection => [T] Vec<T>, [T] [T], [T] VecDeque<T>, [T, const N: usize] [T; N], [T] BTreeSet<T>,
    [T, S] HashSet<T, S>, [K, V] BTreeMap<K, V>, [K, V, S] HashMap<K, V, S>);
known!(T::KIND => [T: Known] Option<T>, [T: Known + ?Sized] Box<T>, [T: Known + ?Sized] Arc<T>);
