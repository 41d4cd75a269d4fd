//! One record for every call, and the places that records go to.

#[doc(hidden)]
pub(crate) mod brief;
mod json_lines;

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skills_core::ErrorClass;

use crate::{FaultKind, Reason, Repair};
pub use json_lines::JsonLines;

/// What happened in one call. It holds no secret parameter and no redacted field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// [`Record::FORMAT_VERSION`], when it was written.
    pub format_version: u32,
    /// Random. A sink that is asked again after an error sees the same one.
    pub id: String,
    /// What it is a record of.
    pub kind: RecordKind,
    /// When the call began. It is written as RFC 3339, in UTC.
    #[serde(with = "rfc3339")]
    pub time: SystemTime,
    /// The caller's agent.
    pub agent: String,
    /// The caller's user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The caller's conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The caller's request id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// The id that the model gave the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// The name that was called, clipped if there is no such skill.
    pub skill: String,
    /// The version that the name meant for this caller.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<semver::Version>,
    /// The final arguments, or else what was sent. They are left out where they could hide a
    /// secret: for an unknown skill, and as unreadable text for a skill that has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// What was mended in them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<Repair>,
    /// What was wrong with them, and where.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<(FaultKind, String)>,
    /// Whether the skill's code started.
    pub ran: bool,
    /// Whether the result came from the cache.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// The task that the call started, or that ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The first 200 characters of the error, or of the result as a caller with no scopes sees it.
    pub summary: String,
    /// Whose fault a failure is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<ErrorClass>,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The cause of an internal failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The id that the model was told for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// How many microseconds the call took.
    pub latency_us: u64,
}

impl Record {
    /// The version of the format that this release writes.
    pub const FORMAT_VERSION: u32 = 1;
}

/// What a [`Record`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RecordKind {
    /// A call, whether it ran or not.
    Call,
    /// A call with effects that is about to run, for a sink that [writes ahead](AuditSink::WRITES_AHEAD).
    /// The call's record has the same id and time, and replaces it. If none came, the process died
    /// and the call may have taken effect.
    Start,
    /// The end of the task that an earlier call started.
    TaskEnd,
}

/// A place for records, given to [`DispatcherBuilder::audit`](crate::DispatcherBuilder::audit).
/// A closure that takes a `&Record` is one.
///
/// A call waits for its record to be written. After an error it is answered, and the sink is asked
/// again until it succeeds.
pub trait AuditSink: Send + Sync + 'static {
    /// Whether it first gets a [`RecordKind::Start`] for each call with effects. If that cannot be
    /// written, the call is refused.
    const WRITES_AHEAD: bool = false;

    /// Writes one record. Calls overlap, so this may run many times at once.
    fn write(&self, record: &Record) -> impl Future<Output = std::io::Result<()>> + Send;
}

impl<F: Fn(&Record) + Send + Sync + 'static> AuditSink for F {
    async fn write(&self, record: &Record) -> std::io::Result<()> {
        self(record);
        Ok(())
    }
}

/// Sends each record to `tracing`, as an event at the level `INFO` with the target `skills::audit`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TracingSink;

impl AuditSink for TracingSink {
    async fn write(&self, record: &Record) -> std::io::Result<()> {
        tracing::info!(
            target: "skills::audit",
            skill = record.skill,
            agent = record.agent,
            reason = record.reason.map(Reason::as_str),
            latency_us = record.latency_us,
            record = %serde_json::to_string(record)?,
        );
        Ok(())
    }
}

mod rfc3339 {
    use std::time::SystemTime;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&humantime::format_rfc3339_micros(*time.max(&SystemTime::UNIX_EPOCH)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SystemTime, D::Error> {
        humantime::parse_rfc3339(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
