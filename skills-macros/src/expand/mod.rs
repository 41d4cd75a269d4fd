//! The static record of a skill, and the one closure that calls it.
//!
//! Nothing here derives or defines a type, so the compiler instantiates code for each parameter
//! type and not for each skill.

mod assertions;
mod call;
mod values;

use std::fmt::Write;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

use crate::parse::limits::Limit;
use crate::parse::param_keys::Constraint;
use crate::parse::skill_keys::SkillKeys;
use crate::parse::types::{SELF_ALIAS, detached};
use crate::parse::{Param, Skill, literal};

/// Those that the runtime reads as they are.
const FLAGS: [&str; 9] = [
    "read_only",
    "idempotent",
    "destructive",
    "open_world",
    "confirm",
    "background",
    "ephemeral",
    "repeatable",
    "show_errors",
];

/// Points at the user's tokens, yet counts as a macro's output, so that lints leave it alone.
fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

pub fn skill(skill: &Skill<'_>) -> TokenStream {
    let (krate, ident) = (&skill.krate, &skill.function.sig.ident);
    let alias = skill.owner.map(|owner| {
        let (alias, ty) = (format_ident!("{SELF_ALIAS}"), &owner.ty);
        quote!(type #alias = #ty;)
    });
    let is_deprecated = skill.function.attrs.iter().any(|attr| attr.path().is_ident("deprecated"));
    let allow = is_deprecated.then(|| quote!(#[allow(deprecated)]));
    let unique = unique_symbol(skill).map(|symbol| quote!(#[unsafe(export_name = #symbol)]));
    let (name, given, assertions) = (skill.name(), given(skill), assertions::all(skill));
    let docs = docs(if skill.keys.description.is_none() { &skill.docs } else { &[] });
    let (function, output, bind) = (call::function(skill), call::output(skill), call::bind(skill));
    let params = skill.params.iter().map(param);
    let line = quote_spanned!(ident.span()=> ::core::line!());
    let head = quote_spanned!(at(ident.span())=> static __SKILL: __skills::Descriptor);
    let record = quote! {
        #assertions
        #unique
        #head = __skills::Descriptor {
            name: #name,
            docs: #docs,
            given: &[#given],
            params: &[#(#params),*],
            output: #output,
            function: &#function,
            bind: #bind,
            module: ::core::module_path!(),
            file: ::core::file!(),
            line: #line,
        };
    };
    let generics = &skill.function.sig.generics;
    let record = if skill.owner.is_some() || !generics.params.is_empty() {
        detached(record, generics)
    } else {
        record
    };
    quote! {
        #allow
        const _: () = {
            use #krate::__private::{self as __skills, fallbacks::*};
            #alias
            #record
            __skills::register!(__SKILL);
        };
    }
}

/// Two items cannot export one symbol, so a second skill of this name and version fails the build.
/// The symbol is worded to be read in that error.
fn unique_symbol(skill: &Skill<'_>) -> Option<String> {
    let var = |name| std::env::var(name).ok();
    // A doctest is built under the name of the crate that it links.
    if var("UNSTABLE_RUSTDOC_TEST_PATH").is_some() {
        return None;
    }
    let kind = if var("CARGO_BIN_NAME").is_some() { "bin_" } else { "" };
    let (krate, release) = (var("CARGO_CRATE_NAME")?, var("CARGO_PKG_VERSION")?);
    let words =
        format!("skill_{}_v{}_must_be_unique_in_{kind}{krate}_v{release}", skill.name(), skill.version());
    Some(words.chars().fold(String::new(), |mut symbol, c| {
        match c {
            '.' => symbol.push('_'),
            c if c.is_ascii_alphanumeric() || c == '_' => symbol.push(c),
            c => drop(write!(symbol, "_x{:x}_", u32::from(c))),
        }
        symbol
    }))
}

fn given(skill: &Skill<'_>) -> TokenStream {
    let keys = &skill.keys;
    let examples = keys.examples.iter().map(|example| {
        let utterance = &example.utterance;
        // As null, it would clear an `Option<Option<T>>`.
        let sent = example.arguments.iter().filter(|(_, value)| !literal::is_word(value, "None"));
        let arguments = sent.filter_map(|(name, value)| {
            let position = skill.position(name)?;
            let shown = values::shown(value, &skill.params[position]);
            Some(quote!((#position, #shown)))
        });
        quote!(__skills::ExampleDecl { utterance: #utterance, arguments: &[#(#arguments),*] })
    });
    let relations = keys.relations.iter().map(|relation| {
        let (kind, target) = (format_ident!("{}", relation.kind), &relation.target);
        let path = target.to_token_stream().to_string().replace(' ', "");
        let when = option(relation.when.as_ref());
        quote!(__skills::RelationDecl { kind: __skills::RelationKind::#kind, path: #path, target: &#target, when: #when })
    });
    let redactions = keys.redactions.iter().map(|(path, scope)| {
        let scope = option(scope.as_ref());
        quote!((#path, #scope))
    });
    let is_blocking = skill.function.sig.asyncness.is_none() && keys.flag("inline").is_none();
    let mut given = Given::of("SkillKey");
    given.one("version", keys.version.as_ref());
    given.one("title", keys.title.as_ref());
    given.one("description", keys.description.as_ref());
    given.list("when", &keys.when);
    given.list("not_when", &keys.not_when);
    given.list("examples", examples);
    given.list("counter_examples", &keys.counter_examples);
    given.list("keywords", &keys.keywords);
    given.list("relations", relations);
    given.list("scopes", &keys.scopes);
    given.list("agents", &keys.agents);
    given.list("deny_agents", &keys.deny_agents);
    given.list("redactions", redactions);
    given.one("limits", limits(keys));
    given.list("allow", keys.allow.iter().map(|lint| quote!(__skills::lints::#lint)));
    given.one("execution", is_blocking.then(|| quote!(__skills::Execution::BlockingPool)));
    for flag in FLAGS {
        given.one(flag, keys.flag(flag).map(|_| true));
    }
    given.tokens
}

fn limits(keys: &SkillKeys) -> Option<TokenStream> {
    fn limit<T: Copy>(name: &str, limit: Option<&Limit<T>>, amount: fn(T) -> TokenStream) -> TokenStream {
        let value = |limit: &Limit<T>| {
            limit
                .value
                .map(amount)
                .map_or_else(|| quote!(__skills::Limit::None), |amount| quote!(__skills::Limit::Of(#amount)))
        };
        let name = format_ident!("{name}");
        limit.map(value).map(|value| quote!(#name: __skills::Some(#value),)).unwrap_or_default()
    }
    let (millis, count) = (u64::into_token_stream, |count: u32| quote!(__skills::count(#count)));
    let rate = |(calls, millis)| quote!(__skills::Rate { calls: __skills::count(#calls), per_ms: #millis });
    let fields = TokenStream::from_iter([
        limit("timeout_ms", keys.timeout.as_ref(), millis),
        limit("rate", keys.rate.as_ref(), rate),
        limit("concurrency", keys.concurrency.as_ref(), count),
        limit("cache_ms", keys.cache.as_ref(), millis),
        limit("max_output", keys.max_output.as_ref(), count),
    ]);
    (!fields.is_empty()).then(|| quote!(&__skills::Limits { #fields ..__skills::Limits::UNSET }))
}

fn param(param: &Param) -> TokenStream {
    let (name, ty, keys) = (param.wire_name(), &param.decoded, &param.keys);
    let is_option = if param.is_plainly_sent && !param.is_plainly_omissible {
        quote!(false)
    } else {
        quote!(__skills::Probe::<#ty>::IS_OPTION)
    };
    let mut given = Given::of("ParamKey");
    given.one("flatten", param.is_flattened().then_some(true));
    for Constraint { key, value } in &keys.constraints {
        let key = key.to_string();
        given.one(&key, Some(if key == "min" || key == "max" { casts(value) } else { quote!(#value) }));
    }
    given.one("default", keys.default.as_ref().map(|value| values::shown(value, param)));
    given.list("examples", keys.examples.iter().map(|value| values::shown(value, param)));
    given.one("source", keys.source.as_ref());
    given.one("secret", keys.key("secret").map(|_| true));
    given.one("inject", keys.inject.as_ref());
    given.one("default_from", keys.default_from.as_ref());
    given.one("scope", keys.scope.as_ref());
    let (docs, given) = (docs(&param.docs), given.tokens);
    let given = if given.is_empty() { quote!(__skills::NO_KEYS) } else { quote!(&[#given]) };
    quote!(__skills::Param { name: #name, docs: #docs, ty: <#ty as __skills::Arg>::TYPE, is_option: #is_option, given: #given })
}

/// The fields of a `Bound`, in parentheses.
fn casts(value: &Expr) -> TokenStream {
    let Some((integer, float)) = literal::number(value).map(literal::Number::casts) else {
        let value = if literal::is_untyped_integer(value) {
            quote!(::core::convert::identity::<i128>(#value))
        } else {
            quote!((#value))
        };
        return quote!((#value as i128, #value as f64));
    };
    let (integer, float) = (Literal::i128_unsuffixed(integer), Literal::f64_suffixed(float));
    quote!((#integer, #float))
}

fn docs(lines: &[Expr]) -> TokenStream {
    let literals: Option<Vec<_>> = lines.iter().map(|line| Some(literal::string(line)?.value())).collect();
    literals.map_or_else(
        || quote!(::core::concat!(#(#lines, "\n"),*)),
        |lines| lines.join("\n").into_token_stream(),
    )
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(
        || quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}

/// The keys that were given, as variants of the runtime's enum.
struct Given {
    kind: &'static str,
    tokens: TokenStream,
}

impl Given {
    fn of(kind: &'static str) -> Self {
        Self { kind, tokens: TokenStream::new() }
    }

    fn one(&mut self, name: &str, value: Option<impl ToTokens>) {
        if let Some(value) = value {
            let (kind, name) =
                (Ident::new(self.kind, Span::call_site()), Ident::new(name, Span::call_site()));
            self.tokens.extend(quote!(__skills::#kind::#name(#value),));
        }
    }

    fn list(&mut self, name: &str, items: impl IntoIterator<Item = impl ToTokens>) {
        let items: Vec<_> = items.into_iter().collect();
        self.one(name, (!items.is_empty()).then(|| quote!(&[#(#items),*])));
    }
}
