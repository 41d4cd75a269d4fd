//! Writes a program's skills to a file and exits, before `main`. Only `cargo skills` builds this in.

use std::collections::{BTreeSet, HashMap};

use crate::describe::{Declared, declared};
use crate::expansion::{Selection, linked};

/// Each use of `registry![..]` in the program.
#[linkme::distributed_slice]
pub static SELECTIONS_0_1: [Selection];

#[doc(hidden)]
#[macro_export]
macro_rules! __note_selection {
    ($selection:ident) => {
        #[$crate::__private::linkme::distributed_slice($crate::__private::SELECTIONS_0_1)]
        #[linkme(crate = $crate::__private::linkme)]
        static __SKILLS_SELECTION: $crate::__private::Selection = $selection;
    };
}

#[used]
#[allow(
    unsafe_code,
    reason = "the loader runs the functions in this section, and there is no other way to precede `main`"
)]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(not(any(target_os = "macos", windows)), unsafe(link_section = ".init_array"))]
static CONSTRUCTOR: extern "C" fn() = run;

extern "C" fn run() {
    // `cargo skills` runs a program only if this name is in it. The number is that of the format.
    let Some(path) = std::env::var_os("SKILLS_PROBE_OUTPUT_1") else { return };
    let written =
        serde_json::to_vec(&skills()).map_err(Into::into).and_then(|json| std::fs::write(path, json));
    std::process::exit(i32::from(written.map_err(|error| eprintln!("{error}")).is_err()));
}

/// Where the program builds one registry with `registry![..]`, that one. Otherwise all that is linked.
fn skills() -> Vec<Declared> {
    let selections: BTreeSet<Vec<_>> =
        SELECTIONS_0_1.iter().map(|selection| selection.crates().collect()).collect();
    let prefixed: Vec<_> = match selections.first().filter(|_| selections.len() == 1) {
        Some(crates) => (crates.iter())
            .flat_map(|&(name, prefix)| {
                linked().filter(move |skill| skill.crate_name() == name).map(move |skill| (skill, prefix))
            })
            .collect(),
        None => linked().map(|skill| (skill, "")).collect(),
    };
    let names: HashMap<_, _> =
        prefixed.iter().map(|(skill, prefix)| (skill.function_id(), [prefix, skill.name].concat())).collect();
    let name_of = |function| names.get(&function).map(String::as_str);
    prefixed.iter().map(|(skill, prefix)| declared(skill, &[prefix, skill.name].concat(), name_of)).collect()
}
