//! Running a job: panics are contained, and the wait is bounded.

#![allow(clippy::inline_always, reason = "each call in between copies the result")]

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use skills_core::__private::{Execution, Job, Output, contained};
use skills_core::{Caller, Cancellation};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use super::call::Request;
use super::executor;
use super::life_cycle::Busy;
use super::limits::Permits;
use super::read::Notes;
use super::stop::Stop;
use super::wait::Interrupted;
use crate::registry::Skill;

type Ending = Result<Output, Stop>;

/// Polls the job once, if it may run here. Most end so, and then need no timer. The rest go to [`wait`].
#[inline(always)]
pub(super) fn start(
    request: Request<'_>,
    skill: &Skill,
    notes: &mut Notes,
    job: &mut Job,
    cx: &mut Context<'_>,
) -> Poll<Ending> {
    request.still_wanted()?;
    notes.has_started = true;
    let polled = if skill.execution == Execution::Executor { poll(job, cx) } else { Poll::Pending };
    if !skill.effects.read_only {
        request.shared().cache.clear(request.caller);
    }
    polled
}

#[inline(always)]
fn poll(job: &mut Job, cx: &mut Context<'_>) -> Poll<Ending> {
    match contained(|| job.as_mut().poll(cx)) {
        Ok(polled) => polled.map_err(Stop::Returned),
        Err(panic) => Poll::Ready(Err(Stop::Crashed(panic.into()))),
    }
}

pub(super) async fn wait(
    request: Request<'_>,
    skill: &Arc<Skill>,
    notes: &mut Notes,
    job: Job,
    permits: Permits,
) -> Ending {
    let (shared, runtime) = (request.shared(), executor::current());
    let signal = notes.cancellation.take();
    let runs_on = !skill.effects.read_only || signal.is_some();
    let abandoned = signal.unwrap_or_default();
    let mut held = Held {
        busy: Busy::new(shared),
        skill: Arc::clone(skill),
        caller: request.caller.clone(),
        abandoned: abandoned.clone(),
        has_succeeded: false,
        _permits: permits,
    };
    let mut job: Job = Box::pin(async move { job.await.inspect(|_| held.succeed()) });
    let place = match skill.execution {
        Execution::Executor => Place::Here { job, finish_on: runs_on.then_some(runtime) },
        Execution::BlockingPool => Place::Pool(runtime.spawn_blocking(move || {
            match poll(&mut job, &mut Context::from_waker(Waker::noop())) {
                Poll::Ready(ending) => ending,
                Poll::Pending => Err(Stop::Crashed("a sync skill tried to wait".into())),
            }
        })),
    };
    match request
        .wait(shared.defaults.timeout(skill))
        .bounded(Running { place: Some(place), abandoned })
        .await
    {
        Ok(ending) => ending,
        Err(Interrupted::TimedOut(limit)) => Err(Stop::TimedOut(limit)),
        Err(Interrupted::Cancelled) => Err(Stop::Cancelled { has_started: true }),
    }
}

/// What lasts as long as the work does, which may be longer than the call.
struct Held {
    skill: Arc<Skill>,
    caller: Caller,
    abandoned: Cancellation,
    has_succeeded: bool,
    _permits: Permits,
    busy: Busy,
}

impl Held {
    fn succeed(&mut self) {
        self.has_succeeded = true;
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.skill.effects.read_only {
            return;
        }
        self.busy.shared().cache.clear(&self.caller);
        if self.abandoned.is_cancelled() {
            tracing::warn!(
                skill = self.skill.name,
                agent = self.caller.agent(),
                request = self.caller.request_id(),
                succeeded = self.has_succeeded,
                "a skill with effects ended after its call"
            );
        }
    }
}

/// A job in progress. Dropping it ends the wait and signals the skill, but never stops an effect halfway.
struct Running {
    /// `None` once it has ended.
    place: Option<Place>,
    abandoned: Cancellation,
}

enum Place {
    Here { job: Job, finish_on: Option<Handle> },
    Pool(JoinHandle<Ending>),
}

impl Future for Running {
    type Output = Ending;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Ending> {
        let polled = match &mut self.place {
            Some(Place::Here { job, .. }) => poll(job, cx),
            Some(Place::Pool(task)) => Pin::new(task)
                .poll(cx)
                .map(|joined| joined.unwrap_or_else(|error| Err(Stop::Broken(error.into())))),
            None => Poll::Pending,
        };
        self.place.take_if(|_| polled.is_ready());
        polled
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let Some(place) = self.place.take() else { return };
        self.abandoned.cancel();
        match place {
            Place::Here { job, finish_on: Some(runtime) } => drop(runtime.spawn(job)),
            Place::Here { job, finish_on: None } => drop(contained(|| drop(job))),
            // This stops only a job that is still queued.
            Place::Pool(task) => task.abort(),
        }
    }
}
