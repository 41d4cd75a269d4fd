use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{
    AuditSink, Caller, Dispatcher, DispatcherBuilder, DynamicSkill, Outcome, Provider, Record, Registry,
    Report, registry,
};

/// This crate's skills of these names.
pub fn only(names: &[&str]) -> Registry {
    registry![crate].unwrap().only(names.iter().copied()).unwrap()
}

pub fn builder(name: &str) -> DispatcherBuilder {
    Dispatcher::builder(only(&[name]))
}

pub fn caller() -> Caller {
    Caller::new("test")
}

pub fn call(name: &str, arguments: &str) -> Outcome {
    builder(name).build().unwrap().call_blocking(&caller(), name, arguments)
}

#[track_caller]
pub fn answer(name: &str, arguments: &str) -> String {
    let outcome = call(name, arguments);
    assert!(!outcome.is_error(), "{arguments}: {outcome:?}");
    outcome.text().into()
}

/// Each fault as the model reads it.
#[track_caller]
pub fn faults_of(outcome: &Outcome) -> Vec<String> {
    assert!(!outcome.faults().is_empty(), "{outcome:?}");
    outcome.faults().iter().map(ToString::to_string).collect()
}

/// The names in a caller's tool list, without `read_more`.
pub fn offered(dispatcher: &Dispatcher, caller: &Caller) -> Vec<String> {
    listed(dispatcher, caller).into_iter().filter(|name| name != "read_more").collect()
}

pub fn listed(dispatcher: &Dispatcher, caller: &Caller) -> Vec<String> {
    let tools = dispatcher.tools(caller, Provider::Mcp).unwrap().to_value();
    tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

/// Keeps the records that it is given.
#[derive(Clone, Default)]
pub struct Records(Arc<Mutex<Vec<Record>>>);

impl Records {
    pub fn take(&self) -> Vec<Record> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl AuditSink for Records {
    async fn write(&self, record: &Record) -> std::io::Result<()> {
        self.0.lock().unwrap().push(record.clone());
        Ok(())
    }
}

/// A run-time skill that takes nothing and answers with this text.
pub fn saying(name: &str, text: &'static str, declare: impl FnOnce(&mut SkillSpec)) -> Registry {
    let mut spec = SkillSpec::new(name, "Say something.", json!({ "type": "object" }));
    declare(&mut spec);
    Registry::new().with(DynamicSkill::new(spec, move |_, _| async move { Ok(text) })).unwrap()
}

pub fn spec(name: &str) -> SkillSpec {
    only(&[name]).manifest().unwrap().skills()[0].clone()
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

/// A run-time skill that answers with the arguments it got.
pub fn echo(spec: SkillSpec) -> DynamicSkill {
    DynamicSkill::new(spec, |arguments, _| async { Ok(arguments) })
}

pub struct Echo(Dispatcher);

impl Echo {
    pub fn new(schema: Value) -> Result<Self, Report> {
        Self::of(SkillSpec::new("echo", "Echo.", schema), true)
    }

    /// With one required parameter, `v`.
    pub fn of_one(schema: Value) -> Self {
        Self::new(json!({ "type": "object", "properties": { "v": schema }, "required": ["v"] })).unwrap()
    }

    pub fn of(spec: SkillSpec, repair: bool) -> Result<Self, Report> {
        let registry = Registry::new().with(echo(spec))?;
        Ok(Self(Dispatcher::builder(registry).repair(repair).build()?))
    }

    pub fn call<'a>(&self, arguments: impl Into<skills_runtime::Arguments<'a>>) -> Outcome {
        let arguments: skills_runtime::Arguments<'_> = arguments.into();
        self.0.call_blocking(&caller(), "echo", arguments)
    }

    /// What the skill got, if it ran.
    pub fn got<'a>(&self, arguments: impl Into<skills_runtime::Arguments<'a>>) -> Option<Value> {
        self.call(arguments).json().map(parse)
    }
}

/// A file of the public evaluation data.
pub fn data_path(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SKILLS_DATA").expect("SKILLS_DATA must name the data folder")).join(file)
}

pub fn data(file: &str) -> Vec<Value> {
    std::fs::read_to_string(data_path(file)).unwrap().lines().map(parse).collect()
}
