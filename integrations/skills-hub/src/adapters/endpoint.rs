//! Calling an HTTP endpoint, once, and reading its answer.

use std::sync::LazyLock;

use http::header::CONTENT_TYPE;
use reqwest::{Client, Response, StatusCode};
use skills_mcp::__private::within_origin;
use skills_runtime::{Answer, Content, Error};
use toml::Spanned;

use super::request::{EndpointEntry, Plan};
use super::{MAX_OUTPUT, Manner, json, opening, too_long};
use crate::file::Fault;
use crate::template::{Arguments, Scope};

/// They are shared, so that connections outlast a change of the file.
static READING: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| client(true));
static WRITING: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| client(false));

fn client(only_reads: bool) -> reqwest::Result<Client> {
    let agent = concat!("skills-hub/", env!("CARGO_PKG_VERSION"));
    Client::builder().user_agent(agent).redirect(within_origin(only_reads)).referer(false).build()
}

pub(crate) struct Endpoint {
    plan: Box<Plan>,
    manner: Manner,
}

impl Endpoint {
    pub fn new(
        entry: &Spanned<EndpointEntry>,
        manner: Manner,
        scope: &mut Scope<'_, '_>,
    ) -> Result<Self, Fault> {
        Ok(Self { plan: Box::new(Plan::new(entry.get_ref(), scope)?), manner })
    }

    pub async fn call(&self, arguments: &Arguments) -> Result<Answer, Error> {
        let request = self.plan.request(arguments)?;
        let only_reads = request.method().is_safe() && self.manner.is_read_only;
        let client = if only_reads { &*READING } else { &*WRITING };
        let mut response =
            client.as_ref().map_err(Error::internal)?.execute(request).await.map_err(failed)?;
        // This is how a service says that it has acted. Whatever a second request gave would be taken for the first's answer.
        if response.status() == StatusCode::SEE_OTHER && !self.manner.is_read_only {
            return Ok(().into());
        }
        let (status, mut body) = (response.status(), Vec::new());
        while body.len() <= MAX_OUTPUT
            && let Some(chunk) = response.chunk().await.map_err(failed)?
        {
            body.extend(chunk);
        }
        let is_cut = body.len() > MAX_OUTPUT;
        body.truncate(MAX_OUTPUT);
        let kind =
            response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        let kind = kind.split(';').next().unwrap_or_default().trim().to_lowercase();
        match kind.split_once('/') {
            Some(("image", subtype)) if status.is_success() && !is_cut && subtype != "svg+xml" => {
                return Ok(Content::new().image(kind, body).into());
            }
            Some(("audio", _)) if status.is_success() && !is_cut => {
                return Ok(Content::new().audio(kind, body).into());
            }
            _ => {}
        }
        // reqwest decodes by the charset, once the body is known to be bounded.
        let mut bounded = http::Response::new(body);
        *bounded.headers_mut() = std::mem::take(response.headers_mut());
        let text = Response::from(bounded).text().await.map_err(failed)?;
        match text {
            text if !status.is_success() => Err(self.refusal(status, &text)),
            text if text.contains('\0') => {
                Ok(format!("[The answer is binary, of the type `{kind}`, and was left out.]").into())
            }
            text if is_cut => Ok(too_long(&text)),
            text if text.is_empty() => Ok(().into()),
            text if kind.ends_with("json") => Ok(json(&text).unwrap_or_else(|_| text.into())),
            text => Ok(text.into()),
        }
    }

    fn refusal(&self, status: StatusCode, body: &str) -> Error {
        let (what, said) = (format!("its service answered {status}"), opening(body));
        let told = || {
            if self.manner.shows_errors && !said.is_empty() {
                format!("{what}: {said}")
            } else {
                what.clone()
            }
        };
        match status.as_u16() {
            300..400 => Error::unsettled(format!(
                "{what}, and that redirect is not followed; put the final URL in the file"
            )),
            // The hub's own credential is at fault, which no model can mend.
            401 | 403 | 407 => Error::internal(format!("{what}: {said}")),
            408 | 429 => Error::rejected(told()).retryable(),
            400..500 => Error::rejected(told()),
            _ => self.manner.failure(&what, said),
        }
    }
}

/// Without the URL, which may hold a key.
fn failed(error: reqwest::Error) -> Error {
    if error.is_connect() {
        Error::internal(error.without_url())
    } else {
        Error::unsettled(error.without_url())
    }
}
