//! The list of every skill in the program, which the linker builds.

pub use backend::*;

/// What one use of `registry![..]` names.
pub struct Selection {
    pub module: &'static str,
    /// Each crate, or `crate`, with its prefix.
    pub entries: &'static [(&'static str, &'static str)],
}

impl Selection {
    /// Each crate's real name, with its prefix.
    pub fn crates(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let own = crate_of(self.module);
        self.entries.iter().map(move |&(name, prefix)| (if name == "crate" { own } else { name }, prefix))
    }
}

pub(super) fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or_default()
}

#[cfg(not(probe))]
#[doc(hidden)]
#[macro_export]
macro_rules! __note_selection {
    ($selection:ident) => {};
}

#[cfg(linkme)]
mod backend {
    pub use linkme;

    use crate::expansion::Descriptor;

    // The name is that of a linker section, so it carries the version: two versions of this crate
    // in one program must not share a list.
    #[linkme::distributed_slice]
    pub static SKILLS_0_1: [&'static Descriptor];

    /// In no particular order.
    pub fn linked() -> impl Iterator<Item = &'static Descriptor> {
        SKILLS_0_1.iter().copied()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register {
        ($descriptor:ident) => {
            #[$crate::__private::linkme::distributed_slice($crate::__private::SKILLS_0_1)]
            #[linkme(crate = $crate::__private::linkme)]
            static __SKILL_LINK: &$crate::__private::Descriptor = &$descriptor;
        };
    }
}

#[cfg(not(linkme))]
mod backend {
    pub use inventory;

    use crate::expansion::Descriptor;

    pub struct Linked(pub &'static Descriptor);

    inventory::collect!(Linked);

    /// In no particular order.
    pub fn linked() -> impl Iterator<Item = &'static Descriptor> {
        inventory::iter::<Linked>.into_iter().map(|linked| linked.0)
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register {
        ($descriptor:ident) => {
            $crate::__private::inventory::submit!($crate::__private::Linked(&$descriptor));
        };
    }
}
