//! A command's words. An argument stays one word, and never becomes an option or a script.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use skills_runtime::Error;
use toml::Spanned;

use crate::file::{Fault, Parameter, Text};
use crate::template::{Arguments, Scope, Template};

/// Programs, and the letters of the options after which a word is code.
const INTERPRETERS: [(&str, &str); 7] = [
    ("sh ash bash dash ksh zsh csh tcsh fish", "c"),
    ("python pypy", "c"),
    ("node bun", "ep"),
    ("perl", "eE"),
    ("ruby lua", "e"),
    ("php", "r"),
    ("pwsh powershell cmd", "cC"),
];

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"write a word, a list of words that are left out together, or { if = "parameter", then = [..] }"#
)]
pub(super) enum Entry {
    Word(String),
    Group(Vec<String>),
    Switched {
        #[serde(rename = "if")]
        condition: String,
        then: Vec<String>,
    },
}

pub(super) struct Words(Vec<Group>);

/// Words that are all there, or all left out.
struct Group {
    condition: Option<String>,
    words: Vec<Word>,
}

struct Word {
    template: Template,
    /// Whether a dash at its start would be the caller's, and could make it an option.
    is_exposed: bool,
    /// Whether leaving it out would drop another argument, or give the option before it the next word.
    is_needed: bool,
}

impl Word {
    /// Empty if its argument is absent or an empty list.
    fn render(&self, arguments: &Arguments) -> Result<Vec<String>, Error> {
        let (texts, head) = (self.template.each(arguments).unwrap_or_default(), &self.template.head);
        let Some(name) = self.template.names().next() else { return Ok(texts) };
        let complaint = if self.is_exposed && texts.iter().any(|text| text.starts_with('-')) {
            "it must not start with `-`, which the command would take for an option"
        } else if self.is_needed && texts.is_empty() || may_take_a_value(head) && texts.contains(head) {
            "it must not be empty, since the command would then misread or lose another argument"
        } else {
            return Ok(texts);
        };
        Err(Error::invalid(complaint).at(name))
    }
}

/// Whether it is an option that may take the next word as its value.
fn may_take_a_value(word: &str) -> bool {
    word.starts_with('-') && word != "--" && !word.contains(['=', '{'])
}

impl Words {
    pub fn new(program: &str, entries: &[Spanned<Entry>], scope: &mut Scope<'_, '_>) -> Result<Self, Fault> {
        let (mut groups, mut earlier, mut options_ended) = (Vec::new(), vec![program.to_owned()], false);
        for entry in entries {
            let (condition, texts) = match entry.get_ref() {
                Entry::Word(word) => (None, std::slice::from_ref(word)),
                Entry::Group(words) => (None, &words[..]),
                Entry::Switched { condition, then } => (Some(condition.clone()), &then[..]),
            };
            if let Some(name) = &condition {
                scope.take(name, entry)?;
                if !scope.parameters.get(name).is_some_and(Parameter::is_boolean) {
                    return Err(Fault::at(entry, format!("`if` takes a boolean, and `{name}` is none")));
                }
            }
            let mut words = Vec::new();
            for text in texts {
                let template = scope.public(&Text::new(entry.span(), text.clone()))?;
                let is_alone = texts.len() == 1 && template.head.is_empty();
                let option = earlier.last().filter(|word| is_alone && may_take_a_value(word));
                check(&template, &earlier, option, scope).map_err(|cause| Fault::at(entry, cause))?;
                let is_exposed = template.head.is_empty() && !options_ended && !is_listed(&template, scope);
                options_ended |= text == "--" && matches!(entry.get_ref(), Entry::Word(_));
                words.push(Word { template, is_exposed, is_needed: option.is_some() });
                earlier.push(text.clone());
            }
            scope.drops_nothing(words.iter().map(|word| &word.template), entry)?;
            if words.iter().flat_map(|word| word.template.names()).collect::<HashSet<_>>().len() > 1 {
                for word in &mut words {
                    word.is_needed = true;
                }
            }
            groups.push(Group { condition, words });
        }
        Ok(Self(groups))
    }

    pub fn render(&self, arguments: &Arguments) -> Result<Vec<String>, Error> {
        let is_on = |group: &&Group| {
            group.condition.as_ref().is_none_or(|name| arguments.get(name) == Some(&Value::Bool(true)))
        };
        let mut all = Vec::new();
        for Group { words, .. } in self.0.iter().filter(is_on) {
            let rendered = words.iter().map(|word| word.render(arguments)).collect::<Result<Vec<_>, _>>()?;
            if !rendered.iter().any(Vec::is_empty) {
                all.extend(rendered.into_iter().flatten());
            }
        }
        Ok(all)
    }
}

fn is_listed(template: &Template, scope: &Scope<'_, '_>) -> bool {
    template.names().all(|name| scope.parameters.get(name).is_some_and(Parameter::is_listed))
}

fn check(
    template: &Template,
    earlier: &[String],
    option: Option<&String>,
    scope: &Scope<'_, '_>,
) -> Result<(), String> {
    if let Some((option, name)) = option.zip(scope.optional_in(template)) {
        return Err(format!(
            r#"without `{name}`, `{option}` may take the next word as its value; write ["{option}", "{{{name}}}"] to leave both out, or put "--" between them"#
        ));
    }
    if is_listed(template, scope) {
        return Ok(());
    }
    let head = &template.head;
    if head == "-" || head.starts_with("--") && !head.contains('=') {
        return Err(
            "here an argument would choose the option; give it an `enum`, or write `--option={..}`".into()
        );
    }
    if is_script(earlier, head) {
        return Err(r#"here an argument would be run as code; pass it as a later word, such as a shell's "$1", or in `env`"#.into());
    }
    Ok(())
}

/// Whether a word that starts with `head` is code, as after `sh -c`, or names the file of some, as after `sh` alone.
fn is_script(earlier: &[String], head: &str) -> bool {
    let is_option = |word: &str| word.starts_with('-') || word.starts_with('/') && word.len() == 2;
    earlier.iter().enumerate().any(|(at, word)| {
        let name = Path::new(word).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let Some((_, letters)) =
            INTERPRETERS.iter().find(|(names, _)| names.split(' ').any(|known| known == name))
        else {
            return false;
        };
        let takes_code = |word: &str| {
            ["--eval", "--print", "--command"].iter().any(|long| word.starts_with(long))
                || is_option(word) && !word.starts_with("--") && word.contains(|c| letters.contains(c))
        };
        // Options, and what may be their values: so no script's file has been named yet.
        let are_options = |words: &[String], takes_value: &dyn Fn(&str) -> bool| {
            (0..words.len()).all(|at| is_option(&words[at]) || at > 0 && takes_value(&words[at - 1]))
        };
        let since = &earlier[at + 1..];
        let mut code_options =
            (0..since.len()).filter(|at| takes_code(&since[*at]) && are_options(&since[..*at], &is_option));
        let is_first = at == 0 || earlier[0].ends_with("env");
        // Some join all the words that follow into one script.
        code_options.any(|at| {
            letters.contains('C') || are_options(&since[at + 1..], &|word| matches!(word, "-o" | "-O"))
        }) || takes_code(head) && are_options(since, &is_option)
            || head.is_empty() && is_first && since.iter().all(|word| is_option(word))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_is_told_from_the_words_that_code_gets() {
        let cases = [
            ("sh -c", true),
            ("/bin/bash -o pipefail -ec", true),
            ("env A=1 python3.12 -u -c", true),
            ("sudo -u app sh -c --", true),
            ("node --eval", true),
            ("cmd.exe /c dir", true),
            ("bash", true),
            ("bash -o errexit -c", true),
            ("bash -c -o errexit", true),
            ("python3 -W ignore -c", true),
            ("perl -e one -e", true),
            ("sh -c script sh", false),
            ("python3 tool.py -c", false),
            ("grep -c", false),
            ("grep php", false),
        ];
        for (words, is_script) in cases {
            let earlier: Vec<_> = words.split(' ').map(String::from).collect();
            assert_eq!(super::is_script(&earlier, ""), is_script, "{words}");
        }
    }
}
