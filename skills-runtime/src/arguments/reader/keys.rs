//! A key that comes twice. With two values there is no telling which was meant.

use skills_core::__private::tape::{self, Node, Token};

use super::{Result, Unreadable};

/// Up to this many keys, comparing each pair is quicker than hashing.
const FEW: usize = 12;

/// A one-word filter that clears most objects without comparing any keys.
#[derive(Default)]
pub(super) struct Seen {
    marks: u64,
    collided: bool,
}

impl Seen {
    #[inline]
    pub fn add(&mut self, key: &str) {
        let byte = |byte: Option<&u8>| byte.map_or(0, |byte| usize::from(*byte));
        let mark =
            1 << ((key.len() * 7 + byte(key.as_bytes().first()) * 3 + byte(key.as_bytes().last())) % 64);
        self.collided |= self.marks & mark != 0;
        self.marks |= mark;
    }

    pub fn may_repeat(&self) -> bool {
        self.collided
    }
}

/// In the object at the end of the tape, keeps one of each repeated key whose values agree.
pub(super) fn remove_repeats(tape: &mut Vec<Token<'_>>, start: usize) -> Result<()> {
    let Some(members) = Node::new(&tape[start..]).as_object() else { return Ok(()) };
    if members.len() <= FEW {
        let mut keys = [""; FEW];
        let is_new = |(index, (key, _))| {
            keys[index] = key;
            !keys[..index].contains(&key)
        };
        if members.clone().enumerate().all(is_new) {
            return Ok(());
        }
    }
    let mut first = foldhash::HashMap::<&str, Node<'_>>::default();
    first.reserve(members.len());
    let mut kept = Vec::with_capacity(members.len());
    for (key, value) in members.clone() {
        let earlier = first.insert(key, value);
        if earlier.is_some_and(|earlier| earlier.to_value() != value.to_value()) {
            return Err(Unreadable::RepeatedKey(key.into()).into());
        }
        kept.push((earlier.is_none(), 1 + value.tokens().len()));
    }
    if first.len() < members.len() {
        let mut tokens = tape.split_off(start).into_iter().skip(1);
        tape::push_object(tape, |tape| {
            for &(keep, span) in &kept {
                tape.extend(tokens.by_ref().take(span).filter(|_| keep));
            }
            kept.iter().filter(|(keep, _)| *keep).count()
        });
    }
    Ok(())
}
