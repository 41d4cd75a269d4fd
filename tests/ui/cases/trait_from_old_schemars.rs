use skills_core::skill;

#[derive(skills_core::serde::Deserialize, schemars08::JsonSchema)]
#[serde(crate = "skills_core::serde")]
#[schemars(crate = "schemars08")]
struct Filter;

/// Find orders.
#[skill]
fn find(_filter: Filter) {}

fn main() {}
