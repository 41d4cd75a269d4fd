//! Defaults and examples: Rust expressions, with a few conversions that spare the author noise.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::{Caller, Cancellation, Progress, State};

#[diagnostic::on_unimplemented(
    message = "this value does not fit a parameter of type `{Self}`",
    label = "has the type `{Given}`"
)]
pub trait Accepts<Given> {
    fn accept(given: Given) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T> Accepts<T> for T {
    fn accept(given: T) -> T {
        given
    }
}

#[diagnostic::do_not_recommend]
impl<T> Accepts<T> for Option<T> {
    fn accept(given: T) -> Self {
        Some(given)
    }
}

macro_rules! accepts_text {
    ($($ty:ty),*; |$text:ident| $convert:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl Accepts<&'static str> for $ty {
            fn accept($text: &'static str) -> Self {
                $convert
            }
        }

        #[diagnostic::do_not_recommend]
        impl Accepts<&'static str> for Option<$ty> {
            fn accept(given: &'static str) -> Self {
                Some(<$ty>::accept(given))
            }
        }
    )*};
}

accepts_text!(String, Box<str>, Cow<'static, str>, PathBuf; |text| text.into());
accepts_text!(Box<Path>; |text| Path::new(text).into());

/// Takes `[a, b]` or `vec![a, b]`, whose items are converted one by one.
#[diagnostic::on_unimplemented(
    message = "this list does not fit a parameter of type `{Self}`",
    label = "a list of {N}"
)]
pub trait AcceptsList<const N: usize> {
    type Item;

    fn accept_list(items: [Self::Item; N]) -> Self;
}

macro_rules! accepts_list {
    ($([$($generics:tt)*] $ty:ty => |$items:ident| $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, const N: usize> AcceptsList<N> for $ty {
            type Item = T;

            fn accept_list($items: [T; N]) -> Self {
                $convert
            }
        }
    )*};
}

accepts_list! {
    [T] [T; N] => |items| items;
    [T] Vec<T> => |items| items.into();
    [T] Box<[T]> => |items| items.into();
    [T] VecDeque<T> => |items| items.into();
    [T: Ord] BTreeSet<T> => |items| items.into();
    [T: Eq + Hash, S: BuildHasher + Default] HashSet<T, S> => |items| items.into_iter().collect();
    [T, L: AcceptsList<N, Item = T>] Option<L> => |items| Some(L::accept_list(items));
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` needs `Serialize` to be shown to the model as a default or an example",
    label = "cannot be written as JSON",
    note = "put `#[skill_type]` on your type, or derive `serde::Serialize`"
)]
pub trait Showable {
    fn show(self) -> Result<Value, serde_json::Error>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Showable for T {
    fn show(self) -> Result<Value, serde_json::Error> {
        // Through text, because `to_value` widens `0.1_f32` to 0.10000000149011612.
        serde_json::from_str(&serde_json::to_string(&self)?)
    }
}

pub fn show_flag<const FLAG: bool>() -> Result<Value, serde_json::Error> {
    FLAG.show()
}

pub fn show_count<const COUNT: u16>() -> Result<Value, serde_json::Error> {
    COUNT.show()
}

// Giving these a value is a mistake that an assertion reports, in better words than a missing trait.

macro_rules! never_shown {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Showable for $ty {
            fn show(self) -> Result<Value, serde_json::Error> {
                ().show()
            }
        }
    )*};
}

never_shown!([T] State<T>, [] Caller, [] Cancellation, [] Progress);
