//! Questions about a parameter's type that the compiler answers, so that aliases do not matter.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use super::Bound;
use crate::{Caller, State};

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
    /// Only its schema can tell, so `Registry::check` has to.
    Unknown,
}

impl Kind {
    pub const fn may_be_number(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Float { .. } | Self::Unknown)
    }

    pub const fn may_be_text(self) -> bool {
        matches!(self, Self::Text | Self::Unknown)
    }

    pub const fn may_have_length(self) -> bool {
        matches!(self, Self::Text | Self::Collection | Self::Unknown)
    }

    pub const fn may_be_struct(self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub const fn holds(self, bound: Bound) -> bool {
        match self {
            Self::Integer { min, max } => bound.is_integer() && min <= bound.0 && bound.0 <= max,
            Self::Float { max } => bound.1.abs() <= max,
            _ => true,
        }
    }
}

pub trait Known {
    const KIND: Kind;
}

pub trait Injected {}

impl<T> Injected for State<T> {}
impl Injected for Caller {}

impl<T: Known> Probe<T> {
    pub const KIND: Kind = T::KIND;
}

impl<T: Injected> Probe<T> {
    pub const INJECTED: bool = true;
}

impl<T> Probe<Option<T>> {
    pub const IS_OPTION: bool = true;
}

pub trait UnknownType {
    const KIND: Kind = Kind::Unknown;
    const INJECTED: bool = false;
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
known!(Kind::Bool => [] bool);
known!(Kind::Text => [] String, [] str, [] char, [] PathBuf, [] Cow<'_, str>);
known!(Kind::Collection => [T] Vec<T>, [T] [T], [T] VecDeque<T>, [T, const N: usize] [T; N], [T] BTreeSet<T>,
    [T, S] HashSet<T, S>, [K, V] BTreeMap<K, V>, [K, V, S] HashMap<K, V, S>);
known!(T::KIND => [T: Known] Option<T>, [T: Known + ?Sized] Box<T>, [T: Known + ?Sized] Arc<T>);
