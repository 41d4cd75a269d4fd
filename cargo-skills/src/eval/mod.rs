//! `eval`: examples, or a file of queries, as a test of selection and of a model.

mod judge;
mod report;

use std::collections::{HashMap, HashSet};
use std::io::Write;

use anyhow::{Result, bail, ensure};
use skills_runtime::{Manifest, Provider, Selector};

use crate::Verdict;
use crate::cli::Eval;
use crate::queries::{self, Case};
use crate::select::{Ranker, progress_bar};
use report::{Report, Tried};

/// Each fold is left out of an index of its own. Up to this many examples, each is a fold.
const MAX_FOLDS: usize = 64;

pub async fn run(options: &Eval, manifest: &Manifest, out: &mut impl Write) -> Result<Verdict> {
    let cases = cases(options, manifest)?;
    let folds = if options.queries.is_some() { 1 } else { cases.len().min(MAX_FOLDS) };
    let model = options.model.model.is_some().then(|| options.model.model()).transpose()?;
    let (ranker, top, costs) = (
        Ranker::new(&options.ranking).await?,
        options.ranking.top.unwrap_or(Selector::TOP),
        costs(manifest)?,
    );
    let (bar, mut all) = (progress_bar(cases.len()), Vec::new());
    for fold in 0..folds {
        let cases: Vec<_> = cases.iter().skip(fold).step_by(folds).collect();
        let blind = if options.queries.is_some() { manifest } else { &without(manifest, &cases) };
        let selector = Selector::new(blind);
        for case in cases {
            let search = ranker.search(&selector, &case.message).await?;
            let (best, offered) = (search.best(top), search.offered(top));
            let verdict = match &model {
                Some(model) => Some(judge::ask(model, blind, &offered, case).await?),
                None => None,
            };
            let tokens = offered.names().filter_map(|name| costs.get(name)).sum();
            all.push(Tried { case, ranked: best.names().map(Into::into).collect(), tokens, verdict });
            bar.inc(1);
        }
    }
    drop(bar);
    let report = Report::of(&all, top, costs.values().sum());
    report.write(options.json, out)?;
    Ok(if options.threshold.is_some_and(|threshold| report.score < threshold) {
        Verdict::Errors
    } else {
        Verdict::Fine
    })
}

fn cases(options: &Eval, manifest: &Manifest) -> Result<Vec<Case>> {
    let Some(path) = &options.queries else {
        let mut cases = Vec::new();
        for spec in manifest.offered() {
            let case = |message: &String| Case { message: message.clone(), ..Case::default() };
            cases.extend(spec.examples.iter().map(|example| Case {
                expected: vec![spec.name.clone()],
                arguments: Some(example.arguments.clone()),
                ..case(&example.utterance)
            }));
            cases.extend(
                spec.counter_examples
                    .iter()
                    .map(|text| Case { forbidden: Some(spec.name.clone()), ..case(text) }),
            );
        }
        ensure!(!cases.is_empty(), "no skill has an example; add some, or name a file with --queries");
        return Ok(cases);
    };
    let (cases, names) =
        (queries::read(path)?, manifest.offered().map(|spec| &spec.name).collect::<HashSet<_>>());
    for case in &cases {
        let place = || format!("{}:{}", path.display(), case.line);
        ensure!(!case.expected.is_empty(), r#"{}: write {{"query": "..", "expected": ["name"]}}"#, place());
        if let Some(unknown) = case.expected.iter().find(|name| !names.contains(name)) {
            bail!("{}: there is no skill `{unknown}`", place());
        }
    }
    Ok(cases)
}

/// The skills as they would be had nobody written these examples.
fn without(manifest: &Manifest, cases: &[&Case]) -> Manifest {
    let messages: HashSet<_> = cases.iter().map(|case| &case.message).collect();
    let mut specs: Vec<_> = manifest.offered().cloned().collect();
    for spec in &mut specs {
        spec.examples.retain(|example| !messages.contains(&example.utterance));
        spec.counter_examples.retain(|text| !messages.contains(text));
    }
    Manifest::new(specs)
}

/// The tokens of each skill's definition, as OpenAI's `o200k_base` counts its JSON.
fn costs(manifest: &Manifest) -> Result<HashMap<String, usize>> {
    let (tools, tokenizer) =
        (manifest.clone().built_ins(false).tools(Provider::OpenAiResponses), tiktoken_rs::o200k_base()?);
    Ok(tools.tools().map(|(name, tool)| (name.into(), tokenizer.encode_ordinary(tool).len())).collect())
}
