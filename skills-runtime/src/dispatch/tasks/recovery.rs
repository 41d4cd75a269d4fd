//! With a durable store: keeping this process's tasks its own, and taking over those of a dead one.

use std::sync::Arc;
use std::time::Duration;

use skills_core::__private::{Job, contained};
use skills_core::Caller;
use tokio::time::Instant;

use super::{MAX_RUNNING, Runner};
use crate::dispatch::call::Request;
use crate::dispatch::read::{self, Notes, Work};
use crate::dispatch::wait::timer;
use crate::dispatch::{CallOptions, Dispatcher, Shared, executor, results};
use crate::registry::Skill;
use crate::store::Task;

/// A task that has outlived so many processes may be what kills them.
const MAX_RESUMPTIONS: u32 = 10;
const RENEWALS_PER_LEASE: u32 = 5;

/// Goes on until the dispatcher is dropped, or has shut down and has no task left.
pub(in crate::dispatch) fn tend(shared: &Arc<Shared>, lease: Duration) {
    let shared = Arc::downgrade(shared);
    executor::current().spawn(async move {
        let (mut last_contact, mut steady_since) = (None::<Instant>, Instant::now());
        while let Some(shared) = shared.upgrade() {
            let ids: Vec<_> = shared.tasks.running.lock().keys().cloned().collect();
            let is_closed = shared.activity.is_closed();
            if is_closed && ids.is_empty() {
                return;
            }
            if let Ok(asked) = shared.stored(|store| store.renew(&ids)).await {
                asked.iter().filter_map(|id| shared.tasks.local(id)).for_each(|local| local.stop.cancel());
                // After an outage every lease has run out, and the living must get time to renew theirs.
                if last_contact.replace(Instant::now()).is_none_or(|last| last.elapsed() > lease / 2) {
                    steady_since = Instant::now();
                } else if steady_since.elapsed() >= lease / 2 && !is_closed {
                    // Half, so that new calls find room.
                    let room = (MAX_RUNNING / 2).saturating_sub(ids.len());
                    let orphans = shared.stored(|store| store.adopt(room)).await.unwrap_or_default();
                    let dispatcher = Dispatcher { shared: Arc::clone(&shared), pinned: None };
                    for task in orphans.into_iter().filter(|task| !ids.contains(&task.id)) {
                        recover(&dispatcher, task);
                    }
                }
            }
            drop(shared);
            timer(lease / RENEWALS_PER_LEASE).await;
        }
    });
}

fn recover(dispatcher: &Dispatcher, mut task: Task) {
    let mut notes = Notes::default();
    if let Some((caller, skill, job)) = resumed(dispatcher, &task, &mut notes) {
        task.origin.resumptions += 1;
        let runner = Runner::new(dispatcher, &caller, Some(skill), task, &mut notes);
        drop(runner.map(|runner| executor::current().spawn(runner.run(job, drop))));
    } else {
        let (caller, catalog) = (task.caller(), dispatcher.shared.live());
        let versions = catalog.registry.versions_of(&task.claim.skill);
        let skill = versions.iter().find(|skill| skill.version == task.claim.version).cloned();
        let runner = Runner::new(dispatcher, &caller, skill, task, &mut notes);
        drop(runner.map(|runner| executor::current().spawn(runner.interrupt())));
    }
}

/// The task's work once more, if the same version is still safe to repeat and its caller may still use it.
fn resumed(dispatcher: &Dispatcher, task: &Task, notes: &mut Notes) -> Option<(Caller, Arc<Skill>, Job)> {
    let arguments = task.origin.arguments.as_deref().filter(|_| task.origin.resumptions < MAX_RESUMPTIONS)?;
    let caller = match &dispatcher.shared.tasks.resume_as {
        Some(current) => contained(|| current(&task.caller())).ok()??,
        None => (!task.origin.had_context).then(|| task.caller())?,
    };
    let skill = results::honoured(&dispatcher.shared, &caller, &task.claim)
        .filter(|skill| skill.version == task.claim.version && skill.effects.safe_to_repeat())?;
    notes.is_resumed = true;
    let request = Request { dispatcher, caller: &caller, name: &skill.name, options: &CallOptions::new() };
    match read::read(request, &skill, &arguments.into(), notes) {
        Ok(Work::Job(job)) => Some((caller, skill, job)),
        Ok(Work::BuiltIn(_)) | Err(_) => None,
    }
}
