//! Declare functions as skills for language models.
//!
//! This is the one dependency of a library that only declares skills. It has no async runtime and
//! no validator, and builds for Wasm. A program that calls skills uses `skills-runtime`, which
//! re-exports everything here.
//!
//! ```
//! use skills_core::{skill, skill_type};
//!
//! #[skill_type]
//! #[serde(rename_all = "snake_case")]
//! enum Scale {
//!     Celsius,
//!     Fahrenheit,
//! }
//!
//! /// Convert a temperature to kelvin.
//! #[skill(example("What is 20 °C in kelvin?", degrees = 20.0, scale = Scale::Celsius), read_only)]
//! fn to_kelvin(degrees: f64, scale: Scale) -> f64 {
//!     match scale {
//!         Scale::Celsius => degrees + 273.15,
//!         Scale::Fahrenheit => (degrees + 459.67) / 1.8,
//!     }
//! }
//!
//! assert_eq!(to_kelvin(0.0, Scale::Celsius), 273.15);
//! ```

#[doc(hidden)]
mod agreed;
mod caller;
mod cancellation;
mod content;
#[doc(hidden)]
mod describe;
mod error;
#[doc(hidden)]
mod expansion;
#[doc(hidden)]
mod keywords;
#[doc(hidden)]
mod lints;
mod page;
mod panics;
#[cfg(probe)]
mod probe;
mod progress;
mod schema;
pub mod spec;
mod state;
#[doc(hidden)]
mod tape;

pub use caller::Caller;
pub use cancellation::Cancellation;
pub use content::{Content, Media, Part};
pub use error::{Classify, Error, ErrorClass, OrReject};
pub use page::{Page, Paging};
pub use progress::{Progress, ProgressUpdate};
pub use schema::Schema;
pub use skills_macros::{core_skill as skill, core_skill_type as skill_type, core_skills as skills};
pub use state::State;
pub use {schemars, serde, serde_json};

/// For the macro's output and for this project's other crates. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::agreed::*;
    pub use crate::describe::{Declared, Problem, declared, describe};
    pub use crate::error::{Cause, Failure, chain};
    pub use crate::expansion::*;
    pub use crate::panics::contained;
    #[cfg(probe)]
    pub use crate::probe::SELECTIONS_0_1;
    pub use crate::schema::{sorted, sorted_text};
    pub use crate::spec::{Limit, Limits, Rate, RelationKind};
    pub use crate::state::{State, States};
    pub use crate::{__note_selection as note_selection, __register as register};

    pub mod keywords {
        pub use crate::keywords::*;
    }

    pub mod lints {
        pub use crate::lints::*;
    }

    pub mod tape {
        pub use crate::tape::*;
    }
}
