//! Arguments as the host has them, brought onto a tape within the limits.

use std::borrow::Cow;

use serde_json::{Map, Value};
use skills_core::__private::tape::{self, Token};

use super::reader::{self, Reading, Unreadable};
use super::{Fault, FaultKind, MAX_BYTES, MAX_DEPTH, RepairKind, words};

/// A call's arguments: the model's text, or JSON that is already parsed.
///
/// [`Dispatcher::call`](crate::Dispatcher::call) converts from strings, [`Value`]s and [`Map`]s,
/// owned or borrowed. Pass text where you have it: it is quicker, and shows repeated keys.
#[derive(Clone)]
pub struct Arguments<'a>(Source<'a>);

#[derive(Clone)]
enum Source<'a> {
    Text(Cow<'a, str>),
    Value(Cow<'a, Value>),
    Map(&'a Map<String, Value>),
}

macro_rules! arguments_from {
    ($($ty:ty => $source:expr;)*) => {$(
        impl<'a> From<$ty> for Arguments<'a> {
            fn from(arguments: $ty) -> Self {
                Self($source(arguments))
            }
        }
    )*};
}

arguments_from! {
    &'a str => |text| Source::Text(Cow::Borrowed(text));
    &'a String => |text| Source::Text(Cow::from(text));
    String => |text| Source::Text(Cow::Owned(text));
    &'a Value => |value| Source::Value(Cow::Borrowed(value));
    Value => |value| Source::Value(Cow::Owned(value));
    &'a Map<String, Value> => Source::Map;
    Map<String, Value> => |map| Source::Value(Cow::Owned(Value::Object(map)));
}

/// It may hold secrets.
impl std::fmt::Debug for Arguments<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Arguments").finish_non_exhaustive()
    }
}

impl Arguments<'_> {
    /// As they were sent, if they can be read at all.
    pub(crate) fn to_value(&self) -> Option<Value> {
        self.read(true).ok().map(|reading| tape::Node::new(&reading.tape).to_value())
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Source::Text(text) = &self.0 { Some(text) } else { None }
    }

    pub(super) fn read(&self, lenient: bool) -> Result<Reading<'_>, Unreadable> {
        let (mut tape, mut room) = (Vec::new(), MAX_BYTES);
        match &self.0 {
            Source::Text(text) if text.len() > MAX_BYTES => return Err(Unreadable::TooLong),
            Source::Text(text) if lenient && !text.starts_with('{') && stands_for_nothing(text) => {
                return Ok(nothing());
            }
            Source::Text(text) => return reader::read(text, MAX_DEPTH, lenient).map_err(|error| *error),
            Source::Value(value)
                if lenient && (value.is_null() || value.as_str().is_some_and(stands_for_nothing)) =>
            {
                return Ok(nothing());
            }
            Source::Value(value) => {
                measure(value, MAX_DEPTH, &mut room)?;
                tape::push_value(&mut tape, value);
            }
            Source::Map(map) => {
                measure_map(map, MAX_DEPTH, &mut room)?;
                tape::push_map(&mut tape, map);
            }
        }
        Ok(Reading { tape, repairs: Vec::new() })
    }

    /// With `may_echo`, a syntax fault quotes the text where it is.
    pub(super) fn fault(&self, unreadable: Unreadable, may_echo: bool) -> Fault {
        let (kind, detail) = match unreadable {
            Unreadable::CutOff if matches!(&self.0, Source::Text(text) if text.trim().is_empty()) => {
                (FaultKind::Unreadable, "the arguments are empty; send a JSON object, `{}` for none".into())
            }
            Unreadable::CutOff => (
                FaultKind::CutOff,
                "the arguments were cut off before their end; send them whole, shorter if need be".into(),
            ),
            Unreadable::Expected(what, at) => {
                let (before, after) =
                    if let Source::Text(text) = &self.0 { text.split_at(at) } else { ("", "") };
                let place = if may_echo {
                    words::quoted(&words::clipped(after, 24))
                } else {
                    format!("character {}", before.chars().count() + 1)
                };
                (
                    FaultKind::Unreadable,
                    format!("the arguments are not valid JSON: expected {what} at {place}"),
                )
            }
            Unreadable::SecondValue => {
                (FaultKind::Unreadable, "a second value follows the first; make one call for each".into())
            }
            Unreadable::RepeatedKey(key) => {
                let key = if may_echo { format!("the key {}", words::quoted(&key)) } else { "a key".into() };
                (FaultKind::Unreadable, format!("{key} is given twice with different values; give it once"))
            }
            Unreadable::NumberTooLarge => {
                (FaultKind::Unreadable, "a number is too large for a 64-bit float".into())
            }
            Unreadable::TooDeep => (
                FaultKind::TooLarge,
                format!("the arguments nest deeper than the limit of {MAX_DEPTH} levels"),
            ),
            Unreadable::TooLong => (
                FaultKind::TooLarge,
                format!("the arguments are larger than the limit of {} MiB", MAX_BYTES >> 20),
            ),
        };
        Fault::explained(kind, "", detail)
    }
}

fn stands_for_nothing(text: &str) -> bool {
    matches!(text.trim(), "" | "null" | "None" | "\"\"")
}

fn nothing() -> Reading<'static> {
    Reading { tape: vec![Token::Object { len: 0, span: 1 }], repairs: vec![RepairKind::NoArguments] }
}

/// Takes from `room` the fewest bytes that the value could be written in.
fn measure(value: &Value, depth: usize, room: &mut usize) -> Result<(), Unreadable> {
    match value {
        Value::Object(map) => measure_map(map, depth, room),
        Value::Array(items) => {
            let depth = depth.checked_sub(1).ok_or(Unreadable::TooDeep)?;
            spend(room, items.len() + 1)?;
            items.iter().try_for_each(|item| measure(item, depth, room))
        }
        Value::String(text) => spend(room, text.len() + 2),
        // `arbitrary_precision` lets a number hold what no float can.
        Value::Number(number) if number.as_f64().is_none() => Err(Unreadable::NumberTooLarge),
        _ => spend(room, 1),
    }
}

fn measure_map(map: &Map<String, Value>, depth: usize, room: &mut usize) -> Result<(), Unreadable> {
    let depth = depth.checked_sub(1).ok_or(Unreadable::TooDeep)?;
    map.iter()
        .try_for_each(|(key, value)| spend(room, key.len() + 4).and_then(|()| measure(value, depth, room)))
}

fn spend(room: &mut usize, bytes: usize) -> Result<(), Unreadable> {
    *room = room.checked_sub(bytes).ok_or(Unreadable::TooLong)?;
    Ok(())
}
