//! Rate limits within one process.

use std::collections::HashMap;
use std::time::Duration;

use governor::clock::Clock;
use governor::middleware::NoOpMiddleware;
use governor::state::keyed::HashMapStateStore;
use governor::{Quota, RateLimiter};
use skills_core::spec::Rate;
use tokio::time::Instant;

const FIRST_SWEEP: usize = 1024;
/// governor counts nanoseconds in 64 bits, which hold 584 years.
const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);

/// Tokio's clock, so that a test can pause it.
struct Elapsed(Instant);

impl Clock for Elapsed {
    type Instant = Duration;

    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

struct Limiter {
    keys: RateLimiter<String, HashMapStateStore<String>, Elapsed, NoOpMiddleware<Duration>>,
    /// At this many keys, those that have their whole allowance back are forgotten.
    sweep_at: usize,
}

#[derive(Default)]
pub(super) struct Rates(HashMap<Rate, Limiter>);

impl Rates {
    pub fn spend(&mut self, key: &str, rate: Rate) -> Option<Duration> {
        let interval = Duration::from_millis(rate.per_ms).min(LONGEST) / rate.calls.get();
        let quota = Quota::with_period(interval)?.allow_burst(rate.calls);
        let Limiter { keys, sweep_at } = self.0.entry(rate).or_insert_with(|| Limiter {
            keys: RateLimiter::hashmap_with_clock(quota, Elapsed(Instant::now())),
            sweep_at: FIRST_SWEEP,
        });
        if keys.len() >= *sweep_at {
            keys.retain_recent();
            keys.shrink_to_fit();
            *sweep_at = FIRST_SWEEP.max(2 * keys.len());
        }
        keys.check_key(&key.to_owned()).err().map(|refusal| refusal.wait_time_from(keys.clock().now()))
    }
}
