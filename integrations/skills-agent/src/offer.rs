//! Which tools the model is offered, from step to step.

use std::collections::HashSet;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use skills_runtime::{BuiltIn, Caller, Dispatcher, Outcome, Provider, Report, Selection};

/// With the latest selection, this stays under the number at which models begin to choose badly.
const MAX_CARRIED: usize = 8;
const MAX_FOUND: usize = 24;

#[derive(Default)]
pub(crate) struct Offer {
    /// For this turn.
    pub names: Vec<String>,
    /// The best of the last selection, and what was called. A "yes, do it" selects nothing of its own.
    carried: Vec<String>,
    found: usize,
    fixed: Option<Fixed>,
}

/// For a model that binds its thinking to the prefix.
struct Fixed {
    view: Dispatcher,
    tools: Vec<String>,
    listed: HashSet<String>,
    deferred: HashSet<String>,
}

fn raw(tools: String) -> Option<Box<RawValue>> {
    RawValue::from_string(tools).ok().filter(|tools| tools.get() != "[]")
}

impl Offer {
    pub fn is_fixed(&self) -> bool {
        self.fixed.is_some()
    }

    /// The definitions that the model is shown, and that therefore run.
    pub fn view(&self, live: &Dispatcher) -> Dispatcher {
        self.fixed.as_ref().map_or_else(|| live.view(), |fixed| fixed.view.clone())
    }

    pub fn select(&mut self, selection: &Selection) {
        let carried = std::mem::take(&mut self.carried);
        (self.names, self.found) = (selection.names().map(Into::into).collect(), 0);
        self.carried = self.names.iter().take(MAX_CARRIED / 2).chain(&carried).cloned().collect();
        for name in &carried {
            self.add(name);
        }
        self.carry(None);
    }

    /// Lists the selected skills for good, and defers every other. On later turns it only adds deferred
    /// ones, which are no part of the prefix: those that the caller has gained.
    pub fn fix(&mut self, view: &Dispatcher, caller: &Caller) -> Result<(), Report> {
        let (is_first, all) = (self.fixed.is_none(), view.tools(caller, Provider::Anthropic)?);
        let fixed = if let Some(fixed) = &mut self.fixed {
            fixed
        } else {
            let shown = view.tools_of(caller, self.names.iter().map(String::as_str), Provider::Anthropic)?;
            let (listed, tools) =
                shown.tools().map(|(name, tool)| (name.to_owned(), tool.to_owned())).unzip();
            self.fixed.insert(Fixed { view: view.clone(), tools, listed, deferred: HashSet::new() })
        };
        for (name, tool) in all.tools().filter(|(name, _)| fixed.listed.insert((*name).into())) {
            // Nothing would ever find a built-in one.
            if is_first && BuiltIn::named(name).is_some_and(|kind| kind != BuiltIn::FindSkills) {
                fixed.tools.push(tool.into());
            } else {
                fixed.tools.push(format!(r#"{{"defer_loading":true,{}"#, &tool[1..]));
                fixed.deferred.insert(name.into());
            }
        }
        Ok(())
    }

    pub fn tools(
        &self,
        view: &Dispatcher,
        caller: &Caller,
        provider: Provider,
    ) -> Result<Option<Box<RawValue>>, Report> {
        match &self.fixed {
            Some(fixed) => Ok(raw(format!("[{}]", fixed.tools.join(",")))),
            None => {
                Ok(raw(view.tools_of(caller, self.names.iter().map(String::as_str), provider)?.to_string()))
            }
        }
    }

    pub fn note(&mut self, outcome: &Outcome) {
        for name in outcome.found_skills() {
            self.found += usize::from(self.found < MAX_FOUND && self.add(name));
        }
        if let Some(name) = outcome.skill().filter(|name| BuiltIn::named(name).is_none()) {
            self.add(name);
            self.carry(Some(name));
        }
    }

    /// Makes each result of `find_skills` load the deferred tools that it names.
    pub fn refer(&self, messages: &mut [Value], outcomes: &[Outcome]) {
        let Some(fixed) = &self.fixed else { return };
        let results =
            messages.last_mut().and_then(|results| results["content"].as_array_mut()).into_iter().flatten();
        for (result, outcome) in results.zip(outcomes) {
            let deferred = outcome.found_skills().iter().filter(|name| fixed.deferred.contains(*name));
            let references: Vec<_> =
                deferred.map(|name| json!({ "type": "tool_reference", "tool_name": name })).collect();
            if !references.is_empty() {
                result["content"] = references.into();
            }
        }
    }

    fn add(&mut self, name: &str) -> bool {
        let is_new = self.names.iter().all(|offered| offered != name);
        self.names.extend(is_new.then(|| name.into()));
        is_new
    }

    fn carry(&mut self, first: Option<&str>) {
        let (earlier, mut seen) = (std::mem::take(&mut self.carried), HashSet::new());
        let all = first.map(String::from).into_iter().chain(earlier);
        self.carried = all.filter(|name| seen.insert(name.clone())).take(MAX_CARRIED).collect();
    }
}
