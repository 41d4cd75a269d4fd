//! The static record of a skill, and the one closure that calls it.
//!
//! Nothing here derives or defines a type, so the compiler instantiates code for each parameter
//! type and not for each skill.

mod assertions;
mod call;
mod values;

use std::fmt::Write;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

use crate::parse::limits::Limit;
use crate::parse::param_keys::Constraint;
use crate::parse::skill_keys::SkillKeys;
use crate::parse::types::{SELF_ALIAS, detached};
use crate::parse::{Param, Skill, literal};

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
    let (name, fields, assertions) = (skill.name(), fields(skill), assertions::all(skill));
    let (function, output, bind) = (call::function(skill), call::output(skill), call::bind(skill));
    let params = skill.params.iter().map(param);
    let line = quote_spanned!(ident.span()=> ::core::line!());
    let head = quote_spanned!(at(ident.span())=> static __SKILL: __skills::Descriptor);
    let record = quote! {
        #assertions
        #unique
        #head = __skills::Descriptor {
            name: #name,
            #fields
            params: &[#(#params),*],
            output: #output,
            function: &#function,
            bind: #bind,
            module: ::core::module_path!(),
            file: ::core::file!(),
            line: #line,
            ..__skills::Descriptor::BASE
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

/// Only the fields that differ from `Descriptor::BASE`.
fn fields(skill: &Skill<'_>) -> TokenStream {
    let keys = &skill.keys;
    let examples = keys.examples.iter().map(|example| {
        let utterance = &example.utterance;
        let arguments = example.arguments.iter().filter_map(|(name, value)| {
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
    let flags = |names: &[&str], ty: &str, base: &str| {
        let given = names.iter().filter(|name| keys.flag(name).is_some()).map(|name| format_ident!("{name}"));
        let given: Vec<_> = given.collect();
        (!given.is_empty()).then(|| {
            let (ty, base) = (format_ident!("{ty}"), format_ident!("{base}"));
            quote!(__skills::#ty { #(#given: true,)* ..__skills::#ty::#base })
        })
    };
    let redactions = keys.redactions.iter().map(|(path, scope)| {
        let scope = option(scope.as_ref());
        quote!((#path, #scope))
    });
    let is_blocking = skill.function.sig.asyncness.is_none() && keys.flag("inline").is_none();
    [
        field("version", keys.version.as_ref()),
        some_field("title", keys.title.as_ref()),
        some_field("description", keys.description.as_ref()),
        field("docs", docs(&skill.docs).filter(|_| keys.description.is_none())),
        list_field("when", &keys.when),
        list_field("not_when", &keys.not_when),
        list_field("examples", examples),
        list_field("counter_examples", &keys.counter_examples),
        list_field("keywords", &keys.keywords),
        list_field("relations", relations),
        field("effects", flags(&["read_only", "idempotent", "destructive", "open_world"], "Effects", "NONE")),
        list_field("scopes", &keys.scopes),
        list_field("agents", &keys.agents),
        list_field("deny_agents", &keys.deny_agents),
        field("confirm", keys.flag("confirm").map(|_| true)),
        list_field("redactions", redactions),
        field("limits", limits(keys)),
        field("handling", flags(&["background", "ephemeral", "repeatable"], "Handling", "USUAL")),
        list_field("allow", keys.allow.iter().map(|lint| quote!(__skills::lints::#lint))),
        field("execution", is_blocking.then(|| quote!(__skills::Execution::BlockingPool))),
        field("show_errors", keys.flag("show_errors").map(|_| true)),
    ]
    .into_iter()
    .collect()
}

fn limits(keys: &SkillKeys) -> Option<TokenStream> {
    fn limit<T: Copy>(name: &str, limit: Option<&Limit<T>>, amount: fn(T) -> TokenStream) -> TokenStream {
        let value = |limit: &Limit<T>| {
            limit
                .value
                .map(amount)
                .map_or_else(|| quote!(__skills::Limit::None), |amount| quote!(__skills::Limit::Of(#amount)))
        };
        some_field(name, limit.map(value))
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
    let (docs, wire_type) =
        (docs(&param.docs).unwrap_or_else(|| quote!("")), quote!(<#ty as __skills::Arg>::TYPE));
    let is_option = if param.is_plainly_sent && !param.is_plainly_omissible {
        quote!(false)
    } else {
        quote!(__skills::Probe::<#ty>::IS_OPTION)
    };
    let fields = [
        field("flatten", param.is_flattened().then_some(true)),
        list_field("constraints", keys.constraints.iter().map(constraint)),
        some_field("default", keys.default.as_ref().map(|value| values::shown(value, param))),
        list_field("examples", keys.examples.iter().map(|value| values::shown(value, param))),
        some_field("source", keys.source.as_ref()),
        field("secret", keys.key("secret").map(|_| true)),
        some_field("inject", keys.inject.as_ref()),
        some_field("default_from", keys.default_from.as_ref()),
        some_field("scope", keys.scope.as_ref()),
    ];
    if fields.iter().all(TokenStream::is_empty) {
        return quote!(__skills::Param::plain(#name, #docs, #wire_type, #is_option));
    }
    quote!(__skills::Param { name: #name, docs: #docs, ty: #wire_type, is_option: #is_option, #(#fields)* ..__skills::Param::BASE })
}

fn constraint(Constraint { key, value }: &Constraint) -> TokenStream {
    let (variant, value) = match key.to_string().as_str() {
        "min" => (quote!(Min), bound(value)),
        "max" => (quote!(Max), bound(value)),
        "min_len" => (quote!(MinLen), quote!(#value)),
        "max_len" => (quote!(MaxLen), quote!(#value)),
        "pattern" => (quote!(Pattern), quote!(#value)),
        _ => (quote!(Format), quote!(#value)),
    };
    quote!(__skills::Constraint::#variant(#value))
}

fn bound(value: &Expr) -> TokenStream {
    let Some((integer, float)) = literal::number(value).map(literal::Number::casts) else {
        return quote!(__skills::Bound((#value) as i128, (#value) as f64));
    };
    let (integer, float) = (Literal::i128_unsuffixed(integer), Literal::f64_suffixed(float));
    quote!(__skills::Bound(#integer, #float))
}

fn docs(lines: &[Expr]) -> Option<TokenStream> {
    let literals: Option<Vec<_>> = lines.iter().map(|line| Some(literal::string(line)?.value())).collect();
    match literals {
        Some(lines) if lines.is_empty() => None,
        Some(lines) => Some(lines.join("\n").into_token_stream()),
        None => Some(quote!(::core::concat!(#(#lines, "\n"),*))),
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(
        || quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}

fn field(name: &str, value: Option<impl ToTokens>) -> TokenStream {
    let name = format_ident!("{name}");
    value.map(|value| quote!(#name: #value,)).unwrap_or_default()
}

fn some_field(name: &str, value: Option<impl ToTokens>) -> TokenStream {
    field(name, value.is_some().then(|| option(value)))
}

fn list_field(name: &str, items: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
    let items: Vec<_> = items.into_iter().collect();
    field(name, (!items.is_empty()).then(|| quote!(&[#(#items),*])))
}
