//! Calling one skill in a test, as a model would: through repair, validation, policy and redaction.
//!
//! ```standalone_crate
//! use skills_runtime::testing::Trial;
//! use skills_runtime::{Error, State, skill};
//!
//! struct Stock(u32);
//!
//! /// Reserve teapots, and say how many are left.
//! #[skill(scopes("stock:write"))]
//! fn reserve(stock: State<Stock>, #[param(min = 1)] count: u32) -> Result<u32, Error> {
//!     Ok(stock.0.checked_sub(count).ok_or("there are too few")?)
//! }
//!
//! let trial = Trial::of(reserve).state(Stock(3));
//! assert_eq!(trial.call(r#"{"count": "2"}"#).value::<u32>(), 1);
//! trial.call(r#"{"count": 4}"#).assert_rejected("too few");
//! trial.call(r#"{"count": 0}"#).assert_invalid("count");
//! ```

use std::any::{TypeId, type_name};
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use skills_core::__private::{chain, linked};

use tokio::sync::OnceCell;

use crate::dispatch::block_on;
use crate::{
    Arguments, CallOptions, Caller, Dispatcher, DispatcherBuilder, ErrorClass, Outcome, ProgressUpdate,
    Registry,
};

/// One skill and its fake state. No other skill's state is needed.
///
/// The caller has the skill's `scopes`, and every call is approved. A result is never cut, and a
/// `background` skill is waited for.
#[must_use]
pub struct Trial {
    name: &'static str,
    caller: Caller,
    builder: Mutex<Option<DispatcherBuilder>>,
    dispatcher: OnceCell<Dispatcher>,
}

impl Trial {
    /// Takes the function itself.
    ///
    /// # Panics
    /// Unless it is a sound skill.
    #[track_caller]
    pub fn of<F: 'static>(_function: F) -> Self {
        let Some(descriptor) = linked().find(|descriptor| descriptor.function_id() == TypeId::of::<F>())
        else {
            panic!("`{}` is no skill; put `#[skill]` on it", type_name::<F>());
        };
        let caller = Caller::new(*descriptor.keys().agents.first().unwrap_or(&"test"))
            .scopes(descriptor.keys().scopes.iter().copied());
        let builder = Dispatcher::builder(Registry::of_one(descriptor).unwrap()).built_ins(false);
        Self {
            name: descriptor.name,
            caller,
            builder: Mutex::new(Some(builder)),
            dispatcher: OnceCell::new(),
        }
    }

    /// Provides a state.
    pub fn state<T: Send + Sync + 'static>(self, value: T) -> Self {
        self.configure(|builder| builder.state(value))
    }

    /// Calls as someone else from here on, with only the scopes that they have.
    pub fn caller(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    /// Sets anything else, such as shared state, an approver or an audit sink.
    ///
    /// # Panics
    /// After the first call.
    #[track_caller]
    pub fn configure(self, change: impl FnOnce(DispatcherBuilder) -> DispatcherBuilder) -> Self {
        let builder = self.builder.into_inner().expect("a trial is configured before its first call");
        Self { builder: Mutex::new(Some(change(builder))), ..self }
    }

    /// Calls the skill, and blocks until it has answered.
    ///
    /// # Panics
    /// When the skill takes a state that was not provided.
    pub fn call<'a>(&'a self, arguments: impl Into<Arguments<'a>>) -> Tried {
        block_on(self.call_async(arguments))
    }

    /// [`Trial::call`], on the test's own runtime.
    #[allow(clippy::missing_panics_doc, reason = "they are those of `call`")]
    pub async fn call_async<'a>(&'a self, arguments: impl Into<Arguments<'a>>) -> Tried {
        let build = async || {
            let builder = self.builder.lock().take().expect("the trial failed to start");
            builder.start().await.unwrap()
        };
        let progress = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&progress);
        let options = CallOptions::new().one_shot().approver(|_| async { true });
        let options = options.progress(move |update| heard.lock().push(update));
        let arguments: Arguments<'_> = arguments.into();
        let outcome = self
            .dispatcher
            .get_or_init(build)
            .await
            .call_with(&self.caller, self.name, arguments, &options)
            .await;
        let progress = std::mem::take(&mut *progress.lock());
        Tried { outcome, progress }
    }
}

/// An [`Outcome`] with assertions. Each panics with the whole outcome.
#[derive(Debug)]
#[must_use]
pub struct Tried {
    outcome: Outcome,
    progress: Vec<ProgressUpdate>,
}

#[allow(clippy::missing_panics_doc, reason = "these are assertions")]
impl Tried {
    /// The result, as the type of your choice. Text is read as a string.
    #[track_caller]
    pub fn value<T: DeserializeOwned>(&self) -> T {
        self.assert_ok();
        let read =
            self.json().map_or_else(|| serde_json::from_value(self.text().into()), serde_json::from_str);
        match read {
            Ok(value) => value,
            Err(error) => panic!("the result is no `{}`: {error}: {:#?}", type_name::<T>(), self.outcome),
        }
    }

    /// What the skill reported, in order.
    pub fn progress(&self) -> &[ProgressUpdate] {
        &self.progress
    }

    /// The call succeeded.
    #[track_caller]
    pub fn assert_ok(&self) {
        assert!(!self.is_error(), "expected a success: {:#?}", self.outcome);
    }

    /// The arguments have a fault at this path, such as `lines[2].sku`.
    #[track_caller]
    pub fn assert_invalid(&self, path: &str) {
        let holds = self.faults().iter().any(|fault| fault.path == path);
        assert!(holds, "expected a fault at `{path}`: {:#?}", self.outcome);
    }

    /// The skill or a policy refused, with these words among others.
    #[track_caller]
    pub fn assert_rejected(&self, words: &str) {
        let holds = self.error_class() == Some(ErrorClass::Business) && self.text().contains(words);
        assert!(holds, "expected a refusal that says {words:?}: {:#?}", self.outcome);
    }

    /// The service failed, for a cause with these words among others.
    #[track_caller]
    pub fn assert_failed(&self, words: &str) {
        let holds = self.cause().is_some_and(|cause| chain(cause).contains(words));
        assert!(holds, "expected a failure whose cause says {words:?}: {:#?}", self.outcome);
    }
}

impl Deref for Tried {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.outcome
    }
}

impl std::fmt::Debug for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trial")
            .field("skill", &self.name)
            .field("caller", &self.caller)
            .finish_non_exhaustive()
    }
}
