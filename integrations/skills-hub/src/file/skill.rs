//! `[[skills]]`.

use std::sync::Arc;

use serde_json::{Map, Value};
use skills_runtime::spec::{Effects, Example, Handling, Redaction, SkillSpec};
use skills_runtime::{Answer, CallContext, DynamicSkill, Error};
use toml::Spanned;

use super::parameters::{Declared, Parameters};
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
        redact: Vec<Redaction>,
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
        let mut spec = skill.spec(&parameters);
        spec.location = Some(source.location(&place));
        let work = Arc::new(Work { adapter, defaults: parameters.defaults() });
        let run = move |arguments, context| Arc::clone(&work).run(arguments, context);
        Ok((spec.clone(), DynamicSkill::with_context(spec, run)))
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
        (spec.redactions, spec.allow, spec.parameter_rules) =
            (self.redact, self.allow_warnings, parameters.rules());
        spec.output = (!spec.redactions.is_empty()).then(|| redacted_fields(&spec.redactions).into());
        spec
    }
}

/// A schema that declares those fields, and promises nothing. The file does not know the result's shape.
fn redacted_fields(redactions: &[Redaction]) -> Value {
    let mut schema = Value::Null;
    for redaction in redactions {
        let field = redaction.path.split('.').fold(&mut schema, |inner, key| match key {
            "*" => &mut inner["additionalProperties"],
            key => &mut inner["properties"][key],
        });
        field["description"] = "Hidden from some callers.".into();
    }
    schema
}

struct Work {
    adapter: Adapter,
    defaults: Map<String, Value>,
}

impl Work {
    async fn run(self: Arc<Self>, arguments: Value, context: CallContext) -> Result<Answer, Error> {
        let mut all = self.defaults.clone();
        all.extend(serde_json::from_value::<Map<_, _>>(arguments)?);
        let working = async {
            match &self.adapter {
                Adapter::Endpoint(endpoint) => endpoint.call(&all).await,
                Adapter::Command(command) => command.run(&all).await,
            }
        };
        // Dropping the work closes its connection, or kills its process group.
        tokio::select! {
            ended = working => ended,
            () = context.cancellation.cancelled() => Err(Error::unsettled("it was stopped")),
        }
    }
}
