//! Stopping a model that makes one call over and over.

use std::time::Duration;

use parking_lot::Mutex;
use skills_core::Caller;

use super::Digests;
use crate::dispatch::stop::Stop;
use crate::registry::Skill;
use crate::store::Shelf;
use crate::{Outcome, Reason};

const MAX_REPEATS: u8 = 3;
const CAPACITY: usize = 4 << 20;
/// A host may not number its turns, and then a pause is the only sign of a new one.
const LIFETIME: Duration = Duration::from_secs(120);

/// By conversation.
pub(crate) struct Loops(Mutex<Shelf<u64, Streak>>);

#[derive(Clone, Copy)]
struct Streak {
    call: u64,
    result: u64,
    count: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    conversation: u64,
    call: u64,
}

impl Default for Loops {
    fn default() -> Self {
        Self(Mutex::new(Shelf::new(CAPACITY)))
    }
}

impl Loops {
    /// The attempt is to be [noted](Self::note) when it ends.
    pub fn check(
        &self,
        digests: &Digests,
        caller: &Caller,
        skill: &Skill,
        arguments: u64,
    ) -> Result<Option<Attempt>, Stop> {
        let conversation = digests.quick((caller.agent(), caller.user_id(), caller.conversation_id()));
        let turn = caller.turn_number().ok_or(caller.request_id());
        let call = digests.quick((turn, &skill.name, arguments));
        let mut streaks = self.0.lock();
        if skill.handling.repeatable {
            streaks.remove(&conversation);
            return Ok(None);
        }
        if streaks.get(&conversation).is_none_or(|streak| streak.call != call || streak.count < MAX_REPEATS) {
            return Ok(Some(Attempt { conversation, call }));
        }
        let words = format!(
            "you have made this same call to `{}` {MAX_REPEATS} times in a row, with the same result; \
             use that result, change the arguments, try another tool, or tell the user",
            skill.name
        );
        Err(Stop::refused(Reason::Loop, words, None))
    }

    pub fn note(&self, digests: &Digests, Attempt { conversation, call }: Attempt, outcome: &Outcome) {
        let result = match &outcome.ending {
            Ok(success) => digests.quick(&success.output),
            // The call is meant to come again.
            Err(failed)
                if matches!(failed.reason, Reason::RateLimited | Reason::Busy | Reason::AwaitingApproval) =>
            {
                return;
            }
            // The text has a new reference each time.
            Err(failed) if failed.incident.is_some() => digests.quick(failed.reason),
            Err(failed) => digests.quick(&failed.text),
        };
        let mut streaks = self.0.lock();
        let same = streaks.get(&conversation).filter(|streak| (streak.call, streak.result) == (call, result));
        let count = same.map_or(1, |streak| streak.count.saturating_add(1));
        streaks.insert(conversation, Streak { call, result, count }, 0, LIFETIME);
    }
}
