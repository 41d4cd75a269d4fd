//! `[[skills]]`.

use std::sync::Arc;

use serde_json::Value;
use skills_runtime::spec::{Effects, Example, Handling, SkillSpec};
use skills_runtime::{Answer, CallContext, DynamicSkill, Error};
use toml::Spanned;

use super::parameters::{Declared, Parameters};
use super::redaction::Redactions;
use super::wording::with_wording;
use super::{Fault, Source};
use crate::adapters::{Command, CommandEntry, Endpoint, EndpointEntry, Manner};
use crate::template::Scope;

with_wording! {
    struct Skill {
        name: String,
        version: Option<String>,
        description: String,
        #[serde(default)]
        parameters: Declared,
        http: Option<Spanned<EndpointEntry>>,
        command: Option<Spanned<CommandEntry>>,
        #[serde(default)]
        examples: Vec<Example>,
        #[serde(default)]
        counter_examples: Vec<String>,
        #[serde(default)]
        scopes: Vec<String>,
        #[serde(default)]
        redact: Redactions,
        #[serde(default)]
        allow_warnings: Vec<String>,
        #[serde(default)]
        read_only: bool,
        #[serde(default)]
        idempotent: bool,
        #[serde(default)]
        destructive: bool,
        #[serde(default)]
        open_world: bool,
        #[serde(default)]
        confirm: bool,
        #[serde(default)]
        background: bool,
        #[serde(default)]
        ephemeral: bool,
        #[serde(default)]
        repeatable: bool,
        #[serde(default)]
        show_errors: bool,
    }
}

enum Adapter {
    Endpoint(Endpoint),
    Command(Command),
}

impl Skill {
    pub fn starts_child(&self) -> bool {
        self.command.is_some()
    }

    pub fn declared(
        entry: Spanned<Self>,
        source: &mut Source<'_>,
    ) -> Result<(SkillSpec, DynamicSkill), Fault> {
        let (place, mut skill) = (Spanned::new(entry.span(), ()), entry.into_inner());
        if skill.read_only && skill.destructive {
            return Err(Fault::at(&place, "a skill cannot be both `read_only` and `destructive`"));
        }
        let parameters = Parameters::new(std::mem::take(&mut skill.parameters))?;
        let manner = Manner { is_read_only: skill.read_only, shows_errors: skill.show_errors };
        let mut scope = Scope::new(&parameters, source);
        let adapter = match (skill.http.take(), skill.command.take()) {
            (Some(entry), None) => Adapter::Endpoint(Endpoint::new(&entry, manner, &mut scope)?),
            (None, Some(entry)) => Adapter::Command(Command::new(&entry, manner, &mut scope)?),
            _ => return Err(Fault::at(&place, format!("`{}` needs either `http` or `command`", skill.name))),
        };
        if let Some(unused) = scope.unused().first() {
            let message = format!(
                "the parameter `{unused}` of `{}` would be dropped; write `{{{unused}}}` where it goes",
                skill.name
            );
            return Err(Fault::at(&place, message));
        }
        let redactions = std::mem::take(&mut skill.redact);
        let mut spec = skill.spec(&parameters);
        (spec.redactions, spec.output) = (redactions.declared(), redactions.schema().map(Into::into));
        spec.location = Some(source.location(&place));
        let work = Arc::new(Work { adapter, redactions });
        let run = move |arguments, context| Arc::clone(&work).run(arguments, context);
        Ok((spec.clone(), DynamicSkill::with_context(spec, run).filling_in(parameters.defaults())))
    }

    fn spec(mut self, parameters: &Parameters) -> SkillSpec {
        let wording = self.wording();
        let Self {
            read_only, idempotent, destructive, open_world, background, ephemeral, repeatable, ..
        } = self;
        let mut spec = SkillSpec::new(self.name, self.description.trim(), parameters.schema());
        spec.version = self.version.unwrap_or(spec.version);
        (spec.title, spec.limits) = (wording.title, wording.limits);
        [spec.when, spec.not_when, spec.keywords] =
            [wording.when, wording.not_when, wording.keywords].map(Option::unwrap_or_default);
        (spec.examples, spec.counter_examples) = (self.examples, self.counter_examples);
        spec.effects = Effects { read_only, idempotent, destructive, open_world };
        spec.handling = Handling { background, ephemeral, repeatable };
        (spec.access.scopes, spec.access.confirm) = (self.scopes, self.confirm);
        (spec.allow, spec.parameter_rules) = (self.allow_warnings, parameters.rules());
        spec
    }
}

struct Work {
    adapter: Adapter,
    redactions: Redactions,
}

impl Work {
    async fn run(self: Arc<Self>, arguments: Value, context: CallContext) -> Result<Answer, Error> {
        let all = arguments.as_object().ok_or_else(|| Error::internal("the arguments are no object"))?;
        let working = async {
            match &self.adapter {
                Adapter::Endpoint(endpoint) => endpoint.call(all).await,
                Adapter::Command(command) => command.run(all).await,
            }
        };
        // Dropping the work closes its connection, or kills its process group.
        tokio::select! {
            ended = working => self.redactions.met_by(ended?),
            () = context.cancellation.cancelled() => Err(Error::unsettled("it was stopped")),
        }
    }
}
