//! The skills, their findings and costs, and what each provider is sent.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use skills_runtime::spec::{Location, SkillSpec};
use skills_runtime::{Dispatcher, Finding, Manifest, Provider, Report, Severity};
use tokio::sync::Mutex;

use super::{Answer, Refusal, Shared, failed, off_the_executor};

/// What takes a while with thousands of skills, and is the same for every agent.
pub(super) struct Catalogue {
    pub manifest: Manifest,
    findings: HashMap<Option<String>, Vec<Finding>>,
    rows: Box<RawValue>,
}

pub(super) struct Kept(Mutex<(skills_runtime::Changes, Option<Arc<Catalogue>>)>);

impl Kept {
    pub fn new(dispatcher: &Dispatcher) -> Self {
        Self(Mutex::new((dispatcher.subscribe(), None)))
    }

    pub async fn current(&self, dispatcher: &Dispatcher) -> Result<Arc<Catalogue>, Refusal> {
        let (changes, kept) = &mut *self.0.lock().await;
        if futures_util::FutureExt::now_or_never(tokio::task::unconstrained(changes.changed())).is_some() {
            *kept = None;
        }
        if let Some(catalogue) = kept {
            return Ok(Arc::clone(catalogue));
        }
        let registry = dispatcher.registry();
        let made =
            off_the_executor(move || registry.manifest().map(Catalogue::new)).await?.map_err(failed)?;
        Ok(Arc::clone(kept.insert(Arc::new(made))))
    }
}

/// As OpenAI's `o200k_base` counts them, which for other models is an estimate.
pub(super) fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

fn alone(spec: &SkillSpec) -> Manifest {
    Manifest::new(vec![spec.clone()])
}

/// The cost of each version, in the manifest's order.
fn costs(manifest: &Manifest) -> Vec<usize> {
    let list = manifest.tools(Provider::OpenAiResponses);
    let listed: HashMap<_, _> = list.tools().collect();
    let versions: HashMap<_, _> = manifest.offered().map(|spec| (&spec.name, &spec.version)).collect();
    let cost = |spec: &SkillSpec| match listed.get(spec.name.as_str()) {
        Some(tool) if *versions[&spec.name] == spec.version => tokens(tool),
        _ => alone(spec).tools(Provider::OpenAiResponses).tools().map(|(_, tool)| tokens(tool)).sum(),
    };
    manifest.skills().iter().map(cost).collect()
}

impl Catalogue {
    fn new(manifest: Manifest) -> Self {
        let (report, costs) = std::thread::scope(|scope| {
            let costs = scope.spawn(|| costs(&manifest));
            (manifest.check(), costs.join().unwrap_or_default())
        });
        let mut findings = HashMap::<_, Vec<_>>::new();
        for finding in report.findings() {
            findings.entry(finding.skill.clone()).or_default().push(finding.clone());
        }
        let row = |(spec, tokens): (&SkillSpec, usize)| {
            let problems = about(&findings, spec).filter(|finding| finding.severity != Severity::Note);
            let words = [&spec.when[..], &spec.keywords, &spec.access.scopes, spec.title.as_slice()]
                .concat()
                .join(" ");
            json!({
                "name": spec.name, "version": spec.version, "description": spec.description, "words": words, "effects": spec.effects,
                "tokens": tokens, "problems": problems.count(),
            })
        };
        let rows: Vec<_> = manifest.skills().iter().zip(costs).map(row).collect();
        Self { rows: to_raw_value(&rows).unwrap_or_default(), manifest, findings }
    }

    fn spec(&self, asked: &Asked) -> Result<&SkillSpec, Refusal> {
        let found = self
            .manifest
            .skills()
            .iter()
            .find(|spec| spec.name == asked.name && spec.version == asked.version);
        found.ok_or_else(|| (StatusCode::NOT_FOUND, format!("There is no skill `{}` any more.", asked.name)))
    }
}

/// A finding names no version, but it has the version's place.
fn about<'a>(
    findings: &'a HashMap<Option<String>, Vec<Finding>>,
    spec: &'a SkillSpec,
) -> impl Iterator<Item = &'a Finding> {
    findings
        .get(&Some(spec.name.clone()))
        .into_iter()
        .flatten()
        .filter(|finding| finding.location == spec.location)
}

#[derive(Deserialize)]
pub(super) struct As {
    agent: String,
}

#[derive(Serialize)]
pub(super) struct All {
    skills: Box<RawValue>,
    findings: Vec<Finding>,
    /// Why, by name.
    hidden: HashMap<String, String>,
    /// The one that this agent gets, where there are several.
    versions: HashMap<String, String>,
}

pub(super) async fn all(app: Shared, Json(asked): Json<As>) -> Answer<All> {
    let (dispatcher, caller) = (&app.settings.dispatcher, app.caller(&asked.agent)?);
    let catalogue = app.catalogue.current(dispatcher).await?;
    let several = catalogue.manifest.skills().windows(2).filter(|pair| pair[0].name == pair[1].name);
    let chosen = several.filter_map(|pair| {
        Some((pair[0].name.clone(), dispatcher.spec(&caller, &pair[0].name)?.version.clone()))
    });
    Ok(Json(All {
        skills: catalogue.rows.clone(),
        findings: catalogue.findings.get(&None).cloned().unwrap_or_default(),
        hidden: dispatcher.hidden(&caller).into_iter().collect(),
        versions: chosen.collect(),
    }))
}

#[derive(Deserialize)]
pub(super) struct Asked {
    name: String,
    version: String,
}

#[derive(Serialize)]
pub(super) struct One {
    spec: SkillSpec,
    location: Option<Location>,
    findings: Vec<Finding>,
}

pub(super) async fn one(app: Shared, Json(asked): Json<Asked>) -> Answer<One> {
    let catalogue = app.catalogue.current(&app.settings.dispatcher).await?;
    let spec = catalogue.spec(&asked)?;
    Ok(Json(One {
        spec: spec.clone(),
        location: spec.location.clone(),
        findings: about(&catalogue.findings, spec).cloned().collect(),
    }))
}

#[derive(Deserialize)]
pub(super) struct Sending {
    #[serde(flatten)]
    skill: Asked,
    agent: String,
    provider: String,
    strict: bool,
}

/// Out of the agent's own list where it is in that, since its neighbours and scopes change what is sent.
pub(super) async fn sent(app: Shared, Json(asked): Json<Sending>) -> Answer {
    let (dispatcher, caller) = (app.settings.dispatcher.view(), app.caller(&asked.agent)?);
    let provider = Provider::ALL.into_iter().find(|provider| provider.as_str() == asked.provider);
    let provider = provider.ok_or((StatusCode::NOT_FOUND, "There is no such provider.".to_owned()))?;
    let dialect = if asked.strict { provider.strict() } else { provider.into() };
    let spec = app.catalogue.current(&dispatcher).await?.spec(&asked.skill)?.clone();
    off_the_executor(move || {
        let is_offered = dispatcher.spec(&caller, &spec.name).is_some_and(|given| given.version == spec.version)
            && dispatcher.hidden(&caller).iter().all(|(name, _)| *name != spec.name);
        let (list, obstacle) = match is_offered.then(|| dispatcher.tools(&caller, dialect)) {
            Some(Ok(list)) => (list, Report::default()),
            other => (alone(&spec).tools(dialect), other.and_then(Result::err).unwrap_or_default()),
        };
        let tool = list.tools().find(|(name, _)| *name == spec.name).map(|(_, tool)| tool);
        let own = list.report().findings().iter().filter(|finding| finding.skill.as_ref() == Some(&spec.name));
        let findings = Report::new(own.chain(obstacle.findings().iter().filter(|finding| finding.severity == Severity::Error)).cloned().collect());
        Json::<Value>(json!({ "tool": tool, "tokens": tool.map(tokens), "is_offered": is_offered, "findings": findings }))
    })
    .await
}
