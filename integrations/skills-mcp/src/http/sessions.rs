//! The sessions of clients from before 2026-07-28: whose each is, and how many there may be.

use std::collections::HashMap;
use std::time::Instant;

use http::HeaderValue;
use parking_lot::Mutex;
use skills_runtime::Caller;

const MAX_SESSIONS: usize = 4096;

#[derive(Default)]
pub(super) struct Sessions(Mutex<HashMap<HeaderValue, (Caller, Instant)>>);

fn identity(caller: &Caller) -> (&str, Option<&str>) {
    (caller.agent(), caller.user_id())
}

impl Sessions {
    /// Otherwise, anyone with a token and the id could read the session's stream or answer its questions.
    pub fn belongs_to(&self, id: &HeaderValue, caller: &Caller) -> bool {
        let mut sessions = self.0.lock();
        let own = sessions.get_mut(id).filter(|(owner, _)| identity(owner) == identity(caller));
        own.map(|(_, used)| *used = Instant::now()).is_some()
    }

    /// Gives the session that has to make room: the idlest of whoever has the most.
    pub fn open(&self, id: HeaderValue, caller: Caller) -> Option<HeaderValue> {
        let mut sessions = self.0.lock();
        sessions.insert(id, (caller, Instant::now()));
        if sessions.len() <= MAX_SESSIONS {
            return None;
        }
        let mut counts = HashMap::<_, usize>::new();
        sessions.values().for_each(|(owner, _)| *counts.entry(identity(owner)).or_default() += 1);
        let idlest = sessions
            .iter()
            .max_by_key(|(_, (owner, used))| (counts[&identity(owner)], std::cmp::Reverse(*used)));
        let id = idlest?.0.clone();
        sessions.remove(&id);
        Some(id)
    }

    pub fn close(&self, id: &HeaderValue) {
        self.0.lock().remove(id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greedy_caller_pushes_out_only_its_own_idlest_session() {
        let (sessions, [modest, greedy]) = (Sessions::default(), ["modest", "greedy"].map(Caller::new));
        assert_eq!(sessions.open(0.into(), modest.clone()), None);
        for id in 1..MAX_SESSIONS {
            assert_eq!(sessions.open(id.into(), greedy.clone()), None);
        }
        assert!(sessions.belongs_to(&1.into(), &greedy) && !sessions.belongs_to(&1.into(), &modest));
        let pushed_out = sessions.open(MAX_SESSIONS.into(), greedy).unwrap();
        assert!(pushed_out != "0" && pushed_out != "1");
    }
}
