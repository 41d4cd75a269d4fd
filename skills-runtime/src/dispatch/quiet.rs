//! Keeping the panic hook from printing a secret.

use std::cell::Cell;
use std::future::poll_fn;
use std::sync::Once;

use skills_core::__private::Job;

thread_local! {
    static HOLDS_SECRET: Cell<bool> = const { Cell::new(false) };
}

/// Runs code whose panic message may quote a secret. The panic hook would print that, so it is
/// skipped here; the message still reaches the host, scrubbed, as the call's cause.
pub(super) fn quietly<T>(run: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            HOLDS_SECRET.set(self.0);
        }
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !HOLDS_SECRET.get() {
                previous(panic);
            }
        }));
    });
    let _restore = Restore(HOLDS_SECRET.replace(true));
    run()
}

pub(super) fn quiet(mut job: Job) -> Job {
    Box::pin(poll_fn(move |cx| quietly(|| job.as_mut().poll(cx))))
}
