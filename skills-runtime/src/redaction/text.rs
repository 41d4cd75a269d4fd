//! Hiding fields in JSON text. Every other byte stays as it is.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use skills_core::spec::Redaction;

use super::{ANY_KEY, steps};
use crate::arguments::HIDDEN;

pub(crate) fn hide<'a>(
    json: &str,
    redactions: impl Iterator<Item = &'a Redaction>,
) -> Result<String, serde_json::Error> {
    let paths: Vec<_> = redactions.map(steps).collect();
    let mut pending = vec![(json.trim_start(), paths.iter().map(Vec::as_slice).collect::<Rc<[_]>>())];
    let (mut shown, mut copied) = (String::with_capacity(json.len()), 0);
    // Parts are pushed last to first, so they are met in the order of the text.
    while let Some((value, paths)) = pending.pop() {
        if paths.iter().any(|path| path.is_empty()) {
            let start = value.as_ptr().addr() - json.as_ptr().addr();
            shown.extend([&json[copied..start], "\"", HIDDEN, "\""]);
            copied = start + value.len();
        } else if value.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(value)?;
            pending.extend(items.into_iter().rev().map(|item| (item.get(), Rc::clone(&paths))));
        } else if value.starts_with('{') {
            for (Key(key), member) in
                serde_json::Deserializer::from_str(value).deserialize_map(Members)?.into_iter().rev()
            {
                let mut rests = paths
                    .iter()
                    .filter(|path| path[0] == key || path[0] == ANY_KEY)
                    .map(|path| &path[1..])
                    .peekable();
                pending.extend(rests.peek().is_some().then(|| (member.get(), rests.collect())));
            }
        }
    }
    Ok(shown + &json[copied..])
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Not a map, which would overlook a key that a flattened struct writes twice.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(Key<'de>, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
