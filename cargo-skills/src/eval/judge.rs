//! Whether a real model makes the right call. No skill runs.

use anyhow::Result;
use serde_json::Value;
use serde_json::value::RawValue;
use skills_agent::{HttpModel, Model, Request};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{
    CallOptions, Caller, Dispatcher, DynamicSkill, Manifest, Registry, Selection, ToolCall,
};

use crate::queries::Case;

pub struct Verdict {
    pub called: Vec<String>,
    pub has_right_skill: bool,
    pub has_right_arguments: bool,
}

pub async fn ask(
    model: &HttpModel,
    manifest: &Manifest,
    offered: &Selection,
    case: &Case,
) -> Result<Verdict> {
    let specs: Vec<_> =
        manifest.offered().filter(|spec| offered.names().any(|name| name == spec.name)).cloned().collect();
    let tools = RawValue::from_string(Manifest::new(specs.clone()).tools(model.provider()).to_string())?;
    let messages = [Request::user_message(model.provider(), &case.message)];
    let reply = model.complete(Request::new(&messages, Some(&*tools).filter(|_| !specs.is_empty()))).await?;
    let calls = if reply.cut_off().is_some() { &[] } else { reply.calls() };
    let call_to = |name: &String| calls.iter().find(|call| call.name == *name);
    let has_right_skill = case.expected.iter().all(|name| call_to(name).is_some())
        && case.forbidden.as_ref().and_then(call_to).is_none();
    let mut has_right_arguments = has_right_skill;
    for (at, call) in case.expected.iter().filter_map(call_to).enumerate() {
        let spec = specs.iter().find(|spec| spec.name == call.name);
        let expected = case.arguments.as_ref().filter(|_| at == 0);
        has_right_arguments &=
            if let Some(spec) = spec { is_right(spec, call, expected).await? } else { false };
    }
    Ok(Verdict {
        called: calls.iter().map(|call| call.name.clone()).collect(),
        has_right_skill,
        has_right_arguments,
    })
}

/// The arguments must be valid once repaired, and have the expected values or leave them to their defaults.
async fn is_right(spec: &SkillSpec, call: &ToolCall, expected: Option<&Value>) -> Result<bool> {
    let mut echo = SkillSpec::new("echo", "", spec.parameters.clone());
    echo.effects = spec.effects;
    let dispatcher = Dispatcher::builder(
        Registry::new().with(DynamicSkill::new(echo, |arguments, _| async { Ok(arguments) }))?,
    )
    .build()?;
    let outcome =
        dispatcher.call_with(&Caller::new("eval"), "echo", call, &CallOptions::new().one_shot()).await;
    let Some(sent) = outcome.json().and_then(|json| serde_json::from_str::<Value>(json).ok()) else {
        return Ok(false);
    };
    let properties = &spec.parameters.as_value()["properties"];
    let mut wanted = expected.and_then(Value::as_object).into_iter().flatten();
    Ok(wanted.all(|(name, value)| is_same(value, sent.get(name).unwrap_or(&properties[name]["default"]))))
}

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| is_same(&a[key], &b[key]))
        }
        _ => a == b,
    }
}
