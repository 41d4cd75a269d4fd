//! From the program's builder and the common options to a dispatcher and its caller.

use anyhow::Result;
#[cfg(feature = "hub")]
use skills_hub::Hub;
use skills_runtime::{Caller, Dispatcher, DispatcherBuilder, JsonLines};

use crate::cli::Common;

pub struct Setup {
    pub builder: DispatcherBuilder,
    #[cfg(feature = "hub")]
    hub: Option<Hub>,
}

pub struct Started {
    pub dispatcher: Dispatcher,
    pub caller: Caller,
    #[cfg(feature = "hub")]
    pub hub: Option<Hub>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It needs no database, and makes none.
    Looking,
    /// Only its own calls run.
    Calling,
    /// It also takes over the tasks of a process that died.
    #[cfg(feature = "mcp")]
    Serving,
}

/// All that a command needs, where it knows its options at once.
pub async fn start(builder: DispatcherBuilder, common: &Common, purpose: Purpose) -> Result<Started> {
    Setup::new(builder).configured(common).await?.start(common, purpose).await
}

impl Setup {
    pub fn new(builder: DispatcherBuilder) -> Self {
        Self {
            builder,
            #[cfg(feature = "hub")]
            hub: None,
        }
    }

    /// With the file that `--config` names, if any.
    #[allow(clippy::unused_async, unused_variables, reason = "only with the feature `hub` is there one")]
    pub async fn configured(self, common: &Common) -> Result<Self> {
        #[cfg(feature = "hub")]
        if let Some(path) = &common.config {
            anyhow::ensure!(self.hub.is_none(), "--config is given twice");
            let hub = Hub::load(path).await?;
            return Ok(Self { builder: hub.attach(self.builder), hub: Some(hub) });
        }
        Ok(self)
    }

    pub async fn start(self, common: &Common, purpose: Purpose) -> Result<Started> {
        let (mut builder, caller) = (self.builder, common.caller());
        #[cfg(feature = "hub")]
        let caller = match &self.hub {
            Some(hub) if common.agent.is_some() => configured_agent(hub, common, caller.agent())?,
            Some(hub) => {
                // The file does not know this caller, whose tasks are to be resumed all the same.
                let (agents, own) = (hub.agents(), caller.clone());
                builder = builder.resume_as(move |earlier| {
                    let is_own = (earlier.agent(), earlier.user_id()) == (own.agent(), own.user_id());
                    if is_own { Some(own.clone()) } else { agents.current(earlier) }
                });
                caller
            }
            None => caller,
        };
        if purpose != Purpose::Looking {
            #[cfg(feature = "hub")]
            if let Some(hub) = &self.hub {
                let database = if purpose == Purpose::Serving {
                    hub.database().await
                } else {
                    hub.database_as_guest().await
                };
                builder = database?.attach(builder);
            }
            if let Some(path) = &common.audit {
                builder = builder.audit(JsonLines::append(path)?);
            }
        }
        Ok(Started {
            dispatcher: builder.start().await?,
            caller,
            #[cfg(feature = "hub")]
            hub: self.hub,
        })
    }
}

#[cfg(feature = "hub")]
fn configured_agent(hub: &Hub, common: &Common, name: &str) -> Result<Caller> {
    let Some(caller) = hub.agents().get(name) else {
        let names: Vec<_> = hub.agents().all().iter().map(|agent| format!("`{}`", agent.agent())).collect();
        anyhow::bail!(
            "the file has no agent `{name}`; it has {}",
            if names.is_empty() { "none".into() } else { names.join(", ") }
        );
    };
    anyhow::ensure!(
        common.scopes.is_empty() && common.context.is_empty(),
        "the file gives `{name}` its scopes and context, so --scopes and --context cannot"
    );
    Ok(common.user.iter().fold(caller, Caller::user))
}
