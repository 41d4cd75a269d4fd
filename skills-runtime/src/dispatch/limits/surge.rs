//! Noticing that a skill is suddenly called far more than usual.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use skills_core::__private::contained;
use tokio::time::Instant;

/// How many times the usual number of calls is a surge.
const FACTOR: f64 = 3.0;
/// How much of the usual number is kept from one window to the next.
const MEMORY: f64 = 0.7;

/// What [`DispatcherBuilder::on_surge`](crate::DispatcherBuilder::on_surge) reports.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surge {
    /// The skill's name.
    pub skill: String,
    /// Its calls in this window so far, refused ones too.
    pub calls: u32,
    /// A moving average of its calls in the windows before.
    pub usual: f64,
}

pub(crate) struct Surges {
    window: Duration,
    at_least: u32,
    alert: Box<dyn Fn(Surge) + Send + Sync>,
    by_skill: Mutex<HashMap<String, Window>>,
}

struct Window {
    since: Instant,
    calls: u32,
    /// `None` in the first window.
    usual: Option<f64>,
    has_alerted: bool,
}

impl Surges {
    pub fn new(window: Duration, at_least: u32, alert: impl Fn(Surge) + Send + Sync + 'static) -> Self {
        Self { window, at_least, alert: Box::new(alert), by_skill: Mutex::default() }
    }

    pub fn count(&self, skill: &str) {
        if let Some(surge) = self.surge(skill)
            && let Err(panic) = contained(|| (self.alert)(surge))
        {
            tracing::error!(skill, "the surge alert {panic}");
        }
    }

    fn surge(&self, skill: &str) -> Option<Surge> {
        let fresh = |usual| Window { since: Instant::now(), calls: 0, usual, has_alerted: false };
        let mut by_skill = self.by_skill.lock();
        let window = by_skill.entry(skill.into()).or_insert_with(|| fresh(None));
        let passed = window.since.elapsed().div_duration_f64(self.window).floor();
        if passed >= 1.0 {
            let calls = f64::from(window.calls);
            let usual = window.usual.map_or(calls, |usual| usual * MEMORY + calls * (1.0 - MEMORY));
            *window = fresh(Some(usual * MEMORY.powf(passed - 1.0)));
        }
        window.calls = window.calls.saturating_add(1);
        let (calls, usual) = (window.calls, window.usual.unwrap_or_default());
        let is_surge = calls >= self.at_least && f64::from(calls) > FACTOR * usual;
        (is_surge && !std::mem::replace(&mut window.has_alerted, true)).then(|| Surge {
            skill: skill.into(),
            calls,
            usual,
        })
    }
}
