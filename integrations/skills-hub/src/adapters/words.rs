//! A command's words. An argument stays one word, and never becomes an option or a script.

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
                let is_alone = texts.len() == 1;
                check(&template, &earlier, is_alone, scope).map_err(|cause| Fault::at(entry, cause))?;
                let is_exposed = template.head.is_empty() && !options_ended && !is_listed(&template, scope);
                options_ended |= text == "--" && matches!(entry.get_ref(), Entry::Word(_));
                earlier.push(text.clone());
                words.push(Word { template, is_exposed });
            }
            scope.drops_nothing(words.iter().map(|word| &word.template), entry)?;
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
            // An empty list leaves its option without a value, as an absent one does.
            let rendered =
                words.iter().map(|word| word.template.each(arguments).filter(|texts| !texts.is_empty()));
            for (word, texts) in words.iter().zip(rendered.collect::<Option<Vec<_>>>().unwrap_or_default()) {
                if word.is_exposed && texts.iter().any(|text| text.starts_with('-')) {
                    let name = word.template.names().next().unwrap_or_default();
                    return Err(Error::invalid(
                        "it must not start with `-`, which the command would take for an option",
                    )
                    .at(name));
                }
                all.extend(texts);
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
    is_alone: bool,
    scope: &Scope<'_, '_>,
) -> Result<(), String> {
    let previous =
        earlier.last().filter(|word| word.starts_with('-') && *word != "--" && !word.contains(['=', '{']));
    if let (Some(option), Some(name), true) =
        (previous, scope.optional_in(template), is_alone && template.head.is_empty())
    {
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
