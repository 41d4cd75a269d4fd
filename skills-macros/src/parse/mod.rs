//! From tokens to a model of one skill that remembers where everything was written.

pub mod cfg;
pub mod function;
pub mod keys;
pub mod limits;
pub mod literal;
pub mod param_keys;
pub mod skill_keys;
pub mod types;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Expr, FnArg, GenericParam, Ident, Pat, PatType, Path, Receiver, ReceiverKind, Safety, Type,
};

use crate::errors::Errors;
use function::Function;
use param_keys::ParamKeys;
use skill_keys::SkillKeys;
use types::Passing;

/// The `impl` block that a method is in.
pub struct Owner {
    pub ty: Type,
    pub of_trait: Option<Type>,
}

pub struct Skill<'a> {
    pub krate: Path,
    pub function: &'a Function,
    pub owner: Option<&'a Owner>,
    pub keys: SkillKeys,
    pub docs: Vec<Expr>,
    pub params: Vec<Param>,
    /// False where the signature is such that code which calls it would only add errors.
    pub is_callable: bool,
}

impl Skill<'_> {
    pub fn name(&self) -> String {
        self.keys
            .name
            .as_ref()
            .map_or_else(|| self.function.sig.ident.unraw().to_string(), syn::LitStr::value)
    }

    pub fn version(&self) -> String {
        self.keys.version.as_ref().map_or_else(|| "1.0.0".into(), syn::LitStr::value)
    }

    /// The position of the parameter that an example means by `name`.
    pub fn position(&self, name: &Ident) -> Option<usize> {
        let name = name.unraw();
        let is_own = |param: &Param| param.ident.as_ref().is_some_and(|own| *own == name);
        self.params
            .iter()
            .position(is_own)
            .or_else(|| self.params.iter().position(|param| name == param.wire_name()))
    }
}

pub struct Param {
    /// Without `r#`. `None` for a pattern, and for `self`.
    pub ident: Option<Ident>,
    /// The name or pattern as written, to point at.
    pub pattern: TokenStream,
    pub decoded: TokenStream,
    pub passing: Passing,
    pub docs: Vec<Expr>,
    pub keys: ParamKeys,
    /// Its spelling shows that a call can leave it out, which saves asking the compiler.
    pub is_plainly_omissible: bool,
    /// Likewise, that the model sends it.
    pub is_plainly_sent: bool,
    /// Likewise, that the host provides it.
    is_plainly_provided: bool,
}

impl Param {
    pub fn wire_name(&self) -> String {
        if let Some(name) = &self.keys.rename {
            return name.value();
        }
        let name = self.ident.as_ref().map(ToString::to_string).unwrap_or_default();
        name.strip_prefix('_').map_or_else(|| name.clone(), Into::into)
    }

    pub fn has_own_key(&self) -> bool {
        !self.is_flattened() && !self.is_plainly_provided
    }

    pub fn is_flattened(&self) -> bool {
        self.keys.key("flatten").is_some()
    }
}

pub fn skill<'a>(
    krate: &Path,
    keys: Vec<TokenStream>,
    function: &'a Function,
    owner: Option<&'a Owner>,
    errors: &mut Errors,
) -> Skill<'a> {
    let keys = skill_keys::parse(&joined(keys), errors);
    let krate = keys.krate.clone().unwrap_or_else(|| krate.clone());
    let mut is_callable = check_signature(&function.sig, errors);
    let mut params = Vec::new();
    for input in &function.sig.inputs {
        let (param, result) = match input {
            FnArg::Receiver(receiver) => self_param(receiver, owner),
            FnArg::Typed(typed) => typed_param(typed, errors),
        };
        is_callable &= errors.keep(result).is_some();
        params.push(param);
    }
    Skill { krate, function, owner, keys, docs: function::docs(&function.attrs), params, is_callable }
}

/// The keys of several attributes as one list.
fn joined(lists: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let mut all = TokenStream::new();
    for list in lists.into_iter().filter(|list| !list.is_empty()) {
        let has_comma = list.clone().into_iter().last().is_some_and(|last| last.to_string() == ",");
        all.extend([list, if has_comma { quote!() } else { quote!(,) }]);
    }
    all
}

fn check_signature(sig: &syn::Signature, errors: &mut Errors) -> bool {
    let before = errors.count();
    if let Safety::Unsafe(keyword) = &sig.safety {
        errors.at(
            keyword,
            "a skill cannot be `unsafe`, since a model picks its arguments; check them in a safe function",
        );
    }
    if let Some(generic) =
        sig.generics.params.iter().find(|param| !matches!(param, GenericParam::Lifetime(_)))
    {
        errors.at(
            generic,
            "a skill cannot be generic, since it has one schema; call this from a skill with concrete types",
        );
    }
    if let Some(keyword) = types::find_word(sig.output.to_token_stream(), "impl") {
        errors.at(
            keyword,
            "a skill cannot return `impl Trait`; name the result's type, and for a future write `async fn`",
        );
    }
    errors.count() == before
}

fn self_param(receiver: &Receiver, owner: Option<&Owner>) -> (Param, syn::Result<()>) {
    let problem = match (owner, &receiver.kind) {
        (None, _) => {
            Some("a method can be a skill only inside a `#[skills]` block; put `#[skills]` above the `impl`")
        }
        (_, ReceiverKind::Reference(_, _, None)) => None,
        _ => Some("calls share the state, so a skill takes `&self`; put what changes behind a lock"),
    };
    let ty = owner.map(|owner| &owner.ty);
    let param = Param {
        ident: None,
        pattern: receiver.to_token_stream(),
        decoded: quote::quote_spanned!(receiver.self_token.span=> __skills::State<#ty>),
        passing: Passing::Lent,
        docs: Vec::new(),
        keys: ParamKeys::default(),
        is_plainly_omissible: true,
        is_plainly_sent: false,
        is_plainly_provided: true,
    };
    (param, problem.map_or(Ok(()), |message| Err(syn::Error::new_spanned(receiver, message))))
}

fn typed_param(typed: &PatType, errors: &mut Errors) -> (Param, syn::Result<()>) {
    let is_param = |attr: &&Attribute| attr.path().is_ident("param");
    let keys = param_keys::parse(joined(typed.attrs.iter().filter(is_param).map(function::keys_of)), errors);
    let ((decoded, passing), result) = match types::decoded(&typed.ty) {
        Ok(decoded) => (decoded, Ok(())),
        Err(error) => ((TokenStream::new(), Passing::Moved), Err(error)),
    };
    let is_plainly_sent = types::is_plain_data(&typed.ty);
    let referent = types::referent(&typed.ty);
    let is_state = types::is_spelled(referent, "State") && types::first_argument(referent).is_some();
    let param = Param {
        is_plainly_sent,
        is_plainly_provided: is_state
            || ["Caller", "Cancellation", "Progress"].iter().any(|name| types::is_spelled(referent, name)),
        ident: match &*typed.pat {
            Pat::Ident(pattern) => Some(pattern.ident.unraw()),
            _ => None,
        },
        pattern: typed.pat.to_token_stream(),
        decoded,
        passing,
        docs: function::docs(&typed.attrs),
        keys,
        is_plainly_omissible: is_state || types::is_spelled(referent, "Option"),
    };
    (param, result)
}
