//! A list of tools as one provider takes it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::description::Neighbours;
use super::dialect::{Dialect, Request};
use super::{Offer, files};
use crate::{Finding, Report};

/// The JSON array that a provider takes as its list of tools. Clones are cheap.
///
/// Put it in a request that `serde_json` writes, or use [`ToolList::as_str`]. Both keep each tool's
/// parameters in their declared order. A [`Value`] sorts them, unless `serde_json` has `preserve_order`.
#[derive(Clone)]
pub struct ToolList(Arc<Written>);

struct Written {
    json: Box<RawValue>,
    /// Each tool's name, and where it is in the text.
    places: Vec<(String, Range<usize>)>,
    report: Report,
    digest: OnceLock<u64>,
}

impl ToolList {
    pub(crate) fn of(offers: &[Offer<'_>], dialect: Dialect, mut findings: Vec<Finding>) -> Self {
        let mut request = Request::new(dialect);
        let accepted: Vec<_> = offers
            .iter()
            .filter(|offer| {
                request
                    .refusal(&offer.spec, offer.contract.schema())
                    .map(|finding| findings.push(finding))
                    .is_none()
            })
            .collect();
        let neighbours = Neighbours::new(accepted.iter().map(|offer| &offer.spec));
        // Each is written at once, since its schemas take many times the room of their text.
        let tools: Vec<_> =
            accepted.iter().map(|offer| raw(&request.tool(offer, &neighbours, &mut findings))).collect();
        findings.extend(request.overflow(tools.len()));
        let mut end = 0;
        let place = |(offer, tool): (&&Offer<'_>, &RawValue)| {
            // After a bracket or a comma.
            let start = end + 1;
            end = start + tool.get().len();
            (offer.spec.name.clone(), start..end)
        };
        let places = accepted.iter().zip(tools.iter().map(Box::as_ref)).map(place).collect();
        Self(Arc::new(Written {
            json: raw(&tools),
            places,
            report: Report::new(findings),
            digest: OnceLock::new(),
        }))
    }

    /// The list as compact JSON.
    pub fn as_str(&self) -> &str {
        self.0.json.get()
    }

    /// Each tool's name, and its part of the list.
    pub fn tools(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.places.iter().map(|(name, place)| (name.as_str(), &self.as_str()[place.clone()]))
    }

    /// A number that changes with the list. Every process of one build gives the same.
    pub fn digest(&self) -> u64 {
        *self.0.digest.get_or_init(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(self.as_str()))
    }

    /// The list as parsed JSON.
    pub fn to_value(&self) -> Value {
        serde_json::from_str(self.as_str()).unwrap_or_default()
    }

    /// Writes the list to a file, one tool to a line. The file is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        files::replace(path.as_ref(), &format!("{self:#}\n"))
    }

    /// Errors for the skills that were left out, and warnings such as why one could not be strict.
    pub fn report(&self) -> &Report {
        &self.0.report
    }
}

fn raw(tools: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(tools).expect("a tool has only text for keys")
}

impl Serialize for ToolList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.json.serialize(serializer)
    }
}

/// Compact, or with `{:#}`, one tool to a line.
impl fmt::Display for ToolList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            return f.write_str(self.as_str());
        }
        let lines: Vec<_> = self.tools().map(|(_, tool)| format!("\n  {tool}")).collect();
        write!(f, "[{}\n]", lines.join(","))
    }
}

impl fmt::Debug for ToolList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
