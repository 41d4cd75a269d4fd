//! The default store.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use skills_core::ProgressUpdate;
use skills_core::spec::Rate;

use super::rates::Rates;
use super::{Claim, KeptPage, Shelf, Store, Stored, Task, TaskStatus, done};
use crate::registry::size_of_output;

/// About what a claim and an id point to.
const CLAIM_BYTES: usize = 256;
const NOTE_BYTES: usize = 16 << 20;

/// A [`Store`] that ends with the process.
pub struct MemoryStore {
    pages: Mutex<Shelf<String, (Claim, Vec<String>)>>,
    tasks: Mutex<Tasks>,
    rates: Mutex<Rates>,
    notes: Mutex<Shelf<String, String>>,
    lifetime: Duration,
}

struct Tasks {
    /// These are never forgotten. The dispatcher limits their number.
    running: HashMap<String, Task>,
    ended: Shelf<String, Task>,
}

impl MemoryStore {
    /// Keeps this many bytes of pages, and as many of finished tasks, each for so long. When it is
    /// full, the oldest go first.
    pub fn new(bytes: usize, lifetime: Duration) -> Self {
        Self {
            pages: Mutex::new(Shelf::new(bytes)),
            tasks: Mutex::new(Tasks { running: HashMap::new(), ended: Shelf::new(bytes) }),
            rates: Mutex::default(),
            notes: Mutex::new(Shelf::new(NOTE_BYTES)),
            lifetime,
        }
    }
}

/// 64 MiB, for an hour.
impl Default for MemoryStore {
    fn default() -> Self {
        Self::new(64 << 20, Duration::from_secs(3600))
    }
}

impl Store for MemoryStore {
    fn save_pages<'a>(&'a self, id: &'a str, claim: Claim, pages: Vec<String>) -> Stored<'a, ()> {
        let bytes = pages.iter().map(String::len).sum::<usize>() + CLAIM_BYTES;
        self.pages.lock().insert(id.into(), (claim, pages), bytes, self.lifetime);
        done(())
    }

    fn page<'a>(&'a self, id: &'a str, index: usize) -> Stored<'a, Option<KeptPage>> {
        done(self.pages.lock().get(id).and_then(|(claim, pages)| {
            let text = pages.get(index)?.clone();
            Some(KeptPage { claim: claim.clone(), text, is_last: index + 1 == pages.len() })
        }))
    }

    fn save_task<'a>(&'a self, task: &'a Task) -> Stored<'a, ()> {
        let mut tasks = self.tasks.lock();
        let bytes = match &task.status {
            TaskStatus::Running => {
                tasks.running.insert(task.id.clone(), task.clone());
                return done(());
            }
            TaskStatus::Succeeded(answer) => size_of_output(&answer.0),
            TaskStatus::Failed(_, text) | TaskStatus::Cancelled(text) | TaskStatus::Interrupted(text) => {
                text.len()
            }
        };
        let said = task.progress.as_ref().map_or(0, |progress| progress.message.len());
        tasks.running.remove(&task.id);
        tasks.ended.insert(task.id.clone(), task.clone(), bytes + said + CLAIM_BYTES, self.lifetime);
        done(())
    }

    fn save_progress<'a>(&'a self, id: &'a str, progress: ProgressUpdate) -> Stored<'a, ()> {
        if let Some(task) = self.tasks.lock().running.get_mut(id) {
            task.progress = Some(progress);
        }
        done(())
    }

    fn task<'a>(&'a self, id: &'a str) -> Stored<'a, Option<Task>> {
        let tasks = self.tasks.lock();
        done(tasks.running.get(id).or_else(|| tasks.ended.get(id)).cloned())
    }

    fn spend<'a>(&'a self, key: &'a str, rate: Rate) -> Stored<'a, Option<Duration>> {
        done(self.rates.lock().spend(key, rate))
    }

    fn save_note<'a>(&'a self, key: &'a str, text: &'a str, lifetime: Duration) -> Stored<'a, ()> {
        self.notes.lock().insert(key.into(), text.into(), 2 * key.len() + text.len(), lifetime);
        done(())
    }

    fn note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        done(self.notes.lock().get(key).cloned())
    }

    fn take_note<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        let mut notes = self.notes.lock();
        let note = notes.get(key).cloned();
        notes.remove(&key.to_owned());
        done(note)
    }
}

impl std::fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}
