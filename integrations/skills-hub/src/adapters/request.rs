//! From arguments to an HTTP request. They stay data: encoded, and with no say in where it goes.

use http::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use indexmap::IndexMap;
use reqwest::{Method, Request, Url};
use serde::Deserialize;
use serde_json::Value;
use skills_runtime::__shared::url_encoded;
use skills_runtime::Error;
use toml::Spanned;

use crate::file::{Fault, Text};
use crate::template::{Arguments, Scope, Template, text_of};

/// These say where a request goes or ends.
const FIXED_HEADERS: [&str; 7] =
    ["host", "x-forwarded-host", "forwarded", "content-length", "transfer-encoding", "connection", "upgrade"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EndpointEntry {
    method: Option<Text>,
    url: Text,
    #[serde(default)]
    query: IndexMap<String, Spanned<Value>>,
    #[serde(default)]
    headers: IndexMap<Text, Text>,
    json: Option<Spanned<Value>>,
    form: Option<IndexMap<String, Spanned<Value>>>,
}

type Pairs = Vec<(String, Template)>;

pub(super) struct Plan {
    method: Method,
    url: Template,
    query: Pairs,
    headers: Vec<(HeaderName, Template)>,
    body: Body,
}

enum Body {
    Nothing,
    Json(Json),
    Form(Pairs),
}

enum Json {
    Fixed(Value),
    Text(Template),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

fn pairs(entries: &IndexMap<String, Spanned<Value>>, scope: &mut Scope<'_, '_>) -> Result<Pairs, Fault> {
    let text = |value: &Spanned<Value>| Text::new(value.span(), text_of(value.get_ref()).into());
    entries.iter().map(|(key, value)| Ok((key.clone(), scope.omissible(&text(value))?))).collect()
}

impl Plan {
    pub fn new(entry: &EndpointEntry, scope: &mut Scope<'_, '_>) -> Result<Self, Fault> {
        let has_body = entry.json.is_some() || entry.form.is_some();
        let method = match &entry.method {
            None if has_body => Method::POST,
            None => Method::GET,
            Some(text) => (text.get_ref().trim().to_uppercase().parse().ok())
                .filter(|method| {
                    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE]
                        .contains(method)
                })
                .ok_or_else(|| Fault::at(text, "the method is GET, HEAD, POST, PUT, PATCH or DELETE"))?,
        };
        let url = scope.template(&entry.url)?;
        check_url(&url, scope).map_err(|cause| Fault::at(&entry.url, cause))?;
        let mut query = pairs(&entry.query, scope)?;
        let headers =
            entry.headers.iter().map(|(name, value)| header(name, value, scope)).collect::<Result<_, _>>()?;
        let as_it_is = |name: String| {
            (name.clone(), Template { head: String::new(), rest: vec![(name, String::new())] })
        };
        let body = match (&entry.json, &entry.form) {
            (Some(json), Some(_)) => return Err(Fault::at(json, "a request has `json` or `form`, not both")),
            (Some(json), None) => Body::Json(Json::new(json.get_ref(), json, scope)?),
            (None, Some(form)) => Body::Form(pairs(form, scope)?),
            (None, None) if [Method::POST, Method::PUT, Method::PATCH].contains(&method) => {
                let members = scope.take_rest().into_iter().map(as_it_is);
                Body::Json(Json::Object(
                    members.map(|(name, template)| (name, Json::Text(template))).collect(),
                ))
            }
            (None, None) => {
                query.extend(scope.take_rest().into_iter().map(as_it_is));
                Body::Nothing
            }
        };
        Ok(Self { method, url, query, headers, body })
    }

    pub fn request(&self, arguments: &Arguments) -> Result<Request, Error> {
        let mut url = self.url(arguments)?;
        let query = [url.query().unwrap_or_default(), &encoded(&self.query, arguments)].join("&");
        url.set_query(Some(query.trim_matches('&')).filter(|query| !query.is_empty()));
        let body = match &self.body {
            Body::Nothing => None,
            Body::Json(json) => json.render(arguments).map(|json| ("application/json", json.to_string())),
            Body::Form(pairs) => Some(("application/x-www-form-urlencoded", encoded(pairs, arguments))),
        };
        let mut headers: HeaderMap =
            body.iter().map(|(kind, _)| (CONTENT_TYPE, HeaderValue::from_static(kind))).collect();
        for (name, template) in &self.headers {
            if let Some(text) = template.encoded(arguments, in_header) {
                headers.insert(name, text.try_into()?);
            }
        }
        let mut request = Request::new(self.method.clone(), url);
        (*request.headers_mut(), *request.body_mut()) = (headers, body.map(|(_, text)| text.into()));
        Ok(request)
    }

    fn url(&self, arguments: &Arguments) -> Result<Url, Error> {
        let mut is_in_path = !self.url.head.contains('?');
        for (name, after) in &self.url.rest {
            let text = arguments.get(name).filter(|value| !value.is_null()).map(text_of).unwrap_or_default();
            // Encoding does not stop these: a URL's parser, or a server that decodes first, would step out of the path.
            if is_in_path
                && (text.is_empty()
                    || text.split(['/', '\\']).any(|part| matches!(part.split(';').next(), Some("." | ".."))))
            {
                return Err(Error::invalid(
                    "it is part of a path, so it cannot be empty, nor have `.` or `..` as a step",
                )
                .at(name));
            }
            is_in_path &= !after.contains('?');
        }
        let url = self.url.encoded(arguments, url_encoded);
        Url::parse(&url.ok_or_else(|| Error::invalid("an argument of the URL is null"))?)
            .map_err(Error::internal)
    }
}

/// As it is, or else wholly as in a URL: the two spellings in which a secret is recognised.
fn in_header(text: &str) -> String {
    let is_plain = |c: char| (c.is_ascii_graphic() || c == ' ') && !"%\",;\\".contains(c);
    if text.chars().all(is_plain) { text.into() } else { url_encoded(text) }
}

fn check_url(url: &Template, scope: &Scope<'_, '_>) -> Result<(), String> {
    let is_web = Url::parse(&url.head).is_ok_and(|head| ["http", "https"].contains(&head.scheme()));
    let authority = url.head.split_once("://").map(|(_, rest)| rest.trim_start_matches(['/', '\\']));
    if !url.rest.is_empty() && !authority.is_some_and(|rest| rest.contains(['/', '?'])) {
        return Err(
            "an argument cannot be part of the host or port; it comes after the `/` that ends them".into()
        );
    }
    if !is_web {
        return Err("this is not an http:// or https:// URL".into());
    }
    if url.head.contains('#') || url.rest.iter().any(|(_, text)| text.contains('#')) {
        return Err("what follows `#` is not sent; write `%23` for the character".into());
    }
    match scope.optional_in(url) {
        Some(name) => Err(format!(
            "the URL needs `{name}`, which is optional; give it a default, or move it to `query`"
        )),
        None => Ok(()),
    }
}

fn header(name: &Text, value: &Text, scope: &mut Scope<'_, '_>) -> Result<(HeaderName, Template), Fault> {
    let parsed = HeaderName::try_from(name.get_ref())
        .map_err(|_| Fault::at(name, "this is no valid name for a header"))?;
    let template = scope.omissible(value)?;
    if FIXED_HEADERS.contains(&parsed.as_str()) && template.names().next().is_some() {
        return Err(Fault::at(value, format!("an argument cannot be part of `{name}`")));
    }
    if template
        .rest
        .iter()
        .map(|(_, text)| text)
        .chain([&template.head])
        .any(|text| HeaderValue::try_from(text).is_err())
    {
        return Err(Fault::at(value, "a header cannot hold a line break or another control character"));
    }
    Ok((parsed, template))
}

fn encoded(pairs: &Pairs, arguments: &Arguments) -> String {
    let mut all = Vec::new();
    for (key, template) in pairs {
        let pair = |text: String| format!("{}={}", url_encoded(key), url_encoded(&text));
        all.extend(template.each(arguments).into_iter().flatten().map(pair));
    }
    all.join("&")
}

impl Json {
    fn new(value: &Value, place: &Spanned<Value>, scope: &mut Scope<'_, '_>) -> Result<Self, Fault> {
        Ok(match value {
            Value::String(text) => Self::Text(scope.omissible(&Text::new(place.span(), text.clone()))?),
            Value::Array(items) => {
                Self::List(items.iter().map(|item| Self::new(item, place, scope)).collect::<Result<_, _>>()?)
            }
            Value::Object(members) => {
                let member = |(key, value): (&String, _)| Ok((key.clone(), Self::new(value, place, scope)?));
                Self::Object(members.iter().map(member).collect::<Result<_, _>>()?)
            }
            other => Self::Fixed(other.clone()),
        })
    }

    /// A text that is one argument and nothing else becomes that argument, whatever its type.
    fn render(&self, arguments: &Arguments) -> Option<Value> {
        match self {
            Self::Fixed(value) => Some(value.clone()),
            Self::Text(template) => match template.sole() {
                Some(name) => arguments.get(name).cloned(),
                None => template.render(arguments).map(Into::into),
            },
            Self::List(items) => Some(items.iter().filter_map(|item| item.render(arguments)).collect()),
            Self::Object(members) => {
                Some(members.iter().filter_map(|(key, json)| Some((key, json.render(arguments)?))).collect())
            }
        }
    }
}
