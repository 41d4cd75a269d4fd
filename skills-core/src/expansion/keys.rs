//! What the keys of `#[skill]` and `#[param]` say.
//!
//! The expansion lists only those that were given. A struct with all of them would take the
//! compiler a tenth longer, and each skill a kilobyte more.

use super::{ExampleDecl, Execution, RelationDecl, Shown};
use crate::spec::{Access, Effects, Handling, Limits, Redaction};

type Texts = &'static [&'static str];
/// The fields of a [`Bound`](super::Bound). A tuple is quicker to check than a call.
type Casts = (i128, f64);

/// Each entry is `name(what is given): what is read = its default;`.
macro_rules! keys {
    ($key:ident $keys:ident { $($(#[$doc:meta])* $name:ident($given:ty): $ty:ty = $default:expr;)* }) => {
        #[allow(non_camel_case_types, reason = "named as the fields are")]
        pub enum $key {
            $($name($given),)*
        }

        pub struct $keys {
            $($(#[$doc])* pub $name: $ty,)*
        }

        impl $keys {
            #[inline]
            pub(super) fn of(given: &[$key]) -> Self {
                let mut keys = Self { $($name: $default,)* };
                for key in given {
                    match *key {
                        $($key::$name(value) => keys.$name = value.into(),)*
                    }
                }
                keys
            }
        }
    };
}

keys!(SkillKey SkillKeys {
    version(&'static str): &'static str = "1.0.0";
    title(&'static str): Option<&'static str> = None;
    /// Stands as written, where a doc comment has to be read first.
    description(&'static str): Option<&'static str> = None;
    when(Texts): Texts = &[];
    not_when(Texts): Texts = &[];
    examples(&'static [ExampleDecl]): &'static [ExampleDecl] = &[];
    counter_examples(Texts): Texts = &[];
    keywords(Texts): Texts = &[];
    relations(&'static [RelationDecl]): &'static [RelationDecl] = &[];
    read_only(bool): bool = false;
    idempotent(bool): bool = false;
    destructive(bool): bool = false;
    open_world(bool): bool = false;
    scopes(Texts): Texts = &[];
    agents(Texts): Texts = &[];
    deny_agents(Texts): Texts = &[];
    confirm(bool): bool = false;
    /// Each path, and the scope that reveals it.
    redactions(&'static [(&'static str, Option<&'static str>)]): &'static [(&'static str, Option<&'static str>)] = &[];
    limits(&'static Limits): &'static Limits = &Limits::UNSET;
    background(bool): bool = false;
    ephemeral(bool): bool = false;
    repeatable(bool): bool = false;
    execution(Execution): Execution = Execution::Executor;
    show_errors(bool): bool = false;
    allow(Texts): Texts = &[];
});

keys!(ParamKey ParamKeys {
    flatten(bool): bool = false;
    min(Casts): Option<Casts> = None;
    max(Casts): Option<Casts> = None;
    min_len(usize): Option<usize> = None;
    max_len(usize): Option<usize> = None;
    pattern(&'static str): Option<&'static str> = None;
    format(&'static str): Option<&'static str> = None;
    default(Shown): Option<Shown> = None;
    examples(&'static [Shown]): &'static [Shown] = &[];
    source(&'static str): Option<&'static str> = None;
    secret(bool): bool = false;
    inject(&'static str): Option<&'static str> = None;
    default_from(&'static str): Option<&'static str> = None;
    scope(&'static str): Option<&'static str> = None;
});

/// Quicker to check than `&[]`.
pub const NO_KEYS: &[ParamKey] = &[];

impl SkillKeys {
    pub fn effects(&self) -> Effects {
        let Self { read_only, idempotent, destructive, open_world, .. } = *self;
        Effects { read_only, idempotent, destructive, open_world }
    }

    pub fn handling(&self) -> Handling {
        Handling { background: self.background, ephemeral: self.ephemeral, repeatable: self.repeatable }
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
}

pub(crate) fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
