//! Setting state up, knowing what is in flight, and shutting down.

use std::any::{TypeId, type_name};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use skills_core::__private::States;
use skills_core::{Cancellation, Error};
use tokio::sync::Notify;

use super::wait::Wait;
use super::{Apart, Dispatcher, Shared};
use crate::{Finding, Report};

const CLOSED: usize = 1 << (usize::BITS - 1);
/// How long skills get to heed the signal, once the grace period is over.
const LAST_CHANCE: Duration = Duration::from_secs(5);

type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

#[derive(Default)]
pub(super) struct Activity {
    /// Calls, work that outlives them, and records on their way. The top bit is [`CLOSED`].
    count: Apart<AtomicUsize>,
    idle: Notify,
    /// Given when the grace period is over.
    pub stopping: Cancellation,
    pub clean_ups: Mutex<Vec<CleanUp>>,
}

impl Activity {
    /// Says whether calls are still taken. Either way, [`Activity::leave`] must follow.
    #[inline]
    pub fn enter(&self) -> bool {
        self.count.fetch_add(1, Ordering::AcqRel) & CLOSED == 0
    }

    #[inline]
    pub fn leave(&self) {
        if self.count.fetch_sub(1, Ordering::AcqRel) == CLOSED | 1 {
            self.idle.notify_waiters();
        }
    }

    pub fn is_closed(&self) -> bool {
        self.count.load(Ordering::Acquire) & CLOSED != 0
    }

    fn in_flight(&self) -> usize {
        self.count.load(Ordering::Acquire) & !CLOSED
    }

    async fn drain(&self, limit: Duration) -> bool {
        let idle = async {
            let mut notified = pin!(self.idle.notified());
            if self.in_flight() > 0 {
                notified.as_mut().await;
            }
        };
        Wait::up_to(limit).bounded(idle).await.is_ok()
    }
}

/// Keeps a shutdown waiting.
pub(super) struct Busy(Arc<Shared>);

impl Busy {
    pub fn new(shared: &Arc<Shared>) -> Self {
        shared.activity.enter();
        Self(Arc::clone(shared))
    }

    pub fn shared(&self) -> &Shared {
        &self.0
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.activity.leave();
    }
}

/// A state that does not exist yet.
pub(super) struct SetUp {
    pub id: TypeId,
    pub name: &'static str,
    future: Boxed<Result<Install, Error>>,
}

type Install = Box<dyn FnOnce(&mut States) -> Boxed<()> + Send>;

pub(super) struct CleanUp {
    name: &'static str,
    future: Boxed<()>,
}

impl SetUp {
    pub fn new<T: Send + Sync + 'static, Fut: Future<Output = ()> + Send + 'static>(
        set_up: impl Future<Output = Result<T, Error>> + Send + 'static,
        clean_up: impl FnOnce(Arc<T>) -> Fut + Send + 'static,
    ) -> Self {
        let future = async move {
            let value = Arc::new(set_up.await?);
            Ok(Box::new(move |states: &mut States| {
                states.insert(Arc::clone(&value));
                Box::pin(async move { clean_up(value).await }) as Boxed<()>
            }) as Install)
        };
        Self { id: TypeId::of::<T>(), name: type_name::<T>(), future: Box::pin(future) }
    }
}

/// In order. If one fails, those before it are cleaned up.
pub(super) async fn set_up(
    all: Vec<SetUp>,
    states: &mut States,
    patience: Duration,
) -> Result<Vec<CleanUp>, Report> {
    let mut clean_ups = Vec::new();
    for SetUp { name, future, .. } in all {
        let ended = Wait::up_to(patience).consult(future).await;
        match ended.and_then(|ended| ended.map_err(|error| format!("failed: {error}"))) {
            Ok(install) => clean_ups.push(CleanUp { name, future: install(states) }),
            Err(fault) => {
                let finding = Finding::error("state", format!("setting up the state `{name}` {fault}"));
                return Err(Report::from(finding).with(clean_up(clean_ups, patience).await));
            }
        }
    }
    Ok(clean_ups)
}

async fn clean_up(all: Vec<CleanUp>, patience: Duration) -> Vec<Finding> {
    let mut findings = Vec::new();
    for CleanUp { name, future } in all.into_iter().rev() {
        let fault = Wait::up_to(patience).consult(future).await.err();
        findings.extend(
            fault.map(|fault| Finding::error("state", format!("cleaning up the state `{name}` {fault}"))),
        );
    }
    findings
}

impl Dispatcher {
    /// Refuses new calls, and waits up to `grace` for calls, tasks and audit records in flight. What
    /// is left then is cancelled, and gets 5 more seconds. Last, managed state is cleaned up.
    ///
    /// # Errors
    /// When something was still running after all that, or a clean-up panicked or timed out.
    pub async fn shutdown(&self, grace: Duration) -> Result<(), Report> {
        let (activity, mut findings) = (&self.shared.activity, Vec::new());
        activity.count.fetch_or(CLOSED, Ordering::AcqRel);
        if !activity.drain(grace).await {
            activity.stopping.cancel();
            if !activity.drain(LAST_CHANCE).await {
                let message =
                    format!("{} skills or audit records were still in flight", activity.in_flight());
                let help = "allow more time, or have slow skills take a `Cancellation` and heed it";
                findings.push(Finding::error("shutdown", message).help(help));
            }
        }
        let clean_ups = std::mem::take(&mut *activity.clean_ups.lock());
        findings.extend(clean_up(clean_ups, self.shared.defaults.patience()).await);
        Report::new(findings).or(())
    }
}
