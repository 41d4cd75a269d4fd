//! Skills that are made while the program runs.

use std::sync::Arc;

use serde_json::Value;
use skills_core::__private::{Execution, Job, Output};
use skills_core::spec::{Location, SkillSpec};
use skills_core::{Caller, Content, Error};

pub(crate) type Handler = Box<dyn Fn(Value, Caller) -> Job + Send + Sync>;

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
}

impl DynamicSkill {
    /// A skill that runs on the executor.
    #[track_caller]
    pub fn new<F, Fut, A>(mut spec: SkillSpec, run: F) -> Self
    where
        F: Fn(Value, Caller) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<A, Error>> + Send + 'static,
        A: Into<Answer>,
    {
        let here = std::panic::Location::caller();
        spec.location.get_or_insert(Location::new(here.file(), here.line()));
        let run = Arc::new(run);
        let handler: Handler = Box::new(move |arguments, caller| {
            let run = Arc::clone(&run);
            Box::pin(async move { Ok(run(arguments, caller).await?.into().0) })
        });
        Self { spec, handler, execution: Execution::Executor }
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
}

impl std::fmt::Debug for DynamicSkill {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DynamicSkill").field("spec", &self.spec).finish_non_exhaustive()
    }
}

/// What a [`DynamicSkill`] returns: JSON, text, [`Content`] or `()`.
#[derive(Debug)]
pub struct Answer(Output);

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self(Output::Json(value.to_string()))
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
