//! The page's routes, and what they share.

mod catalogue;
mod guard;
mod playground;
mod records;
mod selection;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use serde_json::{Value, json};
use skills_runtime::Caller;

use crate::Inspector;

/// The dispatcher's limit on arguments, as a JSON string, so that the dispatcher is the one to refuse.
const MAX_BODY: usize = 32 << 20;

macro_rules! assets {
    ($($path:literal $file:literal $kind:literal,)*) => {
        [$((concat!("/", $path), concat!($kind, "; charset=utf-8"), include_str!(concat!("../../assets/", $file)))),*]
    };
}

const ASSETS: [(&str, &str, &str); 13] = assets! {
    "" "index.html" "text/html",
    "style.css" "style.css" "text/css",
    "icon.svg" "icon.svg" "image/svg+xml",
    "calls.js" "calls.js" "text/javascript",
    "catalogue.js" "catalogue.js" "text/javascript",
    "charts.js" "charts.js" "text/javascript",
    "dom.js" "dom.js" "text/javascript",
    "form.js" "form.js" "text/javascript",
    "main.js" "main.js" "text/javascript",
    "playground.js" "playground.js" "text/javascript",
    "selection.js" "selection.js" "text/javascript",
    "session.js" "session.js" "text/javascript",
    "usage.js" "usage.js" "text/javascript",
};

struct App {
    settings: Inspector,
    catalogue: catalogue::Kept,
    calls: records::Kept,
}

type Shared = axum::extract::State<Arc<App>>;
type Refusal = (StatusCode, String);
type Answer<T = Value> = Result<axum::Json<T>, Refusal>;

fn failed(cause: impl std::fmt::Display) -> Refusal {
    (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
}

/// For work that grows with the number of skills or records.
async fn off_the_executor<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(failed)
}

impl App {
    fn caller(&self, agent: &str) -> Result<Caller, Refusal> {
        let found = (self.settings.callers)().into_iter().find(|caller| caller.agent() == agent);
        found.ok_or_else(|| {
            (StatusCode::NOT_FOUND, format!("There is no agent `{agent}` any more. Reload the page."))
        })
    }
}

/// Without their context, which may hold secrets.
async fn about(app: Shared) -> axum::Json<Value> {
    let describe = |caller: &Caller| json!({ "name": caller.agent(), "user": caller.user_id(), "scopes": caller.granted_scopes().collect::<Vec<_>>() });
    let Inspector { title, callers, records, .. } = &app.settings;
    json!({ "title": title, "agents": callers().iter().map(describe).collect::<Value>(), "has_records": records.is_some() }).into()
}

pub(crate) fn router(settings: Inspector, token: &str) -> Router {
    let app = Arc::new(App {
        catalogue: catalogue::Kept::new(&settings.dispatcher),
        calls: records::Kept::default(),
        settings,
    });
    let early = Arc::clone(&app);
    tokio::spawn(async move { drop(early.catalogue.current(&early.settings.dispatcher).await) });
    let api = [
        ("about", post(about)),
        ("catalogue", post(catalogue::all)),
        ("skill", post(catalogue::one)),
        ("sent", post(catalogue::sent)),
        ("call", post(playground::call)),
        ("select", post(selection::select)),
        ("overlaps", post(selection::overlaps)),
        ("usage", post(records::usage)),
        ("calls", post(records::calls)),
    ];
    let api = api.into_iter().map(|(name, route)| (format!("/api/{name}"), route));
    let assets =
        ASSETS.into_iter().map(|(path, kind, text)| (path.to_owned(), get(([(CONTENT_TYPE, kind)], text))));
    let router = api
        .chain(assets)
        .fold(Router::new(), |router, (path, route)| router.route(&format!("/{{token}}{path}"), route));
    let guard = axum::middleware::from_fn_with_state(Arc::from(token), guard::guard);
    router.with_state(app).layer(DefaultBodyLimit::max(MAX_BODY)).layer(guard)
}
