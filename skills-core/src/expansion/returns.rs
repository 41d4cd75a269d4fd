//! From whatever a function returns to an [`Output`] or an [`Error`].

use std::any::type_name;
use std::borrow::Cow;
use std::convert::Infallible;
use std::fmt::{Debug, Display};
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

use super::Probe;
use crate::error::Cause;
use crate::{Classify, Content, Error};

/// A type's own schema. Asking for a reference to it would add 2 KB of code for each type.
pub type SchemaFn = fn(&mut SchemaGenerator) -> Schema;

/// Most results fit, and the allocator serves this size as quickly as a smaller one.
const RESULT_CAPACITY: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Nothing,
    Text(String),
    Json(String),
    Content(Content),
}

impl Output {
    pub fn json<T: Serialize + ?Sized>(value: &T) -> Result<Self, serde_json::Error> {
        let mut text = Vec::with_capacity(RESULT_CAPACITY);
        serde_json::to_writer(&mut text, value)?;
        String::from_utf8(text).map(Self::Json).map_err(serde::ser::Error::custom)
    }
}

pub type Splitter<R, T, E> = fn(R) -> Result<T, E>;

pub struct Encoder<T> {
    pub encode: fn(T) -> Result<Output, serde_json::Error>,
    pub schema: Option<SchemaFn>,
}

/// # Panics
/// When the result has no JSON form. That is a bug in the skill, which must be contained and
/// hidden like any other, even where returned errors are shown.
#[inline]
#[allow(clippy::needless_pass_by_value, reason = "the expansion is shorter without borrows")]
pub fn finish<R, T, E>(
    returned: R,
    split: Splitter<R, T, E>,
    encoder: Encoder<T>,
    classify: fn(E) -> Error,
) -> Result<Output, Error> {
    match split(returned) {
        Ok(value) => Ok((encoder.encode)(value).expect("the result cannot be written as JSON")),
        Err(error) => Err(classify(error)),
    }
}

// First question: is it a `Result`?

/// How to split what is returned, and the types of its value and its error.
type Parts<R, T, E> = (Splitter<R, T, E>, Probe<T>, Probe<E>);

impl<T, E> Probe<Result<T, E>> {
    pub fn skill_parts() -> Parts<Result<T, E>, T, E> {
        (|returned| returned, Probe::NEW, Probe::NEW)
    }
}

pub trait NotResult<T> {
    fn skill_parts() -> Parts<T, T, Infallible> {
        (Ok, Probe::NEW, Probe::NEW)
    }
}

impl<T> NotResult<T> for Probe<T> {}

// Second question: is the value sent as it is, or as JSON?

pub trait Verbatim {
    fn into_output(self) -> Output;
}

macro_rules! verbatim {
    ($($ty:ty),* => |$value:pat_param| $output:expr) => {$(
        impl Verbatim for $ty {
            fn into_output(self) -> Output {
                let $value = self;
                $output
            }
        }
    )*};
}

verbatim!(() => |()| Output::Nothing);
verbatim!(Content => |content| Output::Content(content));
verbatim!(String => |text| Output::Text(text));
verbatim!(&String, &str, Box<str>, Cow<'_, str> => |text| Output::Text(text.into()));
verbatim!(Arc<str> => |text| Output::Text(text.as_ref().into()));

impl<T: Verbatim> Probe<T> {
    pub fn skill_encoder(self) -> Encoder<T> {
        Encoder { encode: |value| Ok(value.into_output()), schema: None }
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a skill's result",
    label = "needs `Serialize` and `JsonSchema`",
    note = "put `#[skill_type]` on your type, or derive `serde::Serialize` and `schemars::JsonSchema` (schemars 1)"
)]
pub trait Returnable: Sized {
    const ENCODER: Encoder<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> Returnable for T {
    const ENCODER: Encoder<T> =
        Encoder { encode: |value| Output::json(&value), schema: Some(T::json_schema) };
}

pub trait JsonValue<T>: Sized {
    fn skill_encoder(self) -> Encoder<T>
    where
        T: Returnable,
    {
        T::ENCODER
    }
}

impl<T> JsonValue<T> for Probe<T> {}

// Third question: what does the error know about itself? The expansion asks through five
// references, and method lookup takes them off one at a time, so the first rung that fits wins.

macro_rules! error_rung {
    ($name:ident for $probe:ty where [$($bounds:tt)*] $convert:expr) => {
        pub trait $name<E> {
            fn skill_classifier(&self) -> fn(E) -> Error;
        }

        impl<E: $($bounds)*> $name<E> for $probe {
            fn skill_classifier(&self) -> fn(E) -> Error {
                $convert
            }
        }
    };
}

error_rung!(ClassifiedError for &&&&Probe<E> where [Classify] E::classify);
error_rung!(StdError for &&&Probe<E> where [Into<Cause>] |error| Error::internal(error));
error_rung!(DisplayError for &&Probe<E> where [Display] |error| Error::internal(error.to_string()));
error_rung!(DebugError for &Probe<E> where [Debug] |error| Error::internal(format!("{error:?}")));
error_rung!(AnyError for Probe<E> where [Sized] |_| Error::internal(type_name::<E>()));
