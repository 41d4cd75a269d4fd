//! The keys of `#[skill(..)]`.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprPath, Ident, LitStr, Path, Token};

use super::keys::{self, CRATE, Entry, Key};
use super::limits::{Limit, count, duration, limit, rate};
use super::literal;
use crate::errors::Errors;

pub const KEYS: &[Key] = &[
    Key::once("description", r#"description = "what it does""#),
    Key::once("name", r#"name = "order_get""#),
    Key::once("version", r#"version = "1.2.0""#),
    Key::once("title", r#"title = "Get an order""#),
    Key::many("when", r#"when = "the user asks ..""#),
    Key::many("not_when", r#"not_when = "the user asks ..""#),
    Key::many("example", r#"example("what the user says", parameter = value)"#),
    Key::many("counter_example", r#"counter_example("what the user says")"#),
    Key::many("keywords", r#"keywords("parcel", "delivery")"#),
    Key::many("pairs_with", "pairs_with(other_function)"),
    Key::many("requires", "requires(other_function)"),
    Key::many("prefer_over", r#"prefer_over(other_function, when = "..")"#),
    Key::once("read_only", "read_only"),
    Key::once("idempotent", "idempotent"),
    Key::once("destructive", "destructive"),
    Key::once("open_world", "open_world"),
    Key::many("scopes", r#"scopes("order:read")"#),
    Key::many("agents", r#"agents("support")"#),
    Key::many("deny_agents", r#"deny_agents("analyst")"#),
    Key::once("confirm", "confirm"),
    Key::many("redact", r#"redact("customer.phone", unless = "pii:read")"#),
    Key::once("timeout", r#"timeout = "5s""#),
    Key::once("rate", r#"rate = "10/min""#),
    Key::once("concurrency", "concurrency = 4"),
    Key::once("cache", r#"cache = "30s""#),
    Key::once("max_output", "max_output = 8000"),
    Key::once("background", "background"),
    Key::once("ephemeral", "ephemeral"),
    Key::once("repeatable", "repeatable"),
    Key::once("inline", "inline"),
    Key::once("show_errors", "show_errors"),
    Key::many("allow", "allow(no_negative)"),
    CRATE,
];

#[derive(Default)]
pub struct SkillKeys {
    pub krate: Option<Path>,
    pub name: Option<LitStr>,
    pub version: Option<LitStr>,
    pub title: Option<Expr>,
    pub description: Option<Expr>,
    pub when: Vec<Expr>,
    pub not_when: Vec<Expr>,
    pub examples: Vec<Example>,
    pub counter_examples: Vec<Expr>,
    pub keywords: Vec<Expr>,
    pub relations: Vec<Relation>,
    pub scopes: Vec<Expr>,
    pub agents: Vec<Expr>,
    pub deny_agents: Vec<Expr>,
    /// Each path, and the scope that reveals it.
    pub redactions: Vec<(Expr, Option<Expr>)>,
    pub timeout: Option<Limit<u64>>,
    /// Calls, and in how many milliseconds.
    pub rate: Option<Limit<(u32, u64)>>,
    pub concurrency: Option<Limit<u32>>,
    pub cache: Option<Limit<u64>>,
    pub max_output: Option<Limit<u32>>,
    pub allow: Vec<Ident>,
    flags: Vec<Ident>,
    /// A key was unreadable, and may have been meant as the description.
    pub may_describe: bool,
}

impl SkillKeys {
    pub fn flag(&self, name: &str) -> Option<&Ident> {
        self.flags.iter().find(|flag| *flag == name)
    }
}

pub struct Example {
    pub key: Ident,
    pub utterance: Expr,
    pub arguments: Vec<(Ident, Expr)>,
    /// It names an unknown parameter, which may be meant for one that it seems to leave out.
    pub is_incomplete: bool,
}

pub struct Relation {
    /// The variant of `RelationKind`.
    pub kind: &'static str,
    pub target: ExprPath,
    pub when: Option<Expr>,
}

pub fn parse(tokens: &TokenStream, errors: &mut Errors) -> SkillKeys {
    let mut keys = SkillKeys::default();
    for entry in keys::parse(tokens.clone(), "skill", KEYS, errors) {
        match entry.name() {
            "crate" => keys.krate = entry.path(errors),
            "name" => keys.name = entry.string(errors),
            "version" => keys.version = entry.string(errors),
            "title" => keys.title = entry.text(errors),
            "description" => keys.description = entry.text(errors),
            "when" => keys.when.extend(entry.text(errors)),
            "not_when" => keys.not_when.extend(entry.text(errors)),
            "example" => keys.examples.extend(example(&entry, errors)),
            "counter_example" => keys.counter_examples.extend(entry.texts(errors)),
            "keywords" => keys.keywords.extend(entry.texts(errors)),
            "pairs_with" => keys.relations.extend(relations(&entry, "PairsWith", errors)),
            "requires" => keys.relations.extend(relations(&entry, "Requires", errors)),
            "prefer_over" => keys.relations.extend(preference(&entry, errors)),
            "allow" => keys.allow.extend(
                entry
                    .list(errors, |input| input.parse_terminated(Ident::parse, Token![,]))
                    .into_iter()
                    .flatten(),
            ),
            "scopes" => keys.scopes.extend(names(&entry, errors)),
            "agents" => keys.agents.extend(names(&entry, errors)),
            "deny_agents" => keys.deny_agents.extend(names(&entry, errors)),
            "redact" => keys.redactions.extend(redactions(&entry, errors)),
            "timeout" => keys.timeout = limit(&entry, errors, duration),
            "rate" => keys.rate = limit(&entry, errors, rate),
            "concurrency" => keys.concurrency = limit(&entry, errors, count),
            "cache" => keys.cache = limit(&entry, errors, duration),
            "max_output" => keys.max_output = limit(&entry, errors, count),
            _ => keys.flags.extend(entry.flag(errors).then_some(entry.ident)),
        }
    }
    keys.may_describe = errors.count() > 0
        && tokens.clone().into_iter().enumerate().any(|(position, token)| match token {
            proc_macro2::TokenTree::Ident(word) => {
                word.to_string().starts_with("des") && word != "destructive"
            }
            proc_macro2::TokenTree::Literal(_) => position == 0,
            _ => false,
        });
    keys
}

/// Scopes or agents. Two names in one string would not restrict what they seem to.
fn names(entry: &Entry, errors: &mut Errors) -> Vec<Expr> {
    let names = entry.texts(errors);
    for name in names.iter().filter_map(literal::string) {
        let text = name.value();
        if text.contains(',') || text.trim() != text {
            let apart: Vec<_> = text.split(',').map(|part| format!("{:?}", part.trim())).collect();
            errors.at(name, format!("this is matched exactly, as one name; write {}", apart.join(", ")));
        }
    }
    names
}

fn example(entry: &Entry, errors: &mut Errors) -> Option<Example> {
    let (utterance, arguments) = entry.list(errors, |input| {
        if input.peek2(Token![=]) {
            return Err(input.error("an example starts with the user's words"));
        }
        let utterance: Expr = input.parse()?;
        let mut arguments = Vec::new();
        while more(input)? {
            let name = input.call(Ident::parse_any)?;
            input.parse::<Token![=]>()?;
            arguments.push((name, input.parse()?));
        }
        Ok((utterance, arguments))
    })?;
    Some(Example {
        key: entry.ident.clone(),
        utterance: entry.checked_text(utterance, errors)?,
        arguments,
        is_incomplete: false,
    })
}

/// Takes a comma, and says whether anything follows it.
pub fn more(input: ParseStream) -> syn::Result<bool> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(!input.is_empty())
}

fn relations(entry: &Entry, kind: &'static str, errors: &mut Errors) -> Vec<Relation> {
    let targets = entry.list(errors, |input| input.parse_terminated(ExprPath::parse, Token![,]));
    targets.into_iter().flatten().map(|target| Relation { kind, target, when: None }).collect()
}

fn preference(entry: &Entry, errors: &mut Errors) -> Option<Relation> {
    syn::custom_keyword!(when);
    let (target, condition) = entry.list(errors, |input| {
        let target = input.parse()?;
        if !more(input)? {
            return Ok((target, None));
        }
        input.parse::<when>()?;
        input.parse::<Token![=]>()?;
        let condition = input.parse()?;
        more(input)?;
        Ok((target, Some(condition)))
    })?;
    Some(Relation {
        kind: "PreferOver",
        target,
        when: condition.and_then(|text| entry.checked_text(text, errors)),
    })
}

fn redactions(entry: &Entry, errors: &mut Errors) -> Vec<(Expr, Option<Expr>)> {
    syn::custom_keyword!(unless);
    let parsed = entry.list(errors, |input| {
        let mut paths = vec![input.parse()?];
        while more(input)? {
            if input.peek2(Token![=]) {
                input.parse::<unless>()?;
                input.parse::<Token![=]>()?;
                let scope = input.parse()?;
                more(input)?;
                return Ok((paths, Some(scope)));
            }
            paths.push(input.parse()?);
        }
        Ok((paths, None))
    });
    let (paths, scope) = parsed.unwrap_or_default();
    let scope = scope.and_then(|scope| entry.checked_text(scope, errors));
    paths.into_iter().filter_map(|path| Some((entry.checked_text(path, errors)?, scope.clone()))).collect()
}
