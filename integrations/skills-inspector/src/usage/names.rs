//! A number for each text that recurs in records.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Name(u32);

impl Name {
    /// The empty text, which also stands for none.
    pub const NONE: Self = Self(0);
}

#[derive(Default)]
pub(super) struct Names {
    numbers: HashMap<Arc<str>, Name>,
    texts: Vec<Arc<str>>,
}

impl Names {
    pub fn find(&self, text: &str) -> Option<Name> {
        if text.is_empty() { Some(Name::NONE) } else { self.numbers.get(text).copied() }
    }

    pub fn text(&self, name: Name) -> &str {
        (name.0 as usize).checked_sub(1).map_or("", |index| &self.texts[index])
    }

    pub fn optional(&self, name: Name) -> Option<String> {
        (name != Name::NONE).then(|| self.text(name).into())
    }
}

#[derive(Default)]
pub(super) struct Interner(Mutex<Names>);

impl Interner {
    pub fn finish(&self) -> Names {
        std::mem::take(&mut self.0.lock())
    }

    /// For one thread, which then takes the lock only for a text that is new to it.
    pub fn local(&self) -> impl FnMut(&str) -> Name {
        let mut seen = Names::default();
        move |text| {
            seen.find(text).unwrap_or_else(|| {
                let (Names { numbers, texts }, text) = (&mut *self.0.lock(), Arc::<str>::from(text));
                let name = *numbers.entry(Arc::clone(&text)).or_insert_with(|| {
                    texts.push(Arc::clone(&text));
                    Name(texts.len().try_into().unwrap_or(u32::MAX))
                });
                seen.numbers.insert(text, name);
                name
            })
        }
    }
}
