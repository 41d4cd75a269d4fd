//! Text with `{parameter}` and `${VARIABLE}` in it. An argument is put in once, and never read as a template.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value};
use toml::Spanned;

use crate::file::{Fault, Parameter, Parameters, Source, Text};

pub(crate) type Arguments = Map<String, Value>;

#[derive(Debug, PartialEq)]
pub(crate) struct Template {
    /// The text before the first argument.
    pub head: String,
    /// Each argument's name, and the text after it.
    pub rest: Vec<(String, String)>,
}

impl Template {
    fn parse(
        mut text: &str,
        mut variable: impl FnMut(&str) -> Result<String, String>,
    ) -> Result<Self, String> {
        let mut template = Self { head: String::new(), rest: Vec::new() };
        while let Some(at) = text.find(['{', '}']) {
            let (before, from) = text.split_at(at);
            if from.starts_with("{{") || from.starts_with("}}") {
                template.tail().push_str(&text[..=at]);
                text = &from[2..];
                continue;
            }
            let (name, after) = (from.strip_prefix('{').and_then(|inner| inner.split_once('}')))
                .ok_or("a brace has no partner; write `{{` or `}}` for the brace itself")?;
            if let Some(before) = before.strip_suffix('$') {
                template.tail().extend([before, &variable(name)?]);
            } else {
                template.tail().push_str(before);
                template.rest.push((name.into(), String::new()));
            }
            text = after;
        }
        template.tail().push_str(text);
        Ok(template)
    }

    fn tail(&mut self) -> &mut String {
        self.rest.last_mut().map_or(&mut self.head, |(_, text)| text)
    }

    /// The text of one that has no arguments.
    pub fn constant(self) -> String {
        self.head
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rest.iter().map(|(name, _)| name.as_str())
    }

    /// The name, if it is one argument and nothing else.
    pub fn sole(&self) -> Option<&str> {
        match &self.rest[..] {
            [(name, after)] if self.head.is_empty() && after.is_empty() => Some(name),
            _ => None,
        }
    }

    /// `None` if one of its arguments is absent.
    pub fn render(&self, arguments: &Arguments) -> Option<String> {
        self.encoded(arguments, str::to_owned)
    }

    /// With each argument passed through `encode`.
    pub fn encoded(&self, arguments: &Arguments, encode: impl Fn(&str) -> String) -> Option<String> {
        self.rest.iter().try_fold(self.head.clone(), |text, (name, after)| {
            let argument = encode(&text_of(arguments.get(name).filter(|value| !value.is_null())?));
            Some(text + &argument + after)
        })
    }

    /// Like [`Template::render`], but once for each item if its only argument is a list.
    pub fn each(&self, arguments: &Arguments) -> Option<Vec<String>> {
        if let [(name, after)] = &self.rest[..]
            && let Some(Value::Array(items)) = arguments.get(name)
        {
            return Some(items.iter().map(|item| format!("{}{}{after}", self.head, text_of(item))).collect());
        }
        self.render(arguments).map(|text| vec![text])
    }
}

pub(crate) fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Into::into)
}

/// What the templates of one skill may name, and which of that they have.
pub(crate) struct Scope<'a, 'b> {
    pub parameters: &'a Parameters,
    pub source: &'a mut Source<'b>,
    used: HashSet<String>,
}

impl<'a, 'b> Scope<'a, 'b> {
    pub fn new(parameters: &'a Parameters, source: &'a mut Source<'b>) -> Self {
        Self { parameters, source, used: HashSet::new() }
    }

    pub fn template(&mut self, text: &Text) -> Result<Template, Fault> {
        let template = Template::parse(text.get_ref(), |name| self.source.secret(name));
        self.checked(template.map_err(|cause| Fault::at(text, cause))?, text)
    }

    /// For one that is left out when its argument is.
    pub fn omissible(&mut self, text: &Text) -> Result<Template, Fault> {
        let template = self.template(text)?;
        self.drops_nothing([&template], text).map(|()| template)
    }

    /// For a command's words, which any user of the machine can see.
    pub fn public(&mut self, text: &Text) -> Result<Template, Fault> {
        const EXPOSED: &str =
            "other users can see a command's words, so a variable or a secret goes in `env` or `stdin`";
        let template = Template::parse(text.get_ref(), |_| {
            Err(format!("{EXPOSED}; for the text itself, write `${{{{NAME}}}}`"))
        });
        let template = self.checked(template.map_err(|cause| Fault::at(text, cause))?, text)?;
        if template.names().any(|name| self.parameters.get(name).is_some_and(Parameter::is_secret)) {
            return Err(Fault::at(text, EXPOSED));
        }
        Ok(template)
    }

    pub fn constant(&mut self, text: &Text) -> Result<String, Fault> {
        self.template(text).map(Template::constant)
    }

    fn checked(&mut self, template: Template, place: &Text) -> Result<Template, Fault> {
        template.names().try_for_each(|name| self.take(name, place))?;
        Ok(template)
    }

    /// Notes that a parameter is used.
    pub fn take<T>(&mut self, name: &str, place: &Spanned<T>) -> Result<(), Fault> {
        if self.parameters.get(name).is_none() {
            return Err(Fault::at(
                place,
                format!("there is no parameter `{name}`; write `{{{{` or `}}}}` for a brace itself"),
            ));
        }
        self.used.insert(name.into());
        Ok(())
    }

    pub fn unused(&self) -> Vec<String> {
        self.parameters.names().filter(|name| !self.used.contains(*name)).cloned().collect()
    }

    /// The unused ones, which then count as used.
    pub fn take_rest(&mut self) -> Vec<String> {
        let rest = self.unused();
        self.used.extend(rest.iter().cloned());
        rest
    }

    /// The first of its arguments that a call can leave out.
    pub fn optional_in<'t>(&self, template: &'t Template) -> Option<&'t str> {
        template.names().find(|name| self.parameters.get(name).is_some_and(Parameter::may_be_absent))
    }

    /// A template is left out whole when one of its arguments is, and that must drop no other.
    pub fn drops_nothing<'t, T>(
        &self,
        templates: impl IntoIterator<Item = &'t Template> + Clone,
        place: &Spanned<T>,
    ) -> Result<(), Fault> {
        let Some(optional) = templates.clone().into_iter().find_map(|template| self.optional_in(template))
        else {
            return Ok(());
        };
        match templates.into_iter().flat_map(Template::names).find(|name| *name != optional) {
            Some(other) => Err(Fault::at(
                place,
                format!(
                    "without `{optional}`, `{other}` would be dropped too; give `{optional}` a default, or a place of its own"
                ),
            )),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Template;

    fn parse(text: &str) -> Result<Template, String> {
        Template::parse(text, |name| Ok(format!("<{{{name}}}>")))
    }

    #[test]
    fn neither_a_variable_nor_an_argument_is_read_again() {
        let arguments = json!({ "a": "{b}${C}", "b": [1, "x"] });
        let render = |text| parse(text).unwrap().each(arguments.as_object().unwrap());
        assert_eq!(render("${A}/{a}/{{a}}/${{A}}").unwrap(), ["<{A}>/{b}${C}/{a}/${A}"]);
        assert_eq!(render("-t={b};").unwrap(), ["-t=1;", "-t=x;"]);
        assert_eq!(render("{b}{b}").unwrap(), [r#"[1,"x"][1,"x"]"#]);
        assert_eq!(render("x{absent}"), None);
        assert!(parse("{a").is_err() && parse("a}").is_err());
    }

    #[test]
    fn any_text_parses_or_is_refused_and_survives_escaping() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..10)).map(|_| random.choice(['{', '}', '$', 'a', '界']).unwrap()).collect();
            drop(parse(&text));
            assert_eq!(
                parse(&text.replace('{', "{{").replace('}', "}}")),
                Ok(Template { head: text, rest: Vec::new() })
            );
        }
    }
}
