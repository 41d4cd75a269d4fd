//! A server's tools as specs.

use std::collections::HashSet;

use rmcp::model::{ClientRequest, CustomRequest, ServerResult};
use skills_runtime::__private::Cause;
use skills_runtime::Manifest;
use skills_runtime::spec::SkillSpec;

use super::connection::Connection;
use crate::native;

const MAX_PAGES: usize = 1000;

#[derive(Clone, PartialEq)]
pub(super) struct Tool {
    /// As the server knows it.
    pub name: String,
    pub spec: SkillSpec,
}

/// With `_` for each character that some provider refuses.
#[doc(hidden)]
pub fn portable(name: &str) -> String {
    name.replace(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '-')), "_")
}

pub(super) async fn list(connection: &Connection, prefix: &str) -> Result<Vec<Tool>, Cause> {
    let specs =
        if connection.is_native { of_ours(connection).await? } else { of_another(connection).await? };
    let own_name = |name: &str| prefix.to_owned() + &portable(name);
    // A tool that needs no new spelling keeps its name, so that another cannot take its place.
    let plain: HashSet<_> = specs.iter().map(|spec| format!("{prefix}{}", spec.name)).collect();
    let tools = specs.into_iter().filter_map(|mut spec| {
        let name = std::mem::take(&mut spec.name);
        spec.name = own_name(&name);
        if spec.name[prefix.len()..] != name && plain.contains(&spec.name) {
            tracing::warn!(tool = name, "a server's tool is left out, since another has its portable name");
            return None;
        }
        spec.relations.iter_mut().for_each(|relation| relation.skill = own_name(&relation.skill));
        // Another's result may be passed on as text or media, which would break its schema.
        (spec.location, spec.output) = (None, spec.output.filter(|_| connection.is_native));
        Some(Tool { name, spec })
    });
    Ok(tools.collect())
}

async fn of_ours(connection: &Connection) -> Result<Vec<SkillSpec>, Cause> {
    let request = CustomRequest::new(native::METHOD, Some(serde_json::json!({})));
    let answer: ServerResult = connection.service.send_request(ClientRequest::CustomRequest(request)).await?;
    let answer = serde_json::to_value(answer)?;
    let manifest = answer["manifest"].as_str().ok_or("the server sent no manifest")?;
    let specs = Manifest::parse(manifest, "the server's manifest")?.skills().to_vec();
    if specs.iter().any(|spec| spec.verbatim) {
        // rmcp learns only from this list which arguments go in headers too.
        of_another(connection).await?;
    }
    Ok(specs)
}

async fn of_another(connection: &Connection) -> Result<Vec<SkillSpec>, Cause> {
    connection.service.clear_response_cache().await;
    let mut tools = connection.service.list_all_tools_with_max_pages(MAX_PAGES).await?;
    for tool in &mut tools.items {
        // So that MCP's defaults apply.
        tool.annotations.get_or_insert_default();
    }
    Ok(Manifest::parse(&serde_json::to_string(&tools.items)?, "the server's list")?.skills().to_vec())
}
