//! What looks like a mistake and is none.
#![forbid(unsafe_code)]
#![deny(warnings)]

use std::collections::{HashMap, HashSet};

use skills_core::{skill, skill_type};

type MaybeCount = Option<u8>;
const LANGUAGE: &str = "en";

#[skill_type(input)]
enum Unwritable {
    Only,
}

/// Take values in every spelling.
#[skill(example("All of them", a = Some("x"), b = vec![], c = ["x"], d = HashMap::new(), e = None, f = "::1".parse().unwrap()))]
fn spellings(
    #[param(default = "x".to_string())] a: Option<String>,
    #[param(default, example = &["a", "b"], max_len = 2)] b: &[String],
    c: Option<HashSet<String>>,
    d: HashMap<String, u8>,
    e: Option<Unwritable>,
    f: std::net::IpAddr,
    #[param(min = 0, max = u8::MAX)] through_alias: MaybeCount,
    #[param(default = LANGUAGE, pattern = r"^\w+$")] language: &str,
    #[param(min = -1.5, max = 2, default = -1.0)] float: f32,
) {
    drop((a, b, c, d, e, f, through_alias, language, float));
}

/// Share a name, in another version.
#[skill(name = "spellings", version = "2.0.0")]
fn newer() {}

fn main() {}
