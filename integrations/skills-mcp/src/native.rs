//! What a server of ours tells a client of ours beyond MCP, so that a mounted skill behaves like a local one.

use rmcp::model::{CustomResult, JsonObject};
use serde_json::json;
use skills_runtime::spec::{Access, Limits, ParameterRules, SkillSpec};
use skills_runtime::{Caller, Dispatcher, Manifest, Report};

/// Of the experimental capability, and of a key in `_meta`. In a request, that asks for the whole
/// result. In the answer, it holds an error's class.
pub(crate) const NAME: &str = "skills.rs/native";
/// The request for the caller's manifest.
pub(crate) const METHOD: &str = "skills.rs/manifest";

pub(crate) fn is_asked_for(meta: &JsonObject) -> bool {
    meta.contains_key(NAME)
}

/// As text, since rmcp would sort the parameters.
pub(crate) fn manifest(dispatcher: &Dispatcher, caller: &Caller) -> Result<CustomResult, Report> {
    let manifest = dispatcher.manifest(caller)?;
    let is_listed =
        |name: &str| manifest.skills().binary_search_by(|spec| spec.name.as_str().cmp(name)).is_ok();
    let specs = manifest.skills().iter().cloned().map(|mut spec| {
        spec.relations.retain(|relation| is_listed(&relation.skill));
        without_policies(spec)
    });
    Ok(CustomResult(json!({ "manifest": Manifest::new(specs.collect()).to_string() })))
}

/// Policies are this server's to enforce, and name other agents. What is left is what a client must heed too.
fn without_policies(mut spec: SkillSpec) -> SkillSpec {
    spec.access.confirm = std::mem::take::<Access>(&mut spec.access).confirm;
    spec.limits =
        Limits { timeout_ms: spec.limits.timeout_ms, max_output: spec.limits.max_output, ..Limits::UNSET };
    if !std::mem::take(&mut spec.redactions).is_empty() {
        spec.output = None;
    }
    let properties = &spec.parameters.as_value()["properties"];
    spec.parameter_rules.retain(|name, rules| {
        rules.secret = std::mem::take::<ParameterRules>(rules).secret;
        rules.secret && properties.get(name).is_some()
    });
    spec
}
