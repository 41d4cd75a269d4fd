//! From validated arguments to the values that a function takes.

use std::any::{TypeId, type_name};
use std::cell::Cell;
use std::pin::Pin;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::returns::Splitter;
use super::{Descriptor, Encoder, Output, ParamType, ValueType, finish};
use crate::error::Failure;
use crate::state::States;
use crate::tape::{self, DecodeError, Node, Token};
use crate::{Caller, Cancellation, Error, Progress, State};

/// A bound call, ready to run. That of a sync function finishes in its first poll.
pub type Job = Pin<Box<dyn Future<Output = Result<Output, Error>> + Send>>;

#[inline]
pub fn job(future: impl Future<Output = Result<Output, Error>> + Send + 'static) -> Option<Job> {
    Some(Box::pin(future))
}

#[inline]
pub fn sync_job(run: impl FnOnce() -> Result<Output, Error> + Send + 'static) -> Option<Job> {
    job(async move { run() })
}

#[inline]
pub fn async_job<F: Future + Send + 'static, T: 'static, E: 'static>(
    future: F,
    split: Splitter<F::Output, T, E>,
    encoder: Encoder<T>,
    classify: fn(E) -> Error,
) -> Option<Job> {
    job(async move { finish(future.await, split, encoder, classify) })
}

macro_rules! takers {
    ($($name:ident($($ty:ident $offset:literal)*))*) => {$(
        /// Takes the parameters from position `first` on.
        #[inline]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        pub fn $name<$($ty),*>(call: &Call<'_>, first: usize, $($ty: fn(&Call<'_>, usize) -> Option<$ty>),*) -> Option<($($ty,)*)> {
            Some(($($ty(call, first + $offset)?,)*))
        }
    )*};
}

takers! {
    take1(A 0)
    take2(A 0 B 1)
    take3(A 0 B 1 C 2)
    take4(A 0 B 1 C 2 D 3)
    take5(A 0 B 1 C 2 D 3 E 4)
    take6(A 0 B 1 C 2 D 3 E 4 F 5)
    take7(A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    take8(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

/// Asked only by a skill that takes them, so that others pay nothing.
pub trait Signals {
    fn cancellation(&self) -> Cancellation;

    fn progress(&self) -> Progress;
}

/// Everything that a parameter can be taken from.
pub struct Call<'a> {
    pub descriptor: &'static Descriptor,
    pub arguments: Node<'a>,
    /// The keys of each flattened parameter, by its position.
    pub flattened: &'a [Vec<String>],
    pub caller: &'a Caller,
    pub states: &'a States,
    pub signals: &'a dyn Signals,
    /// Why a parameter's `check` refused the call.
    pub objection: Cell<Option<Error>>,
}

impl<'a> Call<'a> {
    /// Whether a `check` refused. A fault that names no place is put on its parameter.
    pub fn objects(&self, index: usize, verdict: Result<(), Error>) -> bool {
        let Err(mut error) = verdict else { return false };
        let param = &self.descriptor.params[index];
        let has_no_place = matches!(&*error.0, Failure::Invalid { path, .. } if path.is_empty());
        if has_no_place && !param.keys().flatten && param.keys().inject.is_none() {
            error = error.at(param.name);
        }
        self.objection.set(Some(error));
        true
    }

    fn lacks(&self, index: usize) -> bool {
        self.descriptor.params[index].is_left_out(self.arguments)
    }

    /// The parameter's value. That of a flattened one is gathered in `scratch`.
    fn value<'s>(&self, index: usize, scratch: &'s mut Vec<Token<'a>>) -> Node<'s> {
        let param = &self.descriptor.params[index];
        if param.keys().flatten {
            self.gathered(index, scratch)
        } else {
            self.arguments.get(param.name).unwrap_or(Node::new(&[Token::Absent]))
        }
    }

    #[inline(never)]
    fn gathered<'s>(&self, index: usize, scratch: &'s mut Vec<Token<'a>>) -> Node<'s> {
        tape::push_object(scratch, |tape| {
            let mut len = 0;
            for (key, value) in self.arguments.as_object().into_iter().flatten() {
                if self.flattened[index].iter().any(|own| own == key) {
                    tape.push(Token::Text(key));
                    value.copy_to(tape);
                    len += 1;
                }
            }
            len
        });
        Node::new(scratch)
    }

    /// Why each parameter that was sent and does not decode was refused, with paths from the root.
    /// Only parameters whose keys are all `is_sound` are tried.
    pub fn refusals(&self, is_sound: impl Fn(&str) -> bool) -> impl Iterator<Item = DecodeError> {
        self.descriptor.value_params().filter_map(move |(index, param, ty)| {
            let is_tried = if param.keys().flatten {
                self.flattened[index].iter().all(|key| is_sound(key))
            } else {
                is_sound(param.name) && !self.lacks(index)
            };
            let error = is_tried.then(|| (ty.decode)(self.value(index, &mut Vec::new())))?.err()?;
            Some(if param.keys().flatten { error } else { error.under_key(param.name) })
        })
    }
}

/// A type that a skill can take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a skill's parameter",
    label = "needs `Deserialize` and `JsonSchema`, or inside `State`, `Send` and `Sync`",
    note = "put `#[skill_type]` on your type, or derive `serde::Deserialize` and `schemars::JsonSchema` (schemars 1)",
    note = "take a value from the host as `State<T>`; to share it, use `Arc` and `Mutex` in place of `Rc` and `Cell`"
)]
pub trait Arg: Sized {
    const TYPE: &'static ParamType;

    fn take(call: &Call<'_>, index: usize) -> Option<Self>;

    /// `Some(None)` where the parameter's default applies.
    #[allow(clippy::option_option)]
    fn take_if_sent(call: &Call<'_>, index: usize) -> Option<Option<Self>> {
        if call.lacks(index) { Some(None) } else { Self::take(call, index).map(Some) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Arg for T {
    const TYPE: &'static ParamType = &ParamType::Value(ValueType {
        schema: T::json_schema,
        decode: |node| T::deserialize(node).map(drop),
        name: type_name::<T>,
    });

    fn take(call: &Call<'_>, index: usize) -> Option<Self> {
        T::deserialize(call.value(index, &mut Vec::new())).ok()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Arg for State<T> {
    const TYPE: &'static ParamType = &ParamType::State { id: TypeId::of::<T>, name: type_name::<T> };

    fn take(call: &Call<'_>, _: usize) -> Option<Self> {
        call.states.get()
    }
}

macro_rules! provided {
    ($($ty:ty => |$call:ident| $take:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Arg for $ty {
            const TYPE: &'static ParamType = &ParamType::Provided;

            fn take($call: &Call<'_>, _: usize) -> Option<Self> {
                Some($take)
            }
        }
    )*};
}

provided! {
    Caller => |call| call.caller.clone();
    Cancellation => |call| call.signals.cancellation();
    Progress => |call| call.signals.progress();
}
