//! Handing records to the audit sinks.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Waker};

use futures_util::future::{join_all, try_join_all};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use super::life_cycle::Busy;
use super::retries::Retries;
use super::stop::Stop;
use super::wait::Wait;
use super::{Shared, executor};
use crate::{AuditSink, Record};

const WHAT: &str = "an audit record";
/// For each sink, in KiB of JSON.
const MAX_BACKLOG: usize = 256 << 10;

type Writing<'a> = Pin<Box<dyn Future<Output = io::Result<()>> + Send + 'a>>;

/// An [`AuditSink`] of any type.
trait Erased: Send + Sync {
    fn write<'a>(&'a self, record: &'a Record) -> Writing<'a>;
}

impl<S: AuditSink> Erased for S {
    fn write<'a>(&'a self, record: &'a Record) -> Writing<'a> {
        Box::pin(async { AuditSink::write(self, record).await })
    }
}

pub(super) struct Sink {
    writer: Box<dyn Erased>,
    pub writes_ahead: bool,
    retries: Retries,
    backlog: Semaphore,
}

impl Sink {
    pub fn new<S: AuditSink>(sink: S) -> Self {
        let (retries, backlog) = (Retries::default(), Semaphore::new(MAX_BACKLOG));
        Self { writer: Box::new(sink), writes_ahead: S::WRITES_AHEAD, retries, backlog }
    }

    async fn insist(&self, record: &Record) {
        let json = serde_json::to_string(record).unwrap_or_default();
        let weight = u32::try_from(1 + json.len() / 1024).unwrap_or(u32::MAX);
        let Ok(_room) = self.backlog.try_acquire_many(weight) else {
            return tracing::error!(
                record = json,
                "too many audit records wait for their sink, so this one is only logged"
            );
        };
        drop(json);
        self.retries.insist(WHAT, || self.writer.write(record)).await;
    }
}

/// Gives the rest of the first attempt, if a sink has to wait. That goes on whether or not it is awaited.
pub(super) fn deliver(shared: &Arc<Shared>, record: Record) -> Option<JoinHandle<()>> {
    let (busy, runtime) = (Busy::new(shared), executor::current());
    let mut writing = Box::pin(async move {
        let sinks = &busy.shared().sinks;
        let settled =
            join_all(sinks.iter().map(|sink| sink.retries.attempt(WHAT, sink.writer.write(&record)))).await;
        if settled.contains(&false) {
            executor::current().spawn(async move {
                let failed = busy.shared().sinks.iter().zip(settled).filter(|(_, is_settled)| !is_settled);
                join_all(failed.map(|(sink, _)| sink.insist(&record)).collect::<Vec<_>>()).await;
            });
        }
    });
    let _entered = runtime.enter();
    let is_done = writing.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
    (!is_done).then(|| runtime.spawn(writing))
}

/// One attempt for each sink that writes ahead. Unless all succeed, the call must not run.
pub(super) async fn write_ahead(shared: &Shared, record: &Record) -> Result<(), Stop> {
    let ahead = shared.sinks.iter().filter(|sink| sink.writes_ahead);
    let writing = try_join_all(ahead.map(|sink| sink.writer.write(record)).collect::<Vec<_>>());
    let fault = match Wait::up_to(shared.defaults.patience()).consult(writing).await {
        Ok(Ok(_)) => return Ok(()),
        Ok(Err(error)) => format!("failed: {error}"),
        Err(fault) => fault,
    };
    Err(Stop::Unavailable(format!("the call was not run, since its audit sink {fault}").into()))
}
