//! `serve`.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, ensure};
use skills_mcp::{Access, Http, Server, Stdio};
use skills_runtime::__shared::random_id;
use skills_runtime::{Caller, Dispatcher, DispatcherBuilder};

use crate::cli::{Common, Exit, Serve};
use crate::host;
use crate::setup::{self, Purpose, Started};

const TOKEN_VARIABLE: &str = "SKILLS_TOKEN";

pub async fn run(
    builder: DispatcherBuilder,
    common: &Common,
    options: Serve,
    identity: Option<(String, String)>,
) -> Result<Exit> {
    // Before the program's set-up, which may print.
    let streams = options.http.is_none().then(Stdio::claim).transpose()?;
    host::log_to_stderr();
    let started = setup::start(builder, common, Purpose::Serving).await?;
    let (dispatcher, mut caller) = (started.dispatcher.clone(), started.caller.clone());
    if streams.is_some() {
        // A canary is chosen by it, and the usage report follows it.
        caller = caller.conversation(random_id::<16>());
    }
    let (server, caller, access) = match started {
        #[cfg(feature = "hub")]
        Started { hub: Some(hub), .. } => from_file(hub, &dispatcher, caller, common, &options)?,
        Started { .. } if streams.is_none() => (Server::new(dispatcher.clone()), caller, None),
        Started { .. } => (plain(&dispatcher), caller, None),
    };
    if access.is_none() {
        host::note_hidden(&dispatcher, &caller);
    }
    let server = identity.into_iter().fold(server, |server, (name, version)| server.identity(name, version));
    let ended = match streams {
        Some(streams) => tokio::select! {
            joined = tokio::spawn(server.serve(streams, caller)) => joined?.map_err(Into::into),
            () = host::interrupted() => Ok(()),
        },
        None => over_http(server, access, caller, options).await,
    };
    host::end(&dispatcher).await;
    ended.map(|()| Exit::Done)
}

/// A server cannot see where a user's turn ends, so to the loop guard each request is one.
fn plain(dispatcher: &Dispatcher) -> Server {
    let turns = AtomicU64::new(0);
    Server::new(dispatcher.clone())
        .refresh_caller(move |caller| Some(caller.clone().turn(turns.fetch_add(1, Relaxed))))
}

/// Over HTTP its agents are the only callers. On stdio `--agent` may name one.
#[cfg(feature = "hub")]
fn from_file(
    hub: skills_hub::Hub,
    dispatcher: &Dispatcher,
    caller: Caller,
    common: &Common,
    options: &Serve,
) -> Result<(Server, Caller, Option<Access>)> {
    let agents = hub.agents();
    tokio::spawn(hub.watch(dispatcher.clone()));
    if options.http.is_some() {
        ensure!(
            agents.have_tokens(),
            "over HTTP, the file needs an agent with a token, such as [agents.support] with token_env = \"SUPPORT_TOKEN\""
        );
        ensure!(
            options.token_env.is_none() && caller == Caller::new("default"),
            "over HTTP, the file says who may call, so --token-env, --agent, --user, --scopes and --context cannot"
        );
        return Ok((agents.server(dispatcher.clone()), caller, Some(agents.access())));
    }
    let server = if common.agent.is_none() { plain(dispatcher) } else { agents.server(dispatcher.clone()) };
    Ok((server, caller, None))
}

async fn over_http(server: Server, access: Option<Access>, caller: Caller, options: Serve) -> Result<()> {
    let variable = options.token_env.as_deref().unwrap_or(TOKEN_VARIABLE);
    let access = if let Some(access) = access {
        access
    } else if options.token_env.is_some() || std::env::var_os(variable).is_some() {
        let token = std::env::var(variable).unwrap_or_default();
        ensure!(!token.trim().is_empty(), "the environment variable {variable} holds no token");
        Access::tokens([(token, caller)])
    } else {
        ensure!(
            options.public_url.is_none(),
            "a server with a public URL needs authentication; put a token in {variable}"
        );
        Access::open(caller)
    };
    let http = options.public_url.into_iter().fold(server.http(access), Http::public_url);
    let http = options.allow_host.into_iter().fold(http, Http::allow_host);
    let http = options.allow_origin.into_iter().fold(http, Http::allow_origin);
    let address = options.http.unwrap_or_default();
    let address =
        address.trim_start_matches(':').parse::<u16>().map_or(address, |port| format!("127.0.0.1:{port}"));
    let listener = http.bind(&address).await.map_err(|error| match error.kind() {
        std::io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
            anyhow::anyhow!("{error}; put a token in {variable}")
        }
        _ => error.into(),
    });
    let listener = listener.with_context(|| format!("cannot serve on {address}"))?;
    if listener.address().ip().is_unspecified() {
        host::note(
            "clients on other machines get a 403 unless --allow-host or --public-url names the host that they use",
        );
    }
    host::note(&format!("serving MCP at {}", listener.url()));
    Ok(tokio::spawn(listener.serve(host::interrupted())).await?)
}
