//! A runtime of our own, for callers that have none. It is started when it is first needed.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle, Runtime};

static FALLBACK: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("skills").enable_all().build();
    runtime.expect("the system refused the dispatcher a thread")
});

pub(super) fn fallback() -> Handle {
    FALLBACK.handle().clone()
}

pub(super) fn current() -> Handle {
    Handle::try_current().unwrap_or_else(|_| fallback())
}

/// Unlike Tokio's own `block_on`, this does not panic inside a runtime, and its timers run even if
/// it blocks that runtime's only thread.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let _entered = FALLBACK.enter();
    pollster::block_on(tokio::task::unconstrained(future))
}
