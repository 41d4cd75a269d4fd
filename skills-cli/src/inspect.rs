//! `inspect`.

use anyhow::{Context, Result};
use skills_inspector::Inspector;
use skills_runtime::{Caller, DispatcherBuilder};

use crate::cli::{Common, Exit, Inspect};
use crate::setup::{self, Purpose};
use crate::{host, terminal, usage};

pub async fn run(
    builder: DispatcherBuilder,
    common: &Common,
    options: Inspect,
    identity: Option<(String, String)>,
) -> Result<Exit> {
    let is_stream =
        options.records.from.as_ref().is_some_and(|path| path.metadata().is_ok_and(|found| !found.is_file()));
    anyhow::ensure!(
        !is_stream,
        "the page reads its records more than once, so --from must be a file or a URL"
    );
    host::log_to_stderr();
    let started = setup::start(builder, common, Purpose::Calling).await?;
    let (dispatcher, own) = (started.dispatcher.clone(), started.caller.clone());
    #[cfg(feature = "hub")]
    let from_file = started.hub.map(|hub| {
        let agents = hub.agents();
        tokio::spawn(hub.watch(dispatcher.clone()));
        agents
    });
    let (program, like_own) = (dispatcher.clone(), common.clone());
    // The caller of the command line comes first. An agent that has only a policy gets that one's user and scopes.
    let callers = move || {
        let names = [own.agent().to_owned()].into_iter().chain(program.agents());
        #[cfg(feature = "hub")]
        if let Some(agents) = &from_file {
            let (is_given, all) = (like_own.agent.is_some(), agents.all());
            let first = if is_given {
                agents.get(own.agent()).map(|fresh| own.user_id().into_iter().fold(fresh, Caller::user))
            } else {
                None
            };
            return distinct(first.into_iter().chain(all).chain((!is_given).then(|| own.clone())));
        }
        distinct(names.map(|name| like_own.caller_named(&name)))
    };
    let title = identity.map_or_else(program_name, |(name, _)| name);
    let inspector = Inspector::new(dispatcher.clone()).title(title).callers(callers);
    let inspector =
        usage::source(&options.records, common).await?.into_iter().fold(inspector, Inspector::records);
    let page = inspector
        .bind(options.port)
        .await
        .with_context(|| format!("cannot listen on the port {}", options.port))?;
    host::note("open this address, and keep it to yourself; Ctrl-C ends it");
    terminal::data(page.url())?;
    let served = page.serve(host::interrupted()).await;
    host::end(&dispatcher).await;
    Ok(served.map(|()| Exit::Done)?)
}

fn program_name() -> String {
    let path = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn distinct(callers: impl Iterator<Item = Caller>) -> Vec<Caller> {
    let mut seen = std::collections::HashSet::new();
    callers.filter(|caller| seen.insert(caller.agent().to_owned())).collect()
}
