//! `list`.

use anyhow::Result;
use skills_runtime::DispatcherBuilder;

use crate::cli::{Common, Exit};
use crate::setup::{self, Purpose};
use crate::{host, terminal, view};

pub async fn run(builder: DispatcherBuilder, common: &Common) -> Result<Exit> {
    host::log_for_people(common);
    let started = setup::start(builder, common, Purpose::Looking).await?;
    let manifest = started.dispatcher.manifest(&started.caller);
    #[cfg(feature = "hub")]
    if let Some(hub) = &started.hub {
        terminal::findings(hub.lint(&started.dispatcher).findings(), &mut anstream::stderr())?;
    }
    host::note_hidden(&started.dispatcher, &started.caller);
    host::end(&started.dispatcher).await;
    terminal::print(|out| view::list(&manifest?, common.json, out))?;
    Ok(Exit::Done)
}
