//! A list of tools as one provider takes it.

use std::path::Path;
use std::sync::Arc;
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
pub struct ToolList(Arc<(Box<RawValue>, Report)>);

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
        Self(Arc::new((raw(&tools), Report::new(findings))))
    }

    /// The list as compact JSON.
    pub fn as_str(&self) -> &str {
        self.0.0.get()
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
        &self.0.1
    }
}

fn raw(tools: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(tools).expect("a tool has only text for keys")
}

impl Serialize for ToolList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.0.serialize(serializer)
    }
}

/// Compact, or with `{:#}`, one tool to a line.
impl fmt::Display for ToolList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            return f.write_str(self.as_str());
        }
        let tools: Vec<&RawValue> = serde_json::from_str(self.as_str()).map_err(|_| fmt::Error)?;
        let lines: Vec<_> = tools.iter().map(|tool| format!("\n  {tool}")).collect();
        write!(f, "[{}\n]", lines.join(","))
    }
}

impl fmt::Debug for ToolList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
