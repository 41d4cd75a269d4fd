//! Skills that are made while the program runs.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use skills_core::__private::tape::{Node, Token};
use skills_core::__private::{Execution, Job, Output, Signals};
use skills_core::spec::{Location, SkillSpec};
use skills_core::{Caller, Cancellation, Content, Error, Part, Progress};

use crate::dispatch::Secrets;

pub(crate) type Handler = Arc<dyn Fn(Value, &Caller, &dyn Signals) -> Job + Send + Sync>;

/// A skill made from a JSON Schema and a closure.
///
/// Its calls are repaired and validated like any other. The closure gets the arguments as an
/// object, without the schema's defaults: those are shown to the model and never inserted.
///
/// ```
/// use skills_runtime::spec::SkillSpec;
/// use skills_runtime::{Caller, Dispatcher, DynamicSkill, Registry, serde_json::json};
///
/// let schema = json!({ "type": "object", "properties": { "n": { "type": "integer" } }, "required": ["n"] });
/// let echo = DynamicSkill::new(SkillSpec::new("echo", "Say a number back.", schema), |arguments, _caller| async move {
///     Ok(json!({ "heard": arguments["n"] }))
/// });
/// let dispatcher = Dispatcher::builder(Registry::new().with(echo)?).build()?;
///
/// assert_eq!(dispatcher.call_blocking(&Caller::new("demo"), "echo", r#"{"n":7}"#).text(), r#"{"heard":7}"#);
/// # Ok::<(), skills_runtime::Report>(())
/// ```
pub struct DynamicSkill {
    pub(super) spec: SkillSpec,
    pub(super) handler: Handler,
    pub(super) execution: Execution,
    pub(super) defaults: Map<String, Value>,
}

/// What a skill made with [`DynamicSkill::with_context`] gets beside its arguments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallContext {
    /// Who is calling.
    pub caller: Caller,
    /// Given when nobody waits for the result any more.
    pub cancellation: Cancellation,
    /// For saying how far the skill has come.
    pub progress: Progress,
}

impl DynamicSkill {
    /// A skill that runs on the executor.
    #[track_caller]
    pub fn new<F, Fut, A>(spec: SkillSpec, run: F) -> Self
    where
        F: Fn(Value, Caller) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<A, Error>> + Send + 'static,
        A: Into<Answer>,
    {
        Self::taking(spec, |caller, _| caller.clone(), run)
    }

    /// Like [`DynamicSkill::new`], for a skill that reports progress or heeds cancellation.
    #[track_caller]
    pub fn with_context<F, Fut, A>(spec: SkillSpec, run: F) -> Self
    where
        F: Fn(Value, CallContext) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<A, Error>> + Send + 'static,
        A: Into<Answer>,
    {
        let context = |caller: &Caller, signals: &dyn Signals| CallContext {
            caller: caller.clone(),
            cancellation: signals.cancellation(),
            progress: signals.progress(),
        };
        Self::taking(spec, context, run)
    }

    #[track_caller]
    fn taking<C: Send + 'static, Fut, A: Into<Answer>>(
        mut spec: SkillSpec,
        take: fn(&Caller, &dyn Signals) -> C,
        run: impl Fn(Value, C) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        Fut: Future<Output = Result<A, Error>> + Send + 'static,
    {
        let here = std::panic::Location::caller();
        spec.location.get_or_insert(Location::new(here.file(), here.line()));
        let run = Arc::new(run);
        let handler: Handler = Arc::new(move |arguments, caller, signals| {
            let (run, taken) = (Arc::clone(&run), take(caller, signals));
            Box::pin(async move { Ok(run(arguments, taken).await?.into().0) })
        });
        Self { spec, handler, execution: Execution::Executor, defaults: Map::new() }
    }

    /// A skill that may block, and so runs on the blocking pool.
    #[track_caller]
    pub fn blocking<F, A>(spec: SkillSpec, run: F) -> Self
    where
        F: Fn(Value, Caller) -> Result<A, Error> + Send + Sync + 'static,
        A: Into<Answer>,
    {
        let run =
            move |arguments, caller| std::future::ready(run(arguments, caller).map(Into::<Answer>::into));
        Self { execution: Execution::BlockingPool, ..Self::new(spec, run) }
    }

    /// Gives the closure these arguments where a call leaves them out. Approvers and records see them too.
    #[doc(hidden)]
    #[must_use]
    pub fn filling_in(self, defaults: Map<String, Value>) -> Self {
        Self { defaults, ..self }
    }

    /// Replaces these texts with `[hidden]` in its results, errors and progress. It is for a key that the
    /// skill sends to a service, which may echo it.
    #[must_use]
    pub fn hiding<'a>(self, secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let tapes: Vec<_> = secrets.into_iter().map(|secret| [Token::Text(secret)]).collect();
        let (secrets, inner) =
            (Arc::new(Secrets::of_values(tapes.iter().map(|tape| Node::new(tape)))), self.handler);
        let handler: Handler = Arc::new(move |arguments, caller, signals| {
            let (job, secrets) =
                (inner(arguments, caller, &Discreet { signals, secrets: &secrets }), Arc::clone(&secrets));
            Box::pin(async move {
                job.await
                    .map(|output| secrets.scrub_output(output))
                    .map_err(|error| secrets.scrub_error(error))
            })
        });
        Self { handler, ..self }
    }
}

struct Discreet<'a> {
    signals: &'a dyn Signals,
    secrets: &'a Arc<Secrets>,
}

impl Signals for Discreet<'_> {
    fn cancellation(&self) -> Cancellation {
        self.signals.cancellation()
    }

    fn progress(&self) -> Progress {
        let (progress, secrets) = (self.signals.progress(), Arc::clone(self.secrets));
        Progress::new(move |update| progress.report(update.done, update.total, secrets.scrub(update.message)))
    }
}

impl std::fmt::Debug for DynamicSkill {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DynamicSkill").field("spec", &self.spec).finish_non_exhaustive()
    }
}

/// What a [`DynamicSkill`] returns: JSON, text, [`Content`] or `()`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Answer(pub(crate) Output);

impl Answer {
    /// Its text, whatever kind it is.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        crate::dispatch::text_of(&self.0)
    }

    /// Its text, if that is JSON.
    pub fn json(&self) -> Option<&str> {
        if let Output::Json(text) = &self.0 { Some(text) } else { None }
    }

    /// Its parts, if it is mixed media.
    pub fn content(&self) -> Option<&Content> {
        if let Output::Content(content) = &self.0 { Some(content) } else { None }
    }
}

/// About how many bytes it points to.
pub(crate) fn size_of_output(output: &Output) -> usize {
    let of_part = |part: &Part| match part {
        Part::Image(media) | Part::Audio(media) => media.data.len(),
        Part::Text(text) | Part::Resource { text, .. } => text.len(),
        other => other.to_string().len(),
    };
    match output {
        Output::Nothing => 0,
        Output::Text(text) | Output::Json(text) => text.len(),
        Output::Content(content) => {
            content.parts().iter().map(|part| size_of::<Part>() + of_part(part)).sum()
        }
    }
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self(Output::Json(value.to_string()))
    }
}

/// JSON that is passed on as it stands.
impl From<&RawValue> for Answer {
    fn from(json: &RawValue) -> Self {
        Self(Output::Json(json.get().into()))
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self(Output::Text(text))
    }
}

impl From<&str> for Answer {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Content> for Answer {
    fn from(content: Content) -> Self {
        Self(Output::Content(content))
    }
}

impl From<()> for Answer {
    fn from((): ()) -> Self {
        Self(Output::Nothing)
    }
}
