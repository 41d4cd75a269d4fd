use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

/// Tells a skill that nobody waits for its result any more: the call timed out, was cancelled or
/// was dropped, or the dispatcher is shutting down.
///
/// A parameter of this type appears in no schema. Clones share one signal.
///
/// ```
/// use skills_core::{Cancellation, skill};
///
/// /// Count the primes below a bound.
/// #[skill(read_only)]
/// fn primes(below: u64, cancellation: &Cancellation) -> usize {
///     let candidates = (2..below).take_while(|_| !cancellation.is_cancelled());
///     candidates.filter(|n| (2..=n.isqrt()).all(|divisor| n % divisor != 0)).count()
/// }
///
/// assert_eq!(primes(30, &Cancellation::new()), 10);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    is_set: AtomicBool,
    next_waiter: AtomicU64,
    waiters: Mutex<BTreeMap<u64, Waker>>,
}

impl Signal {
    fn waiters(&self) -> MutexGuard<'_, BTreeMap<u64, Waker>> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Leaves the list when the wait is dropped, so that a long-lived signal does not grow.
struct Waiter<'a>(&'a Signal, u64);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.waiters().remove(&self.1);
    }
}

impl Cancellation {
    /// A signal that is not given yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the signal, for good.
    pub fn cancel(&self) {
        self.0.is_set.store(true, Ordering::SeqCst);
        let waiters = std::mem::take(&mut *self.0.waiters());
        waiters.into_values().for_each(Waker::wake);
    }

    /// Whether the signal was given.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_set.load(Ordering::SeqCst)
    }

    /// Waits for the signal, on any runtime.
    pub async fn cancelled(&self) {
        let waiter = Waiter(&self.0, self.0.next_waiter.fetch_add(1, Ordering::Relaxed));
        poll_fn(|cx| {
            self.0.waiters().insert(waiter.1, cx.waker().clone());
            if self.is_cancelled() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}
