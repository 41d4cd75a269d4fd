//! One call's way through the stages. However it ends, even by being dropped, it is recorded once.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use skills_core::__private::{Job, Output, chain};
use skills_core::{Caller, Cancellation};

use super::limits::{self, Lookup};
use super::outcome::Success;
use super::read::{self, Notes, Work};
use super::record::{self, Watch};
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

    /// Nothing may begin for a call that nobody waits for, or once state is being cleaned up.
    #[inline]
    pub fn still_wanted(self) -> Result<(), Stop> {
        let is_cancelled =
            self.wait(None).cancellations.into_iter().flatten().any(Cancellation::is_cancelled);
        if is_cancelled { Err(Stop::Cancelled { has_started: false }) } else { Ok(()) }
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

/// How far a call had come when it left the short path.
enum Rest {
    Everything,
    Read(Work),
    Waiting(Job),
    Long(Output),
    Stopped(Stop),
}

/// Most calls meet no policy and end in their first poll. Those stay on the stack, in plain
/// functions, which is far quicker than passing their state through nested futures.
#[inline]
pub(super) fn call<'a>(
    request: Request<'a>,
    arguments: Arguments<'a>,
) -> impl Future<Output = Outcome> + Send + 'a {
    let (mut arguments, mut later) = (Some(arguments), None);
    poll_fn(move |cx| {
        if let Some(arguments) = arguments.take() {
            let mut call = Call::new(request, arguments);
            match call.short_path(cx) {
                Ok(output) => return Poll::Ready(call.succeed(output)),
                Err(rest) => later = Some(Box::pin(call.long_path(*rest))),
            }
        }
        later.as_mut().map_or(Poll::Pending, |later| later.as_mut().poll(cx))
    })
}

/// Ends a call that is not even read.
pub(super) async fn skip<'a>(request: Request<'a>, arguments: Arguments<'a>, stop: Stop) -> Outcome {
    let mut call = unread(request, arguments);
    let outcome = call.conclude(Err(stop));
    call.finish(outcome).await
}

pub(super) fn unread<'a>(request: Request<'a>, arguments: Arguments<'a>) -> Call<'a> {
    let mut call = Call::new(request, arguments);
    call.skill = request.dispatcher.find(request.caller, request.name);
    call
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
    fn short_path(&mut self, cx: &mut Context<'_>) -> Result<Output, Box<Rest>> {
        let stopped = |stop| Box::new(Rest::Stopped(stop));
        if self.watch.is_some() {
            return Err(Box::new(Rest::Everything));
        }
        let Self { request, notes, arguments, .. } = self;
        let skill = resolve(*request, &mut self.skill, self.is_welcome).map_err(stopped)?;
        admit::admit(skill, request.caller).map_err(stopped)?;
        let mut job = match read::read(*request, skill, arguments, notes).map_err(stopped)? {
            Work::Job(job) if !(skill.is_guarded || request.shared().guards_all) => job,
            work => return Err(Box::new(Rest::Read(work))),
        };
        match run::start(*request, skill, notes, &mut job, cx) {
            Poll::Ready(Ok(output)) if results::plainly_fits(*request, skill, &output) => Ok(output),
            Poll::Ready(Ok(output)) => Err(Box::new(Rest::Long(output))),
            Poll::Ready(Err(stop)) => Err(stopped(stop)),
            Poll::Pending => Err(Box::new(Rest::Waiting(job))),
        }
    }

    /// Ends the short path, on which there is nobody to tell.
    #[inline]
    fn succeed(&mut self, output: Output) -> Outcome {
        self.is_recorded = true;
        let (skill, repairs) = (self.skill.take(), std::mem::take(&mut self.notes.repairs));
        let outcome =
            Outcome { skill, repairs, ending: Ok(Success { output, shown: None }), is_cached: false };
        self.note_attempt(&outcome);
        outcome
    }

    async fn long_path(mut self, rest: Rest) -> Outcome {
        let ending = self.stages(rest).await;
        let outcome = self.conclude(ending);
        self.finish(outcome).await
    }

    async fn stages(&mut self, mut rest: Rest) -> Result<Success, Stop> {
        let Self { request, notes, arguments, .. } = self;
        let (request, hooks) = (*request, &request.shared().hooks);
        if let Rest::Everything = rest {
            let skill = resolve(request, &mut self.skill, self.is_welcome)?;
            hooks.pass(Stage::Resolve, request, Some(skill), notes, None).await?;
            admit::admit(skill, request.caller)?;
            hooks.pass(Stage::Admit, request, Some(skill), notes, None).await?;
            rest = Rest::Read(read::read(request, skill, arguments, notes)?);
            hooks.pass(Stage::Read, request, Some(skill), notes, None).await?;
        }
        let (skill, output) = match (rest, &self.skill) {
            (Rest::Stopped(stop), _) => return Err(stop),
            (Rest::Read(Work::BuiltIn(kind)), _) => {
                return Box::pin(results::built_in(request, kind, notes)).await;
            }
            (Rest::Read(Work::Job(job)), Some(skill)) => {
                let job = if let Some(watch) = &self.watch { watch.traced(job) } else { job };
                return Box::pin(guarded(request, skill, notes, self.watch.as_deref(), job)).await;
            }
            (Rest::Waiting(job), Some(skill)) => {
                (skill, run::wait(request, skill, notes, job, [None, None]).await?)
            }
            (Rest::Long(output), Some(skill)) => (skill, output),
            (Rest::Everything, _) | (_, None) => unreachable!("a call that was read has a skill"),
        };
        Ok(results::budgeted(request, skill, output).await)
    }

    /// Words the ending.
    pub fn conclude(&mut self, ending: Result<Success, Stop>) -> Outcome {
        let Self { request, skill, notes, .. } = self;
        let ending = ending
            .map_err(|stop| Box::new(wording::failure(stop, request.name, skill.as_deref(), &notes.secrets)));
        // Copies, since the call can still be dropped in a hook, and its record will need them.
        let outcome = Outcome {
            skill: skill.clone(),
            repairs: notes.repairs.clone(),
            ending,
            is_cached: notes.is_cached,
        };
        self.note_attempt(&outcome);
        outcome
    }

    #[inline]
    fn note_attempt(&mut self, outcome: &Outcome) {
        if let Some(attempt) = self.notes.attempt.take() {
            let shared = self.request.shared();
            shared.loops.note(&shared.digests, attempt, outcome);
        }
    }

    /// The last stages, with their hooks.
    async fn finish(&mut self, outcome: Outcome) -> Outcome {
        let (request, hooks) = (self.request, &self.request.shared().hooks);
        let outcome = hooks.shaped(request, &self.notes, outcome).await;
        self.record_and_wait(&outcome).await;
        if let Err(stop) = hooks.after(Stage::Record, request, &self.notes, &outcome).await {
            let failed = self.conclude(Err(stop));
            let cause = failed.cause().map_or_else(|| failed.text().into(), |cause| chain(cause));
            tracing::error!(skill = outcome.skill(), cause, "a hook failed after its call was recorded");
        }
        outcome
    }

    pub async fn record_and_wait(&mut self, outcome: &Outcome) {
        if let Some(writing) = self.record(outcome) {
            drop(Box::pin(Wait::up_to(self.request.shared().defaults.patience()).bounded(writing)).await);
        }
    }

    /// Leaves the recording to whoever takes the work over.
    pub fn dismiss(mut self) {
        self.is_recorded = true;
    }

    fn record(&mut self, outcome: &Outcome) -> Option<tokio::task::JoinHandle<()>> {
        self.is_recorded = true;
        record::record(self, outcome)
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

#[inline]
fn resolve<'a>(
    request: Request<'_>,
    slot: &'a mut Option<Arc<Skill>>,
    is_welcome: bool,
) -> Result<&'a Arc<Skill>, Stop> {
    let skill = slot.insert(request.dispatcher.resolve(request.caller, request.name)?);
    if !is_welcome {
        return Err(Stop::refused(Reason::ShuttingDown, "the service is shutting down", Some(true)));
    }
    if let Some(surges) = &request.shared().surges {
        surges.count(&skill.name);
    }
    Ok(skill)
}

/// From valid arguments to the result, by way of every policy.
async fn guarded(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    watch: Option<&Watch>,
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
            request.still_wanted()?;
            // Before the rate, since the call will come again.
            shared.approver.defer(request, skill, notes)?;
            if let Some(rate) = shared.defaults.rate(skill) {
                Box::pin(limits::spend(request, skill, rate)).await?;
            }
            if skill.access.confirm {
                Box::pin(shared.approver.ask(request, skill, notes)).await?;
            }
            if let Some(watch) = watch {
                record::ahead(request, skill, notes, watch).await?;
            }
            if request.starts_task(skill) {
                request.still_wanted()?;
                request.dispatcher.still_permits(request.caller, skill)?;
                return Box::pin(tasks::start(request, skill, notes, job)).await;
            }
            let output = work(request, skill, notes, job).await?;
            if let (Some(Lookup::Miss(vacancy)), Some(lifetime)) = (lookup, shared.defaults.cache(skill)) {
                shared.cache.fill(&vacancy, &output, lifetime);
            }
            output
        }
    };
    let mut output = inspected(request, skill, notes, output).await?;
    if !notes.secrets.is_empty() && !results::fits(request, skill, &output) {
        output = shared.fit_to_keep(output, &notes.secrets);
    }
    Ok(results::budgeted(request, skill, output).await)
}

/// What a task and a call that is waited for have in common.
pub(super) async fn work(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    mut job: Job,
) -> Result<Output, Stop> {
    let permits = request.shared().gates.pass(request, skill).await?;
    request.dispatcher.still_permits(request.caller, skill)?;
    let output = match poll_fn(|cx| Poll::Ready(run::start(request, skill, notes, &mut job, cx))).await {
        Poll::Ready(ending) => ending?,
        Poll::Pending => Box::pin(run::wait(request, skill, notes, job, permits)).await?,
    };
    results::redacted(output, skill, request.caller)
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
