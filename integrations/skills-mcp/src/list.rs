//! A caller's tools, page by page.

use rmcp::ErrorData;
use rmcp::model::ListToolsResult;
use skills_runtime::{Caller, Provider};

use crate::Server;
use crate::gap::{Gap, Place};
use crate::handler::internal;

const FAILED: &str = "the tools could not be listed";

/// A cursor names the list that it is a place in, so a change between pages cannot skip a tool.
pub(crate) fn page(
    server: &Server,
    caller: &Caller,
    cursor: Option<&str>,
    gap: Option<&Gap>,
) -> Result<ListToolsResult, ErrorData> {
    let list = server.dispatcher.tools(caller, Provider::Mcp).map_err(|report| internal(FAILED, report))?;
    let (tools, prefix) = (list.tools(), format!("{:016x}-", list.digest()));
    let place =
        |cursor: &str| cursor.strip_prefix(&prefix)?.parse().ok().filter(|start| *start < tools.len());
    let start = cursor.map_or(Some(0), place).ok_or_else(|| {
        ErrorData::invalid_params(
            "the cursor is invalid, or the list has changed; start again without one",
            None,
        )
    })?;
    let end = tools.len().min(start.saturating_add(server.page_size.get()));
    let gap = gap.ok_or_else(|| internal(FAILED, "the transport gave no place for them"))?;
    let listed: Vec<_> = list.tools().take(end).skip(start).map(|(_, tool)| tool).collect();
    gap.reserve(Place::Tools, format!("[{}]", listed.join(",")));
    let mut result = ListToolsResult::with_all_items(Vec::new());
    result.next_cursor = (end < tools.len()).then(|| format!("{prefix}{end}"));
    Ok(result)
}
