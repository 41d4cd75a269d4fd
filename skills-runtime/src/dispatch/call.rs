//! One call's way through the stages. However it ends, even by being dropped, it is recorded once.

use std::sync::Arc;
use std::time::Duration;

use skills_core::__private::{Job, Output};
use skills_core::Caller;

use super::limits::{self, Lookup};
use super::outcome::Success;
use super::read::{self, Notes, Work};
use super::record::Watch;
use super::results::{self, wording};
use super::stop::Stop;
use super::wait::Wait;
use super::{CallOptions, Dispatcher, Outcome, Reason, Shared, Stage, admit, run, tasks};
use crate::Arguments;
use crate::registry::Skill;

/// What does not change during a call.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub dispatcher: &'a Dispatcher,
    pub caller: &'a Caller,
    pub name: &'a str,
    pub options: &'a CallOptions,
}

impl<'a> Request<'a> {
    #[inline]
    pub(super) fn shared(self) -> &'a Arc<Shared> {
        &self.dispatcher.shared
    }

    /// A wait that also ends when the call is cancelled or the dispatcher stops.
    pub fn wait(self, timeout: Option<Duration>) -> Wait<'a> {
        Wait {
            timeout,
            cancellations: [self.options.cancellation.as_ref(), Some(&self.shared().activity.stopping)],
        }
    }

    pub fn starts_task(self, skill: &Skill) -> bool {
        skill.handling.background && self.shared().has_built_ins && !self.options.is_one_shot
    }
}

pub(super) struct Call<'a> {
    pub request: Request<'a>,
    pub arguments: Arguments<'a>,
    pub skill: Option<Arc<Skill>>,
    pub notes: Notes,
    /// Present only if anything records, traces or counts calls.
    pub watch: Option<Box<Watch>>,
    is_welcome: bool,
    is_recorded: bool,
}

/// Passes the hooks of a stage that comes before the result.
macro_rules! checkpoint {
    ($stage:ident, $request:ident, $skill:ident, $notes:ident) => {
        let hooks = &$request.shared().hooks;
        if !hooks.is_empty() {
            Box::pin(hooks.pass(Stage::$stage, $request, Some($skill), $notes, None)).await?;
        }
    };
}

#[inline]
pub(super) async fn call<'a>(request: Request<'a>, arguments: Arguments<'a>) -> Outcome {
    let mut call = Call::new(request, arguments);
    let ending = call.stages().await;
    let outcome = call.conclude(ending);
    if call.watch.is_some() {
        return Box::pin(call.finish(outcome)).await;
    }
    call.record(&outcome);
    outcome
}

/// Ends a call that is not even read.
pub(super) async fn skip<'a>(request: Request<'a>, arguments: Arguments<'a>, stop: Stop) -> Outcome {
    let mut call = Call::new(request, arguments);
    call.skill = request.dispatcher.find(request.caller, request.name);
    let outcome = call.conclude(Err(stop));
    call.finish(outcome).await
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(request: Request<'a>, arguments: Arguments<'a>) -> Self {
        let (is_welcome, watch) = (request.shared().activity.enter(), Watch::start(request));
        Self {
            request,
            arguments,
            skill: None,
            notes: Notes::default(),
            watch,
            is_welcome,
            is_recorded: false,
        }
    }

    #[inline]
    async fn stages(&mut self) -> Result<Success, Stop> {
        let Self { request, notes, .. } = self;
        let (request, shared, caller) = (*request, request.shared(), request.caller);
        let skill = &*self.skill.insert(request.dispatcher.resolve(caller, request.name)?);
        if !self.is_welcome {
            return Err(Stop::refused(Reason::ShuttingDown, "the service is shutting down", Some(true)));
        }
        if let Some(surges) = &shared.surges {
            surges.count(&skill.name);
        }
        checkpoint!(Resolve, request, skill, notes);
        admit::admit(skill, caller)?;
        checkpoint!(Admit, request, skill, notes);
        let work = read::read(request, skill, &self.arguments, notes)?;
        checkpoint!(Read, request, skill, notes);
        let mut job = match work {
            Work::Job(job) => job,
            Work::BuiltIn(kind) => return Box::pin(results::built_in(request, kind, notes)).await,
        };
        if let Some(watch) = &self.watch {
            job = watch.traced(job);
        }
        if skill.is_guarded || shared.guards_all {
            return Box::pin(guarded(request, skill, notes, job)).await;
        }
        let output = run::run(request, skill, notes, job, [None, None]).await?;
        match results::fitting(request, skill, output) {
            Ok(success) => Ok(success),
            Err(output) => Box::pin(results::budgeted(request, skill, output)).await,
        }
    }

    /// Words the ending.
    #[inline]
    pub fn conclude(&mut self, ending: Result<Success, Stop>) -> Outcome {
        let Self { request, skill, notes, .. } = self;
        let ending = ending
            .map_err(|stop| Box::new(wording::failure(stop, request.name, skill.as_deref(), &notes.secrets)));
        // Under a watch the call can still be dropped in a hook, and its record will need these.
        let (skill, repairs) = match self.watch {
            Some(_) => (skill.clone(), notes.repairs.clone()),
            None => (skill.take(), std::mem::take(&mut notes.repairs)),
        };
        let outcome = Outcome { skill, repairs, ending, is_cached: notes.is_cached };
        if let Some(attempt) = notes.attempt.take() {
            let shared = request.shared();
            shared.loops.note(&shared.digests, attempt, &outcome);
        }
        outcome
    }

    /// The last stages, with their hooks.
    async fn finish(&mut self, mut outcome: Outcome) -> Outcome {
        if let Err(stop) = self.after(Stage::Shape, &outcome).await {
            outcome = self.conclude(Err(stop));
        }
        self.record_and_wait(&outcome).await;
        if let Err(stop) = self.after(Stage::Record, &outcome).await {
            let failed = self.conclude(Err(stop));
            let cause = failed.cause().map_or_else(|| failed.text().into(), |cause| wording::chain(cause));
            tracing::error!(skill = outcome.skill(), cause, "a hook failed after its call was recorded");
        }
        outcome
    }

    async fn after(&self, stage: Stage, outcome: &Outcome) -> Result<(), Stop> {
        let said = Some((outcome.text(), outcome.reason()));
        self.request.shared().hooks.pass(stage, self.request, self.skill.as_deref(), &self.notes, said).await
    }

    pub async fn record_and_wait(&mut self, outcome: &Outcome) {
        if let Some(writing) = self.record(outcome) {
            drop(Wait::up_to(self.request.shared().defaults.patience()).bounded(writing).await);
        }
    }

    #[inline]
    fn record(&mut self, outcome: &Outcome) -> Option<tokio::task::JoinHandle<()>> {
        self.is_recorded = true;
        super::record::record(self, outcome)
    }

    #[cold]
    fn record_drop(&mut self) {
        let outcome = self.conclude(Err(Stop::Cancelled { has_started: self.notes.has_started }));
        self.record(&outcome);
    }
}

impl Drop for Call<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.is_recorded {
            self.record_drop();
        }
        self.request.shared().activity.leave();
    }
}

/// From valid arguments to the result, by way of every policy.
async fn guarded(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    job: Job,
) -> Result<Success, Stop> {
    let shared = request.shared();
    let output = match notes.cache_key.map(|key| shared.cache.look_up(key, request.caller)) {
        Some(Lookup::Hit(output)) => {
            request.dispatcher.still_permits(request.caller, skill)?;
            notes.is_cached = true;
            output
        }
        lookup => {
            if let Some(rate) = shared.defaults.rate(skill) {
                limits::spend(request, skill, rate).await?;
            }
            if skill.access.confirm {
                shared.approver.ask(request, skill, notes).await?;
            }
            if request.starts_task(skill) {
                return tasks::start(request, skill, notes, job).await;
            }
            let output = work(request, skill, notes, job).await?;
            if let (Some(Lookup::Miss(vacancy)), Some(lifetime)) = (lookup, shared.defaults.cache(skill)) {
                shared.cache.fill(&vacancy, &output, lifetime);
            }
            output
        }
    };
    results::budgeted(request, skill, inspected(request, skill, notes, output).await?).await
}

/// What a task and a call that is waited for have in common.
pub(super) async fn work(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    job: Job,
) -> Result<Output, Stop> {
    let permits = request.shared().gates.pass(request, skill).await?;
    request.dispatcher.still_permits(request.caller, skill)?;
    results::redacted(run::run(request, skill, notes, job, permits).await?, skill, request.caller)
}

/// Passes the hooks that see a whole result.
pub(super) async fn inspected(
    request: Request<'_>,
    skill: &Skill,
    notes: &Notes,
    output: Output,
) -> Result<Output, Stop> {
    let hooks = &request.shared().hooks;
    if !hooks.is_empty() {
        hooks.pass(Stage::Run, request, Some(skill), notes, Some((&results::text_of(&output), None))).await?;
    }
    Ok(output)
}
