//! Narrowing the calls.

use serde::Deserialize;
use skills_runtime::ErrorClass;

use super::Calls;
use super::parse::{Ending, Mention, Row};

/// Which calls count. By default, all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// The name that was called.
    pub skill: Option<String>,
    /// The version that it meant.
    pub version: Option<String>,
    /// The caller's agent.
    pub agent: Option<String>,
    /// Only failures of this class.
    pub class: Option<ErrorClass>,
    /// Only failures for this [reason](skills_runtime::Reason::as_str).
    pub reason: Option<String>,
    /// Only calls in which this [parameter](super::Parameter::path) was repaired or refused.
    pub parameter: Option<String>,
    /// Only the calls of the conversation that a [loop](super::Loop::trail) or a wrong pick was in.
    pub trail: Option<String>,
    /// From this time on, in milliseconds since 1970.
    pub from_ms: Option<i64>,
    /// Before this time.
    pub until_ms: Option<i64>,
}

impl Calls {
    pub(super) fn mentions_of(&self, row: &Row) -> &[Mention] {
        &self.mentions[row.mentions[0] as usize..row.mentions[1] as usize]
    }

    pub(super) fn matching<'a>(
        &'a self,
        filter: &'a Filter,
    ) -> impl DoubleEndedIterator<Item = &'a Row> + Clone {
        // The inner `None` is a name that no record has.
        let [skill, version, agent, reason, parameter] =
            [&filter.skill, &filter.version, &filter.agent, &filter.reason, &filter.parameter]
                .map(|text| text.as_deref().map(|text| self.names.find(text)));
        let trail = filter.trail.as_deref().map(|trail| u64::from_str_radix(trail, 16).ok());
        let before = |millis: i64| self.rows.partition_point(|row| row.time < millis.saturating_mul(1000));
        let (start, end) =
            (filter.from_ms.map_or(0, before), filter.until_ms.map_or(self.rows.len(), before));
        self.rows[start..end.max(start)].iter().filter(move |row| {
            [(skill, row.skill), (version, row.version), (agent, row.agent), (reason, row.reason)]
                .into_iter()
                .all(|(wanted, own)| wanted.is_none_or(|wanted| wanted == Some(own)))
                && filter.class.is_none_or(|class| row.ending == Ending::Failed(class))
                && trail.is_none_or(|trail| trail == Some(row.stream))
                && parameter
                    .is_none_or(|path| self.mentions_of(row).iter().any(|mention| path == Some(mention.path)))
        })
    }
}
