//! The words and limits that `[[skills]]` declares and `[overrides.NAME]` changes.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::Duration;

use serde::Deserialize;
use skills_runtime::spec::{Limit, Rate};
use skills_runtime::{Revision, Update};

use super::{Source, Text};

/// serde's `flatten` would lose both the lines and the check for unknown keys.
macro_rules! with_wording {
    (struct $name:ident { $($fields:tt)* }) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        #[allow(clippy::struct_excessive_bools, reason = "each is a key of the file")]
        pub(crate) struct $name {
            $($fields)*
            title: Option<String>,
            when: Option<$crate::file::wording::OneOrMore>,
            not_when: Option<$crate::file::wording::OneOrMore>,
            keywords: Option<Vec<String>>,
            timeout: Option<$crate::file::wording::Span>,
            rate: Option<$crate::file::wording::Pace>,
            concurrency: Option<$crate::file::wording::Count>,
            cache: Option<$crate::file::wording::Span>,
            max_output: Option<$crate::file::wording::Count>,
        }

        impl $name {
            fn wording(&mut self) -> skills_runtime::Revision {
                skills_runtime::Revision {
                    title: self.title.take(),
                    when: self.when.take().map(Into::into),
                    not_when: self.not_when.take().map(Into::into),
                    keywords: self.keywords.take(),
                    limits: skills_runtime::spec::Limits {
                        timeout_ms: self.timeout.map(Into::into),
                        rate: self.rate.map(|rate| rate.0),
                        concurrency: self.concurrency.map(|count| count.0),
                        cache_ms: self.cache.map(Into::into),
                        max_output: self.max_output.map(|count| count.0),
                    },
                    ..Default::default()
                }
            }
        }
    };
}
pub(super) use with_wording;

with_wording! {
    struct Override {
        description: Option<String>,
        #[serde(default)]
        parameters: BTreeMap<String, String>,
        #[serde(default)]
        disabled: bool,
    }
}

impl Override {
    pub fn added_to(mut self, update: Update, name: &Text, source: &mut Source<'_>) -> Update {
        let wording = self.wording();
        let revision = Revision { description: self.description, parameters: self.parameters, ..wording };
        let changes = Update::new().revise(name.get_ref(), revision);
        update.at(source.mention(name), if self.disabled { changes.disable(name.get_ref()) } else { changes })
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a text, or a list of texts")]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl From<OneOrMore> for Vec<String> {
    fn from(texts: OneOrMore) -> Self {
        match texts {
            OneOrMore::One(text) => vec![text],
            OneOrMore::More(texts) => texts,
        }
    }
}

fn is_none(value: &toml::Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("none"))
}

/// In lower case, or `5M` would be five months.
fn duration(text: &str) -> Option<Duration> {
    humantime::parse_duration(&text.trim().to_lowercase()).ok().filter(|span| span.as_millis() > 0)
}

fn millis(span: Duration) -> u64 {
    span.as_millis().try_into().unwrap_or(u64::MAX)
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Span(pub Option<Duration>);

impl TryFrom<toml::Value> for Span {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let span = value.as_str().and_then(duration);
        (span.is_some() || is_none(&value))
            .then_some(Self(span))
            .ok_or(r#"a duration is a number above zero and a unit, as in "500ms", "5s", "2min" or "30d"; or "none""#)
    }
}

impl From<Span> for Limit<u64> {
    fn from(span: Span) -> Self {
        span.0.map_or(Self::None, |span| Self::Of(millis(span)))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Pace(pub Limit<Rate>);

impl TryFrom<toml::Value> for Pace {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let rate = value.as_str().and_then(|text| text.split_once('/')).and_then(|(calls, period)| {
            let is_unit = period.trim().starts_with(char::is_alphabetic);
            let period = duration(&format!("{}{}", if is_unit { "1" } else { "" }, period.trim()))?;
            Some(Limit::Of(Rate { calls: calls.trim().parse().ok()?, per_ms: millis(period) }))
        });
        (rate.or(is_none(&value).then_some(Limit::None)).map(Self)).ok_or(
            r#"a rate is a number of calls above zero and a time, as in "10/min" or "100/15min"; or "none""#,
        )
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Count(pub Limit<NonZero<u32>>);

impl TryFrom<toml::Value> for Count {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let count = value.as_integer().and_then(|count| NonZero::new(count.try_into().ok()?)).map(Limit::Of);
        (count.or(is_none(&value).then_some(Limit::None)).map(Self))
            .ok_or(r#"write a whole number above zero, without quotes; or "none""#)
    }
}
