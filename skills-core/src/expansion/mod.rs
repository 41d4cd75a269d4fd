//! What `#[skill]` expands to, and everything that the expansion calls.

mod bind;
mod descriptor;
mod keys;
mod kind;
mod link;
mod returns;
mod values;

pub use std::option::Option::{None, Some};

pub use bind::*;
pub use descriptor::{
    Bound, Descriptor, ExampleDecl, Execution, Param, ParamType, RelationDecl, Shown, ValueType, count,
};
pub(crate) use keys::owned;
pub use keys::{NO_KEYS, ParamKey, ParamKeys, SkillKey, SkillKeys};
pub use kind::{Kind, Probe, require};
pub use link::*;
pub use returns::{Encoder, Output, SchemaFn, finish};
pub use values::{Accepts, AcceptsList, Showable, show_count, show_flag};

/// The traits whose methods a [`Probe`] falls back on. The expansion imports them without names.
pub mod fallbacks {
    pub use super::kind::UnknownType as _;
    pub use super::returns::{
        AnyError as _, ClassifiedError as _, DebugError as _, DisplayError as _, JsonValue as _,
        NotResult as _, StdError as _,
    };
}
