//! What every command needs around its dispatcher: a runtime, a log and an end.

use std::time::Duration;

use skills_runtime::{Caller, Cancellation, Dispatcher, Severity};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Mutex;
use tokio::task::{JoinHandle, spawn_blocking};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::cli::{Command, Common};
use crate::terminal;

const GRACE: Duration = Duration::from_secs(30);
const MAX_HIDDEN_NAMED: usize = 20;

/// Multi-threaded either way, so that a skill may use `block_in_place`.
pub fn runtime(command: &Command) -> std::io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    match command {
        #[cfg(feature = "mcp")]
        Command::Serve(serve) if serve.http.is_some() => {}
        // With one client, handing calls between threads costs more than it gains.
        _ => _ = builder.worker_threads(1),
    }
    builder.enable_all().build()
}

/// Unless the program has a subscriber of its own.
pub fn log_to_stderr() {
    let subscriber = tracing_subscriber::fmt().with_writer(std::io::stderr);
    // rmcp warns of each mistake that a client makes, and the client has been told.
    let levels = Targets::new().with_default(LevelFilter::WARN).with_target("rmcp", LevelFilter::ERROR);
    // Its client logs each attempt to reach a server that is down, with the URL.
    let levels = levels
        .with_target("rmcp::transport::worker", LevelFilter::OFF)
        .with_target("skills_hub", LevelFilter::INFO);
    _ = subscriber.finish().with(levels).try_init();
}

/// A program that reads standard error may be a model's, and causes are not for models.
pub fn log_for_people(common: &Common) {
    if common.verbose || std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        log_to_stderr();
    } else {
        std::panic::set_hook(Box::new(|_| {}));
    }
}

/// The next line of standard input. A read cannot be stopped, so one that was given up serves the next caller.
pub async fn read_line() -> std::io::Result<Option<String>> {
    static READING: Mutex<Option<JoinHandle<std::io::Result<Option<String>>>>> = Mutex::const_new(None);
    let mut reading = READING.lock().await;
    let line =
        reading.get_or_insert_with(|| spawn_blocking(|| std::io::stdin().lines().next().transpose())).await;
    *reading = None;
    line?
}

/// Waits for work that has outlived its call, unless the user insists.
pub async fn end(dispatcher: &Dispatcher) {
    tokio::select! {
        biased;
        ended = dispatcher.shutdown(GRACE) => drop(ended.map_err(|report| terminal::complain(&report.into()))),
        () = interrupted() => {}
    }
}

/// Ctrl-C, or on Unix a request to terminate.
pub async fn interrupted() {
    let terminated = async {
        #[cfg(unix)]
        if let Ok(mut signal) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
            signal.recv().await;
            return;
        }
        std::future::pending::<()>().await;
    };
    tokio::select! { Ok(()) = tokio::signal::ctrl_c() => {}, () = terminated => {} }
}

/// Gives `stop` on an interrupt, and lets the work end in its own way.
pub async fn interruptible<T>(work: impl Future<Output = T>, stop: &Cancellation) -> T {
    let mut work = std::pin::pin!(work);
    tokio::select! { biased; () = interrupted() => stop.cancel(), done = &mut work => return done }
    work.await
}

pub fn note(text: &str) {
    terminal::tell(Severity::Note, text);
}

/// A skill that is missing from a client is the commonest puzzle.
pub fn note_hidden(dispatcher: &Dispatcher, caller: &Caller) {
    let hidden = dispatcher.hidden(caller);
    for (name, why) in hidden.iter().take(MAX_HIDDEN_NAMED) {
        note(&format!("`{name}` is hidden: {why}"));
    }
    if let Some(more @ 1..) = hidden.len().checked_sub(MAX_HIDDEN_NAMED) {
        note(&format!("{more} more skills are hidden"));
    }
    if !hidden.is_empty() {
        note("--scopes and --agent say who is calling");
    }
}
