//! A caller's tools, page by page.

use std::sync::{Arc, OnceLock};

use rmcp::ErrorData;
use rmcp::model::ListToolsResult;
use skills_runtime::{Caller, Provider};

use crate::Server;
use crate::handler::internal;

const FAILED: &str = "the tools could not be listed";

const NO_TOOLS: &[u8] = br#""tools":[]"#;

/// A page on its way past rmcp, whose types would sort each tool's parameters and take far longer
/// than the rest of the request. rmcp writes an empty list, and the transport fills it in.
#[derive(Clone, Default)]
pub(crate) struct Page(Arc<OnceLock<String>>);

impl Page {
    /// `None` if there is nothing to fill in. Text in a message cannot be mistaken, as its quotes are escaped.
    pub fn filled_into(&self, message: &[u8]) -> Option<Vec<u8>> {
        let (tools, at) =
            (self.0.get()?, message.windows(NO_TOOLS.len()).position(|bytes| bytes == NO_TOOLS)?);
        let (before, after) = message.split_at(at + NO_TOOLS.len() - "]".len());
        Some([before, tools.as_bytes(), after].concat())
    }
}

/// A cursor names the list that it is a place in, so a change between pages cannot skip a tool.
pub(crate) fn page(
    server: &Server,
    caller: &Caller,
    cursor: Option<&str>,
    page: Option<&Page>,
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
    let page = page.ok_or_else(|| internal(FAILED, "the transport gave no place for them"))?;
    page.0.get_or_init(|| {
        list.tools().take(end).skip(start).map(|(_, tool)| tool).collect::<Vec<_>>().join(",")
    });
    let mut result = ListToolsResult::with_all_items(Vec::new());
    result.next_cursor = (end < tools.len()).then(|| format!("{prefix}{end}"));
    Ok(result)
}
