//! Results of read-only skills, used again.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use skills_core::__private::Output;
use skills_core::Caller;

use crate::registry::size_of_output;
use crate::store::Shelf;

const CAPACITY: usize = 32 << 20;
const MAX_ENTRY: usize = CAPACITY / 16;
/// Callers that share a counter clear each other's entries, which costs only a miss.
const COUNTERS: usize = 4096;

/// Where the caller's counter stood, and the result.
type Entry = (u64, Arc<Output>);

pub(crate) struct Cache {
    entries: Mutex<Shelf<[u64; 2], Entry>>,
    /// An entry holds only while its caller's counter stands where it stood before the skill ran.
    counters: OnceLock<Box<[AtomicU64]>>,
}

pub(crate) enum Lookup {
    Hit(Output),
    Miss(Vacancy),
}

pub(crate) struct Vacancy {
    key: [u64; 2],
    count: u64,
}

impl Default for Cache {
    fn default() -> Self {
        Self { entries: Mutex::new(Shelf::new(CAPACITY)), counters: OnceLock::new() }
    }
}

impl Cache {
    pub fn look_up(&self, key: [u64; 2], caller: &Caller) -> Lookup {
        let counters = self.counters.get_or_init(|| (0..COUNTERS).map(|_| AtomicU64::new(0)).collect());
        let count = counter(counters, caller).load(Ordering::SeqCst);
        let entry = self.entries.lock().get(&key).cloned();
        match entry {
            Some((then, output)) if then == count => Lookup::Hit(Output::clone(&output)),
            _ => Lookup::Miss(Vacancy { key, count }),
        }
    }

    pub fn fill(&self, vacancy: &Vacancy, output: &Output, lifetime: Duration) {
        let bytes = size_of_output(output);
        if bytes <= MAX_ENTRY {
            let entry = (vacancy.count, Arc::new(output.clone()));
            self.entries.lock().insert(vacancy.key, entry, bytes + size_of::<Output>(), lifetime);
        }
    }

    /// Forgets what this agent has read for this user.
    #[inline]
    pub fn clear(&self, caller: &Caller) {
        if let Some(counters) = self.counters.get() {
            counter(counters, caller).fetch_add(1, Ordering::SeqCst);
        }
    }
}

fn counter<'a>(counters: &'a [AtomicU64], caller: &Caller) -> &'a AtomicU64 {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((caller.agent(), caller.user_id()));
    &counters[usize::try_from(hash % COUNTERS as u64).unwrap_or_default()]
}
