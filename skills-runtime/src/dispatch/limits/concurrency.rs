//! Caps on how many calls run at once.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Reason;
use crate::dispatch::call::Request;
use crate::dispatch::stop::Stop;
use crate::dispatch::wait::Interrupted;
use crate::registry::Skill;

/// For the skill's cap and for the dispatcher's.
pub(crate) type Permits = [Option<OwnedSemaphorePermit>; 2];

type NameAndCap = (String, NonZero<u32>);

#[derive(Default)]
pub(crate) struct Gates {
    pub overall: Option<Arc<Semaphore>>,
    /// By name and cap, so that a gate outlasts a replacement. One that nobody holds is as good as new.
    by_skill: Mutex<HashMap<NameAndCap, Weak<Semaphore>>>,
}

impl Gates {
    /// Waits in line, for as long as the call itself would be waited for.
    pub async fn pass(&self, request: Request<'_>, skill: &Skill) -> Result<Permits, Stop> {
        let defaults = &request.shared().defaults;
        let own = defaults.concurrency(skill).map(|cap| self.of(skill, cap));
        if own.is_none() && self.overall.is_none() {
            return Ok([None, None]);
        }
        let permit = async |gate: Option<Arc<Semaphore>>| gate?.acquire_owned().await.ok();
        let both = async { [permit(own).await, permit(self.overall.clone()).await] };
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

    fn of(&self, skill: &Skill, cap: NonZero<u32>) -> Arc<Semaphore> {
        let (mut gates, key) = (self.by_skill.lock(), (skill.name.clone(), cap));
        gates.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            gates.retain(|_, gate| gate.strong_count() > 0);
            let gate = gate(cap);
            gates.insert(key, Arc::downgrade(&gate));
            gate
        })
    }

    pub fn cap_all(&mut self, cap: NonZero<u32>) {
        self.overall = Some(gate(cap));
    }
}

fn gate(cap: NonZero<u32>) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(Semaphore::MAX_PERMITS.min(cap.get() as usize)))
}
