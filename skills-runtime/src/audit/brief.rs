//! What a usage report needs of a record. A database keeps it beside the record, since it is a
//! fraction of the size.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use skills_core::ErrorClass;

use super::RecordKind;
use crate::arguments::HIDDEN;

/// The call id of the inspector's own calls, in place of one that a model would have given.
pub const PLAYGROUND: &str = "inspector";

/// Its keys are part of the database's format. The hash of its digests is not, since only those of
/// calls within two minutes are compared.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Brief<'a> {
    #[serde(rename = "f")]
    pub format_version: u32,
    #[serde(rename = "i")]
    pub id: Text<'a>,
    #[serde(rename = "k")]
    pub kind: RecordKind,
    /// Microseconds since 1970.
    #[serde(rename = "t")]
    pub time: i64,
    #[serde(rename = "l")]
    pub latency_us: u64,
    #[serde(rename = "a")]
    pub agent: Text<'a>,
    #[serde(rename = "s")]
    pub skill: Text<'a>,
    #[serde(rename = "v")]
    pub version: Option<&'a str>,
    /// Of the agent, user and conversation; of the arguments; and of the result.
    #[serde(rename = "d")]
    pub digests: [u64; 3],
    #[serde(rename = "r")]
    pub has_run: bool,
    #[serde(rename = "c")]
    pub has_conversation: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_empty: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<ErrorClass>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    /// The kind and path of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<(&'a str, Text<'a>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<(&'a str, Text<'a>)>,
}

/// Borrowed unless it has escapes.
#[derive(Hash, Serialize, Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Deserialize)]
struct Repair<'a> {
    kind: &'a str,
    #[serde(borrow)]
    path: Text<'a>,
}

/// A [`Record`](super::Record), with little of it copied.
#[derive(Deserialize)]
#[serde(bound = "'de: 'a", expecting = "an audit record")]
struct Line<'a> {
    format_version: u32,
    id: Text<'a>,
    kind: RecordKind,
    time: &'a str,
    agent: Text<'a>,
    user: Option<Text<'a>>,
    call: Option<Text<'a>>,
    conversation: Option<Text<'a>>,
    request: Option<Text<'a>>,
    skill: Text<'a>,
    version: Option<&'a str>,
    arguments: Option<&'a RawValue>,
    #[serde(default)]
    repairs: Vec<Repair<'a>>,
    #[serde(default)]
    faults: Vec<(&'a str, Text<'a>)>,
    ran: bool,
    task: Option<Text<'a>>,
    summary: &'a RawValue,
    class: Option<ErrorClass>,
    reason: Option<&'a str>,
    latency_us: u64,
}

impl<'a> Brief<'a> {
    /// From a record as JSON.
    pub fn of_record(json: &'a str) -> Result<Self, String> {
        let line: Line<'_> = serde_json::from_str(json)
            .map_err(|error| error.to_string().replace(" line 1 column", " column"))?;
        let time = humantime::parse_rfc3339(line.time).map_err(|_| "its time is not RFC 3339 in UTC")?;
        let (conversation, arguments) =
            (line.conversation.or(line.request), line.arguments.map(RawValue::get));
        // Secrets may have differed, and a person who tries a skill again is in no loop.
        let is_unlike_any_other = arguments.is_some_and(|text| text.contains(HIDDEN))
            || line.call.is_some_and(|call| call.0 == PLAYGROUND);
        // The words of an internal failure have a new reference each time.
        let result =
            if line.class == Some(ErrorClass::Internal) { line.reason } else { Some(line.summary.get()) };
        Ok(Self {
            format_version: line.format_version,
            kind: line.kind,
            time: micros(time),
            latency_us: line.latency_us,
            digests: [
                digest((&line.agent, line.user, &conversation)),
                digest((arguments, is_unlike_any_other.then_some(&line.id))),
                digest(result),
            ],
            id: line.id,
            agent: line.agent,
            skill: line.skill,
            version: line.version,
            task: line.task,
            class: line.class,
            reason: line.reason,
            has_run: line.ran,
            has_conversation: conversation.is_some(),
            is_empty: is_empty(line.summary),
            repairs: line.repairs.into_iter().map(|repair| (repair.kind, repair.path)).collect(),
            faults: line.faults,
        })
    }
}

/// Whether the result says that nothing was found: as an empty list does, or a page with no items.
fn is_empty(summary: &RawValue) -> bool {
    let is_blank = |member: &Value| {
        member.is_null() || *member == 0 || *member == false || member.as_array().is_some_and(Vec::is_empty)
    };
    let page =
        || serde_json::from_str::<Map<_, _>>(&serde_json::from_str::<String>(summary.get()).ok()?).ok();
    match summary.get() {
        r#""[]""# | r#""null""# | r#""{}""# | r#""""# => true,
        text => {
            text.len() < 100 && text.contains("[]") && page().is_some_and(|page| page.values().all(is_blank))
        }
    }
}

/// Never 0.
pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value).max(1)
}

pub fn micros(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .map_or(0, |since| since.as_micros().try_into().unwrap_or(i64::MAX))
}
