//! Running a job: panics are contained, and the wait is bounded.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use skills_core::__private::{Execution, Job, Output, contained};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio::time::{Sleep, sleep};

use super::executor;
use super::stop::Stop;
use crate::registry::Skill;

type Ending = Result<Output, Stop>;

#[inline]
pub(super) async fn run(mut job: Job, skill: &Skill, timeout: Option<Duration>) -> Ending {
    // Most jobs finish in their first poll, and then need no timer.
    if skill.execution == Execution::Executor
        && let Poll::Ready(ending) = poll_fn(|cx| Poll::Ready(poll(&mut job, cx))).await
    {
        return ending;
    }
    Box::pin(wait(job, skill, timeout)).await
}

#[inline]
fn poll(job: &mut Job, cx: &mut Context<'_>) -> Poll<Ending> {
    match contained(|| job.as_mut().poll(cx)) {
        Ok(polled) => polled.map_err(Stop::Returned),
        Err(panic) => Poll::Ready(Err(Stop::Crashed(panic.into()))),
    }
}

async fn wait(mut job: Job, skill: &Skill, timeout: Option<Duration>) -> Ending {
    let runtime = executor::current();
    let running = match skill.execution {
        Execution::Executor => {
            Running::Here { job: Some(job), finish_on: (!skill.effects.read_only).then(|| runtime.clone()) }
        }
        Execution::BlockingPool => Running::Pool(runtime.spawn_blocking(move || {
            match poll(&mut job, &mut Context::from_waker(Waker::noop())) {
                Poll::Ready(ending) => ending,
                Poll::Pending => Err(Stop::Crashed("a sync skill tried to wait".into())),
            }
        })),
    };
    bounded(running, &runtime, timeout).await
}

/// For the host's own code, which is dropped when the wait ends.
pub(super) async fn consult(job: Job, timeout: Option<Duration>) -> Ending {
    bounded(Running::Here { job: Some(job), finish_on: None }, &executor::current(), timeout).await
}

async fn bounded(mut running: Running, runtime: &Handle, timeout: Option<Duration>) -> Ending {
    let Some(timeout) = timeout else { return running.await };
    let mut timer = pin!(timer(runtime, timeout));
    poll_fn(|cx| match Pin::new(&mut running).poll(cx) {
        // Unconstrained, or a job that uses up the task's budget would starve its own timer.
        Poll::Pending => {
            pin!(tokio::task::unconstrained(timer.as_mut())).poll(cx).map(|()| Err(Stop::TimedOut(timeout)))
        }
        ready @ Poll::Ready(_) => ready,
    })
    .await
}

/// Tokio panics if its runtime was built without timers. The wait must be bounded all the same.
fn timer(runtime: &Handle, timeout: Duration) -> Sleep {
    let on = |runtime: &Handle| {
        let _entered = runtime.enter();
        sleep(timeout)
    };
    contained(|| on(runtime)).unwrap_or_else(|_| on(&executor::fallback()))
}

/// A job in progress. Dropping it ends the wait, but never stops an effect halfway.
enum Running {
    Here { job: Option<Job>, finish_on: Option<Handle> },
    Pool(JoinHandle<Ending>),
}

impl Future for Running {
    type Output = Ending;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Ending> {
        match &mut *self {
            Self::Here { job, .. } => {
                let polled = job.as_mut().map_or(Poll::Pending, |job| poll(job, cx));
                job.take_if(|_| polled.is_ready());
                polled
            }
            Self::Pool(task) => Pin::new(task)
                .poll(cx)
                .map(|joined| joined.unwrap_or_else(|error| Err(Stop::Broken(error.into())))),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        match self {
            Self::Here { job, finish_on } => match (job.take(), finish_on) {
                (Some(job), Some(runtime)) => drop(runtime.spawn(job)),
                (job, _) => drop(contained(|| drop(job))),
            },
            // This stops only a job that is still queued.
            Self::Pool(task) => task.abort(),
        }
    }
}
