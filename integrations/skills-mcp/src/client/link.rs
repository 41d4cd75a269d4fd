//! Staying connected to a server, and knowing its tools.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use skills_runtime::__private::Cause;
use skills_runtime::__shared::random_id;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{DynamicSkill, Registry};
use tokio::sync::watch;
use tokio::time::{Instant, interval, sleep, timeout};

use super::connection::{Connection, Trouble};
use super::tools::{self, Tool};
use super::{Address, Remote, call};

/// For connecting, and for a list.
const PATIENCE: Duration = Duration::from_secs(30);
/// A connection can die in silence, and a server need not tell of changes.
const LIST_AGAIN: Duration = Duration::from_secs(60);
const CHECK_OPEN: Duration = Duration::from_millis(100);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LAST_PAUSE: Duration = Duration::from_secs(3);

/// A connection that mends itself, from [`Remote::link`]. Clones share it.
#[derive(Clone)]
pub struct Link {
    tools: watch::Receiver<Vec<Tool>>,
    state: watch::Receiver<State>,
}

pub(super) enum State {
    Connecting,
    Up(Arc<Connection>),
    Down(String),
}

impl Link {
    pub(super) fn new(remote: Remote) -> Self {
        let (tools, state) = (watch::Sender::default(), watch::Sender::new(State::Connecting));
        let link = Self { tools: tools.subscribe(), state: state.subscribe() };
        tokio::spawn(async move {
            let keeper = Keeper { remote, conversation: random_id::<16>(), tools, state };
            tokio::select! { never = keeper.keep() => match never {}, () = keeper.state.closed() => {} }
        });
        link
    }

    /// Waits for the first attempt to end.
    ///
    /// # Errors
    /// When there is no connection now. It is tried again all the same.
    pub async fn ready(&mut self) -> io::Result<()> {
        let state = self.state.wait_for(|state| !matches!(state, State::Connecting)).await;
        match &*state.map_err(io::Error::other)? {
            State::Down(cause) => Err(io::Error::other(cause.clone())),
            State::Connecting | State::Up(_) => {
                self.tools.mark_unchanged();
                Ok(())
            }
        }
    }

    /// Waits until the tools differ from those at the last wait. They stay while the server is out of
    /// reach, and go if it refuses the token.
    pub async fn changed(&mut self) {
        if self.tools.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    /// The server's tools, as `choose` and then `finish` leave them. One whose name or schema is
    /// invalid is logged and left out.
    pub fn skills(
        &self,
        choose: impl Fn(SkillSpec) -> Option<SkillSpec>,
        finish: impl Fn(DynamicSkill) -> DynamicSkill,
    ) -> Registry {
        let tools = self.tools.borrow().clone();
        let skills = tools.into_iter().filter_map(|Tool { name, spec }| {
            let target =
                Arc::new(call::Target { name, is_approved: spec.access.confirm, state: self.state.clone() });
            Some(finish(DynamicSkill::with_context(choose(spec)?, move |arguments, context| {
                Arc::clone(&target).call(arguments, context)
            })))
        });
        let (registry, left_out) = Registry::new().with_sound(skills);
        for finding in left_out.findings() {
            tracing::warn!(skill = finding.skill, cause = finding.message, "a server's tool is left out");
        }
        registry
    }
}

struct Keeper {
    remote: Remote,
    conversation: String,
    tools: watch::Sender<Vec<Tool>>,
    state: watch::Sender<State>,
}

impl Keeper {
    async fn keep(&self) -> Infallible {
        let mut pause = FIRST_PAUSE;
        loop {
            let since = Instant::now();
            let Err(cause) = self.follow().await;
            let Trouble { mut cause, is_refused } = Trouble::of(cause);
            if let Address::Url(url) = &self.remote.address {
                cause = cause.replace(url, "its URL");
            }
            if is_refused {
                self.publish(Vec::new());
            }
            if let State::Up(_) = self.state.send_replace(State::Down(cause.clone())) {
                tracing::warn!(prefix = self.remote.prefix, cause, "a server was lost, and is tried again");
            }
            pause = if since.elapsed() > LAST_PAUSE { FIRST_PAUSE } else { LAST_PAUSE.min(2 * pause) };
            sleep(pause).await;
        }
    }

    async fn follow(&self) -> Result<Infallible, Cause> {
        let connection = Arc::new(in_time(Connection::open(&self.remote, &self.conversation)).await?);
        // Before the list, so that no change falls between.
        let mut subscription = in_time(async { Ok(connection.subscribe().await?) }).await?;
        let service = &connection.service;
        loop {
            self.publish(in_time(tools::list(&connection, &self.remote.prefix)).await?);
            self.state.send_replace(State::Up(Arc::clone(&connection)));
            let told = async {
                let Some(subscription) = &mut subscription else {
                    service.service().tools_changed.notified().await;
                    return Ok(Some(()));
                };
                subscription.next().await.map(|notification| notification.map(drop))
            };
            let closed = async {
                let mut checks = interval(CHECK_OPEN);
                while !service.is_transport_closed() {
                    checks.tick().await;
                }
            };
            let is_open = tokio::select! {
                told = told => told?.is_some(),
                () = closed => false,
                () = sleep(LIST_AGAIN) => true,
            };
            if !is_open {
                return Err("the connection ended".into());
            }
        }
    }

    fn publish(&self, tools: Vec<Tool>) {
        self.tools.send_if_modified(|known| std::mem::replace(known, tools) != *known);
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
    timeout(PATIENCE, work).await.map_err(|_| format!("the server did not answer in {PATIENCE:?}"))?
}

impl std::fmt::Debug for Link {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Link").field("tools", &self.tools.borrow().len()).finish_non_exhaustive()
    }
}
