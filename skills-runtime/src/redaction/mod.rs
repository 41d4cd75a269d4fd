//! Hiding fields of a result.
//!
//! A path is keys joined by dots. Lists are passed through, and `*` stands for every key.

mod schema;
mod text;

use skills_core::spec::{Redaction, SkillSpec};

use crate::Finding;
pub(crate) use schema::widen;
pub(crate) use text::hide;

const ANY_KEY: &str = "*";

fn steps(redaction: &Redaction) -> Vec<&str> {
    redaction.path.split('.').collect()
}

/// Each path must lead to a declared field, so that renaming one cannot uncover it.
pub(crate) fn check(spec: &SkillSpec) -> Result<(), Box<Finding>> {
    let error = |message: String, help: &str| Box::new(Finding::error("redact", message).on(spec).help(help));
    for redaction in &spec.redactions {
        let path = &redaction.path;
        let Some(output) = &spec.output else {
            let message = format!("it redacts `{path}`, but its result has no fields");
            return Err(error(message, "return a struct, or give a run-time skill an `output` schema"));
        };
        let mut output = crate::schema::for_result(output.as_value()).map_err(|cause| {
            error(format!("the schema of its result is invalid: {cause}"), "mend the schema")
        })?;
        if !widen(&mut output, redaction) {
            return Err(error(
                format!("it redacts `{path}`, which is no declared field of its result"),
                "join the keys with dots, as they are in the JSON; write nothing for a list, and `*` for the keys of a map",
            ));
        }
    }
    Ok(())
}
