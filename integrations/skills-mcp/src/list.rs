//! A caller's tools, page by page.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rmcp::ErrorData;
use rmcp::model::ListToolsResult;
use serde_json::value::RawValue;
use skills_runtime::{Caller, Provider};

use crate::Server;
use crate::handler::internal;

const FAILED: &str = "the tools could not be listed";

/// A cursor names the list that it is a place in, so a change between pages cannot skip a tool.
pub(crate) fn page(
    server: &Server,
    caller: &Caller,
    cursor: Option<&str>,
) -> Result<ListToolsResult, ErrorData> {
    let list = server.dispatcher.tools(caller, Provider::Mcp).map_err(|report| internal(FAILED, report))?;
    let tools: Vec<&RawValue> =
        serde_json::from_str(list.as_str()).map_err(|error| internal(FAILED, error))?;
    let prefix = format!("{:016x}-", BuildHasherDefault::<DefaultHasher>::new().hash_one(list.as_str()));
    let place =
        |cursor: &str| cursor.strip_prefix(&prefix)?.parse().ok().filter(|start| *start < tools.len());
    let start = cursor.map_or(Some(0), place).ok_or_else(|| {
        ErrorData::invalid_params(
            "the cursor is invalid, or the list has changed; start again without one",
            None,
        )
    })?;
    let end = tools.len().min(start.saturating_add(server.page_size.get()));
    let page: Result<_, _> = tools[start..end].iter().map(|tool| serde_json::from_str(tool.get())).collect();
    let mut result = ListToolsResult::with_all_items(page.map_err(|error| internal(FAILED, error))?);
    result.next_cursor = (end < tools.len()).then(|| format!("{prefix}{end}"));
    Ok(result)
}
