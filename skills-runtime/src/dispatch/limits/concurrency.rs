//! Caps on how many calls run at once.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use semver::Version;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Reason;
use crate::dispatch::call::Request;
use crate::dispatch::stop::Stop;
use crate::dispatch::wait::Interrupted;
use crate::registry::Skill;

/// For the skill's cap and for the dispatcher's.
pub(crate) type Permits = [Option<Permit>; 2];

pub(crate) struct Permit {
    _place: OwnedSemaphorePermit,
    _gate: Arc<Gate>,
}

struct Gate {
    places: Arc<Semaphore>,
    size: Mutex<Size>,
}

struct Size {
    cap: usize,
    /// The definition that set it. That of an older view must not undo a revision.
    set_by: u64,
    /// Places that a lower cap has taken away, and that are still in use.
    owed: usize,
}

#[derive(Default)]
pub(crate) struct Gates {
    overall: Option<Arc<Gate>>,
    /// So that a gate outlasts a replacement. One that nobody holds is as good as new.
    by_skill: Mutex<HashMap<(String, Version), Weak<Gate>>>,
}

impl Gates {
    /// Waits in line, for as long as the call itself would be waited for.
    pub async fn pass(&self, request: Request<'_>, skill: &Skill) -> Result<Permits, Stop> {
        let defaults = &request.shared().defaults;
        let own = defaults.concurrency(skill).map(|cap| self.of(skill, cap));
        if own.is_none() && self.overall.is_none() {
            return Ok([None, None]);
        }
        let both = async { [enter(own).await, enter(self.overall.clone()).await] };
        Box::pin(request.wait(defaults.timeout(skill)).bounded(both)).await.map_err(|interrupted| {
            match interrupted {
                Interrupted::TimedOut(_) => Stop::refused(
                    Reason::Busy,
                    format!("`{}` is busy with other calls", skill.name),
                    Some(true),
                ),
                Interrupted::Cancelled => Stop::Cancelled { has_started: false },
            }
        })
    }

    fn of(&self, skill: &Skill, cap: NonZero<u32>) -> Arc<Gate> {
        let (mut gates, key) = (self.by_skill.lock(), (skill.name.clone(), skill.version.clone()));
        if let Some(gate) = gates.get(&key).and_then(Weak::upgrade) {
            gate.resize(cap, skill.id);
            return gate;
        }
        gates.retain(|_, gate| gate.strong_count() > 0);
        let gate = Gate::new(cap, skill.id);
        gates.insert(key, Arc::downgrade(&gate));
        gate
    }

    pub fn cap_all(&mut self, cap: NonZero<u32>) {
        self.overall = Some(Gate::new(cap, 0));
    }

    pub fn caps_all(&self) -> bool {
        self.overall.is_some()
    }
}

fn places(cap: NonZero<u32>) -> usize {
    (Semaphore::MAX_PERMITS / 2).min(cap.get() as usize)
}

impl Gate {
    fn new(cap: NonZero<u32>, set_by: u64) -> Arc<Self> {
        let cap = places(cap);
        Arc::new(Self {
            places: Arc::new(Semaphore::new(cap)),
            size: Mutex::new(Size { cap, set_by, owed: 0 }),
        })
    }

    fn resize(&self, cap: NonZero<u32>, set_by: u64) {
        let (mut size, cap) = (self.size.lock(), places(cap));
        if set_by > size.set_by {
            let present = size.cap + size.owed;
            self.places.add_permits(cap.saturating_sub(present));
            let excess = present.saturating_sub(cap);
            *size = Size { cap, set_by, owed: excess - self.places.forget_permits(excess) };
        }
    }
}

async fn enter(gate: Option<Arc<Gate>>) -> Option<Permit> {
    let gate = gate?;
    loop {
        let place = Arc::clone(&gate.places).acquire_owned().await.ok()?;
        let mut size = gate.size.lock();
        if size.owed == 0 {
            return Some(Permit { _place: place, _gate: Arc::clone(&gate) });
        }
        size.owed -= 1;
        place.forget();
    }
}
